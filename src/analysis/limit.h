/* Where a stable linear rule ends up, and how far that is from the truth. */
#pragma once

#include "analysis/distance.h"
#include "rules/rule.h"

/* The coordinates that the mean dynamics reach from the model's weights; nullptr if rounding hides
 * them. */
double *linear_limit(const problem *p, const dynamics *mean);

/* The target's value at each state, for the problem's discount. With J they are fixed only up to a
 * constant. nullptr if there are none, or none within reach. */
const double *target_values(job *job, const problem *p);

/* The states that a run keeps visiting or, for a control rule, the pairs. */
typedef struct row_list {
    const uint32_t *rows;
    size_t count;
} row_list;
row_list sampled_rows(const problem *p);
matrix *root_shares(job *job, const problem *p); /* the square root of each one's probability */
/* Of some weights: the root mean square error of their values under the sampling distribution, and
 * with J, of the errors' differences from their mean. */
distance distance_to_values(job *job, const problem *p, const double *values);
void put_value_error(job *job, const problem *p, const double *weights, value *result);
