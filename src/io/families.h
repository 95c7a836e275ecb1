/* Built-in models that come in any size. Each gives a document. */
#pragma once

#include "base/value.h"

value *clock_family(job *job, long states);
value *baird_family(job *job, long states);
