/* The behaviour policy, or `sampling` where the model has it, under which a linear rule's mean
 * dynamics grow fastest. */
#pragma once

#include "rules/rule.h"
#include "search/ascent.h"

typedef struct behavior_search behavior_search;

/* Every probability stays at or above `floor`; if that is 0, a default. The target stays as it is.
 */
behavior_search *behavior_search_new(job *job, const problem *p, number floor);
double behavior_search_floor(const behavior_search *search);
landscape behavior_landscape(const behavior_search *search);

/* The ODE's growth rate or, at a constant step, (the spectral radius squared - 1) / (2 step). */
double behavior_growth(job *job, const behavior_search *search, const double *x);
/* The model at a summit, in exact fractions of about this many digits. */
model *behavior_model(job *job, const behavior_search *search, const double *x, int digits);
