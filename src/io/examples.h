/* The built-in models. */
#pragma once

#include "base/value.h"

value *example_document(job *job, const char *name);
void list_examples(value *result); /* name: description */
