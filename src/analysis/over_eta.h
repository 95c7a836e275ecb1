/* What `check` and `region` share for a linear rule: its dynamics for every eta, and their words.
 */
#pragma once

#include "linear/region.h"
#include "rules/rule.h"

bool is_balanced(const problem *p); /* the weights are the target's stationary distribution */

pencil pencil_of_problem(job *job, const problem *p, const dynamics *mean);

/* Puts the target's classes in the result if there are several, and says what follows. Else "". */
const char *explain_classes(job *job, const problem *p, const classes *recurrent, value *result);

const char *advice_on_classes(job *job, const problem *p);
/* Puts the nearest stable values of eta. Returns the advice, which ends in a space. */
const char *put_stable_eta(const problem *p, const pencil *over_eta, value *result);

/* The clock and steps that are stable at every eta, as a sentence. */
const char *safe_clock(const problem *p);
