/* What the weights of a control rule say to do. */
#pragma once

#include "rules/problem.h"

/* Puts `greedy_policy`: for each state the first available action of the highest value, or null.
 * Puts `start_value` too, unless an episode may start in a state that is not visited. */
void put_greedy(job *job, const problem *p, const double *weights, value *result);
