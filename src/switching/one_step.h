/* The bound on a JSR that one step gives: the largest Euclidean norm of any mode. */
#pragma once

#include "switching/family.h"

typedef struct one_step_bound {
    double norm;
    bool is_exact; /* but for rounding; otherwise it is a bound from above */
} one_step_bound;

/* Lengths are those of `embedding` x. The norm is infinite if it cannot be computed. */
one_step_bound one_step_norm(job *job, const family *f, double step, const matrix *embedding);
