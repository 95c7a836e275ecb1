/* What `check` and `region` share for a linear rule: its dynamics for every eta, and their words.
 */
#pragma once

#include "commands/verdict.h"
#include "linear/region.h"

pencil pencil_of_problem(job *job, const problem *p, const dynamics *mean);

/* Puts the target's classes in the result if there are several, and says what follows. Else "". */
const char *explain_classes(job *job, const problem *p, const dynamics *mean, value *result);

/* The clock and steps that are stable at every eta, as a sentence. */
const char *safe_clock(const problem *p);

/* Writes `region`'s result for the mean dynamics' region, however that was found. */
void put_region(job *job, const problem *p, const region *found, value *result);
