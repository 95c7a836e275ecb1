/* A stationary distribution in balls, from floating point and a bound on its residual. */
#pragma once

#include "algebra/matrix.h"

/* A column x with balance x = 0, where `balance` holds the transposed Laplacian of an irreducible
 * chain and `near` is a positive guess. nullptr if it is not enclosed to half the precision. */
matrix *enclose_stationary(const matrix *balance, const double *near);

matrix *matrix_midpoints(const matrix *balls); /* as doubles */
