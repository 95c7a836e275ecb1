/* Solves y = source + loop y, for a nonnegative `loop` of spectral radius below 1, however nearly.
 * Factors where that is cheap, and iterates where the factors would fill in. */
#pragma once

#include "switching/family.h"

/* What one solve has learnt, for the next on a similar matrix. Starts as zeros. */
typedef struct feedback_plan {
    double iterations; /* that cost as much as factoring; 0 unless iteration is in use */
    bool iteration_failed;
} feedback_plan;

/* Improves the guess in `y` until each equation holds to `tolerance` times the sum of its terms'
 * sizes and its entry of `scale`, which is positive. False if that fails. */
bool feedback_solve(job *job, const matrix *loop, const double *source, const double *scale,
                    double tolerance, feedback_plan *plan, double *y);
