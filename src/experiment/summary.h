/* Statistics of a result's `runs`. They need nothing else, so parts can be merged. */
#pragma once

#include "base/value.h"

/* Puts `summary`, and completes each of the `cells`, if there are any. */
void put_summaries(job *job, value *result);
/* From the JSON of results that differ in their seeds alone, the result of all those seeds. */
void merge_results(job *job, const char *const *parts, size_t count, value *result);
