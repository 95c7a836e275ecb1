/* Where a stable linear rule ends up, and how far that is from the truth. */
#pragma once

#include "rules/rule.h"

/* The coordinates that the mean dynamics reach from the model's weights; NULL if rounding hides
 * them. */
double *linear_limit(const problem *p, const dynamics *mean);

/* The target's value at each state, for the problem's discount. With J they are fixed only up to a
 * constant. NULL if there are none, or none within reach. */
const double *target_values(job *job, const problem *p);
/* Puts `value_error`: the root mean square error of the values under the sampling distribution, and
 * with J, of their differences from their mean. */
void put_value_error(job *job, const problem *p, const double *weights, value *result);
