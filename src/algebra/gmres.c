#include "algebra/gmres.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { SWEEPS = 4 }; /* in each iteration */

double gmres_cost(const matrix *system) {
    return 2 * (double)(SWEEPS * matrix_stored(system) + GMRES_RESTART * system->rows);
}

double dense_factor_cost(size_t size) { return pow((double)size, 3) / 16; }

void rescale_system(matrix *system, const double *sizes) {
    for (size_t i = 0; i < system->rows; i++)
        for (size_t k = matrix_begin(system, i); k < matrix_begin(system, i + 1); k++)
            matrix_doubles(system)[k] *= sizes[matrix_column(system, i, k)] / sizes[i];
}

/* Gauss-Seidel on system x = right, where nullptr stands for zeros. */
static void sweep(const matrix *system, const double *right, double *x) {
    const double *entry = matrix_doubles(system);
    for (int pass = 0; pass < SWEEPS; pass++)
        for (size_t i = 0; i < system->rows; i++) {
            double sum = right ? right[i] : 0, diagonal = 0;
            for (size_t k = matrix_begin(system, i); k < matrix_begin(system, i + 1); k++) {
                size_t j = matrix_column(system, i, k);
                if (j == i)
                    diagonal = entry[k];
                else
                    sum -= entry[k] * x[j];
            }
            x[i] = sum / diagonal;
        }
}

/* Sets basis vector k + 1 from the image of vector k, and `column` to the image's coordinates. */
static void extend_basis(const matrix *system, double *basis, int k, double *column) {
    int n = (int)system->rows;
    double *last = basis + (size_t)k * n, *next = last + n, overlap[GMRES_RESTART];
    memcpy(next, last, n * sizeof *next);
    sweep(system, nullptr, next);
    cblas_daxpby(n, 1, last, 1, -1, next, 1);
    for (int pass = 0; pass < 2; pass++) { /* one pass of Gram-Schmidt loses orthogonality */
        cblas_dgemv(CblasRowMajor, CblasNoTrans, k + 1, n, 1, basis, n, next, 1, 0, overlap, 1);
        cblas_dgemv(CblasRowMajor, CblasTrans, k + 1, n, -1, basis, n, overlap, 1, 1, next, 1);
        cblas_daxpy(k + 1, 1, overlap, 1, column, 1);
    }
    column[k + 1] = cblas_dnrm2(n, next, 1);
    if (column[k + 1] > 0)
        cblas_dscal(n, 1 / column[k + 1], next, 1);
}

const double *gmres_cycle(job *job, const matrix *system, const double *right, double tolerance) {
    int n = (int)system->rows, count = 0;
    double *basis = NEW(job, double, (size_t)(GMRES_RESTART + 1) * n), *x = NEW(job, double, n);
    double *triangle = NEW(job, double, (size_t)(GMRES_RESTART + 1) * GMRES_RESTART);
    double cosine[GMRES_RESTART], sine[GMRES_RESTART],
        residual[GMRES_RESTART + 1] = {}, weights[GMRES_RESTART];
    sweep(system, right, basis);
    residual[0] = cblas_dnrm2(n, basis, 1);
    cblas_dscal(n, 1 / residual[0], basis, 1);
    do {
        job_poll(job);
        int k = count++;
        double *column = triangle + (size_t)k * (GMRES_RESTART + 1);
        extend_basis(system, basis, k, column);
        for (int j = 0; j < k; j++)
            cblas_drot(1, column + j, 1, column + j + 1, 1, cosine[j], sine[j]);
        cblas_drotg(column + k, column + k + 1, cosine + k, sine + k);
        cblas_drot(1, residual + k, 1, residual + k + 1, 1, cosine[k], sine[k]);
        memcpy(weights, residual, count * sizeof *weights);
        cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, count, triangle,
                    GMRES_RESTART + 1, weights, 1);
    } while (count < GMRES_RESTART &&
             fabs(residual[count]) > tolerance / 2 * (1 + cblas_dnrm2(count, weights, 1)));
    cblas_dgemv(CblasRowMajor, CblasTrans, count, n, 1, basis, n, weights, 1, 0, x, 1);
    return x;
}
