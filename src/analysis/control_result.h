/* The fixed point of a rule with a maximum, as a result tells of it. */
#pragma once

#include "rules/rule.h"

/* For stable dynamics with one limit: `fixed_point`, its greedy policy, and how far both are from
 * the optimal ones. */
void put_control_limit(job *job, const problem *p, const dynamics *mean, value *result);
/* For a table at discount 1 whose modes are nonnegative. If some policy never ends an episode, it
 * puts `reason` and `advice`, and the limit if the rewards give it just one. */
void explain_endless_policies(job *job, const problem *p, const dynamics *mean, value *result);
/* For each pair; with J, up to a constant. nullptr if they were not found, or may not be unique. */
const double *only_optimal_values(job *job, const problem *p);
