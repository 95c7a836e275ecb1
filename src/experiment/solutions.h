/* What a run should learn. Each function fails, and says why, where there is no such thing. */
#pragma once

#include "analysis/distance.h"
#include "rules/rule.h"

/* The target's values for each state or, for a control rule, the optimal ones for each pair. */
const double *true_values(job *job, const problem *p);
/* From the weights to the fixed points of the averaged update, in the directions that learning
 * moves. With J, a constant added to all values does not count. */
distance distance_to_solutions(job *job, const problem *p);
