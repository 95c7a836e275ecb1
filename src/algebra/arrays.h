/* BLAS and LAPACK on bare arrays stored by rows, for loops that cannot afford to allocate. */
#pragma once

#include "base/job.h"

/* c = factor a b + keep c, where c is rows x columns. The suffix says which is transposed. */
void product_nn(size_t rows, size_t columns, size_t inner, double factor, const double *a,
                const double *b, double keep, double *c);
void product_nt(size_t rows, size_t columns, size_t inner, double factor, const double *a,
                const double *b, double keep, double *c);
void product_tn(size_t rows, size_t columns, size_t inner, double factor, const double *a,
                const double *b, double keep, double *c);

double *new_identity(job *job, size_t n);
void symmetrize(size_t n, double *a);
bool all_finite(size_t count, const double *x);

/* Overwrites the symmetric a, of which it reads the lower triangle, with the lower triangular L of
 * a = L L'. False if a is not positive definite. */
bool cholesky_lower(size_t n, double *a);

enum { EIGEN_WORK = 40 }; /* doubles of `work` for each row */
/* The eigenvalues of the symmetric a, rising. It destroys a, or leaves the eigenvectors in its
 * rows. False if a is not finite. */
bool symmetric_eigen(size_t n, double *a, bool with_vectors, double *values, double *work);
