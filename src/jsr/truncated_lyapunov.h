/* The Lyapunov function of a switched system, cut off after products of `depth` matrices:
 *
 *     V(x) = sum over k from 0 to depth of rate^(-2k) max |product of k matrices times x|^2.
 *
 * The whole sum falls along every trajectory if `rate` is above the JSR. A truncation need not. */
#pragma once

#include "jsr/set.h"

typedef struct truncated_lyapunov {
    const matrix_set *set;
    const double *gram; /* |x|^2 is x' gram x */
    double rate;
    size_t depth;
} truncated_lyapunov;

/* Sets values[k] to the sum up to k, for each k up to the depth. Refuses too many products. */
void truncated_lyapunov_values(job *job, const truncated_lyapunov *v, const double *x,
                               double *values);
/* For 2 x 2 matrices: the point on V = 1 at an angle from the first axis. */
void truncated_lyapunov_boundary(job *job, const truncated_lyapunov *v, double angle,
                                 double point[2]);
