/* A result for a person to read. */
#pragma once

#include "base/value.h"

#include <stdio.h>

/* Leads with `summary`, `question`, `reason` and `advice`, and shortens long lists. */
void text_write(FILE *stream, const value *result);
