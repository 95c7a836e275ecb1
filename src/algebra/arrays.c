#include "algebra/arrays.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

void product_nn(size_t rows, size_t columns, size_t inner, double factor, const double *a,
                const double *b, double keep, double *c) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)columns, (int)inner,
                factor, a, (int)inner, b, (int)columns, keep, c, (int)columns);
}

void product_nt(size_t rows, size_t columns, size_t inner, double factor, const double *a,
                const double *b, double keep, double *c) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)columns, (int)inner,
                factor, a, (int)inner, b, (int)inner, keep, c, (int)columns);
}

void product_tn(size_t rows, size_t columns, size_t inner, double factor, const double *a,
                const double *b, double keep, double *c) {
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)rows, (int)columns, (int)inner,
                factor, a, (int)rows, b, (int)columns, keep, c, (int)columns);
}

double *new_identity(job *job, size_t n) {
    double *identity = NEW(job, double, n *n);
    for (size_t i = 0; i < n; i++)
        identity[i * n + i] = 1;
    return identity;
}

void symmetrize(size_t n, double *a) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            a[i * n + j] = a[j * n + i] = (a[i * n + j] + a[j * n + i]) / 2;
}

bool all_finite(size_t count, const double *x) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(x[i]))
            return false;
    return true;
}

/* LAPACK reads our rows as columns, so its upper triangle is our lower. */
bool cholesky_lower(size_t n, double *a) {
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)n, a, (int)n))
        return false;
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(a[i * n + i]))
            return false;
        memset(a + i * n + i + 1, 0, (n - i - 1) * sizeof *a);
    }
    return true;
}

bool symmetric_eigen(size_t n, double *a, bool with_vectors, double *values, double *work) {
    return all_finite(n * n, a) &&
           !LAPACKE_dsyev_work(LAPACK_COL_MAJOR, with_vectors ? 'V' : 'N', 'U', (int)n, a, (int)n,
                               values, work, (int)(EIGEN_WORK * n));
}
