/* What differential and RVI Q-learning know of their problem, from its graph and its options. */
#pragma once

#include "rules/rule.h"

bool is_average_control(const problem *p);
/* Sets the problem's `reference` and `switches`. Refuses a reference that is not a pair. */
void fit_control(job *job, problem *p);

bool reference_is_visited(const problem *p); /* true if there is none */
/* The features of the reference pairs, averaged into one row. */
matrix *reference_row(algebra algebra, const problem *p);
double reference_value(job *job, const problem *p, const double *weights); /* 0 if there is none */

/* Whether the rule is one of the two, on a table that samples its reference and every pair in a
 * maximum, and has one end component. Then the optimality equation has a solution. */
bool is_weakly_communicating_table(job *job, const problem *p);
/* Whether the clock gives all sampled pairs exactly the same weight. It may miss that they do. */
bool has_equal_weights(const problem *p);

/* Of all pairs; zero at those that are not available, unless the features are tabular. */
double *action_values(job *job, const problem *p, const double *weights);
