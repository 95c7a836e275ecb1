/* Factors of a sparse square matrix of doubles. */
#pragma once

#include "algebra/matrix.h"

typedef struct sparse_lu sparse_lu; /* job_free frees one early */

/* nullptr if the matrix is singular, or if fill-in would take more than `most_operations`. */
sparse_lu *sparse_lu_new(const matrix *m, double most_operations);
void sparse_lu_solve(sparse_lu *factors, double *x); /* from b to the x of m x = b */
