/* The eigenvalue of a matrix that scores highest, and how it moves with the entries. */
#pragma once

#include "base/job.h"

#include <complex.h>

/* A change E in the matrix moves `value` by left' E right. */
typedef struct sensitivity {
    double complex value; /* with an imaginary part that is not negative; NaN if none was found */
    double complex *left, *right;
} sensitivity;

typedef double eigenvalue_score(double complex value, double step);
double angle_in_degrees(double complex value, double step); /* from the positive real axis */

/* `a` is n x n by rows, and is overwritten. */
sensitivity leading_sensitivity(job *job, double *a, size_t n, eigenvalue_score *score,
                                double step);
