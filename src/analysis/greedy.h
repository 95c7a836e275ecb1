/* What the weights of a control rule say to do. */
#pragma once

#include "rules/rule.h"

/* The first available pair of the highest value; SIZE_MAX for a state without actions. */
size_t greedy_pair(const model *m, const double *values, size_t state);

/* Puts `greedy_policy`: for each state the first available action of the highest value, or null.
 * Puts `start_value` too, unless an episode may start in a state that is not visited, or the
 * rule has a reward rate. */
void put_greedy(job *job, const problem *p, const double *weights, value *result);

/* Fills a list with each state's action under a policy, which holds a row of the dynamics' choices
 * for each group. A state in which the dynamics make no choice gets null. */
void put_policy(const model *m, const dynamics *mean, const uint32_t *policy, value *list);
