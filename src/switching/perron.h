/* The growth of a monotone family: the largest Perron value of its generators, which no switching
 * among them exceeds. Both bounds are Collatz-Wielandt ratios, and allow for rounding. */
#pragma once

#include "switching/monotone.h"

typedef struct perron_bounds {
    double lower, upper;
    /* Coordinate i depends on j only if block[j] <= block[i]. With the links between blocks left
     * out, G upper_vector <= upper upper_vector for every policy. The vector is positive. */
    uint32_t *block;
    double *upper_vector;
    /* G lower_vector >= lower lower_vector for this policy. The vector is nonnegative, not zero. */
    uint32_t *policy;
    double *lower_vector;
} perron_bounds;

/* With `diagonal` in place of the family's base. The size must be positive. */
perron_bounds perron_bounds_of(job *job, const family *f, const double *diagonal);
/* For the one generator -a. The bounds are infinite if `a` has a positive entry off its diagonal.
 */
perron_bounds perron_bounds_of_matrix(const matrix *a);
