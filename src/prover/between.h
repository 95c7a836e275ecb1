/* One certificate of stability for a whole range of a parameter, for a rule with a maximum. */
#pragma once

#include "rules/rule.h"

/* Fills `evidence` for stable_between (proof/switching.h), which must then test it. False if no
 * norm was found that serves both ends; each half of the range may still have one.
 *
 * The problems come from problem_at, and differ in the discount, the step size, the regularisation
 * or eta. A step of 0 stands for the limit of small steps. A regularisation of 0 can be an end only
 * if the sampled features span all the weights. */
bool propose_stable_between(job *job, const problem *low, const problem *high, value *evidence);
