#include "algebra/stationary.h"

#include "algebra/enclosure.h"
#include "algebra/sparse_lu.h"

#include <cblas.h>
#include <math.h>

enum { PANEL = 32, ALWAYS_ELIMINATED = 500, LARGEST_ELIMINATED = 6000, MOST_SWEEPS = 3000 };
enum { ALWAYS_SOLVED_IN_BALLS = 40 };

/* Grassmann, Taksar and Heyman: LU of the Laplacian with each pivot taken from its row's sum, so
 * that nothing cancels. Overwrites the dense `a`. */
static void factor_without_subtraction(job *job, double *a, size_t n) {
    for (size_t first = 0; first < n; first += PANEL) {
        job_poll(job);
        size_t end = first + PANEL < n ? first + PANEL : n;
        for (size_t k = first; k < end; k++) {
            double *pivot = a + k * n + k;
            *pivot = cblas_dasum((int)(n - k - 1), pivot + 1, 1);
            for (double *below = pivot + n; below < a + end * n; below += n) {
                *below /= *pivot;
                cblas_daxpy((int)(n - k - 1), -*below, pivot + 1, 1, below + 1, 1);
            }
        }
        int rest = (int)(n - end);
        if (!rest)
            return;
        cblas_dtrsm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, rest, PANEL,
                    1, a + first * n + first, (int)n, a + end * n + first, (int)n);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rest, rest, PANEL, -1,
                    a + end * n + first, (int)n, a + first * n + end, (int)n, 1, a + end * n + end,
                    (int)n);
    }
}

static matrix *by_elimination(const matrix *laplacian) {
    size_t n = laplacian->rows;
    matrix *factors = matrix_dense(laplacian);
    const double *a = matrix_doubles(factors);
    factor_without_subtraction(laplacian->algebra.job, factors->entries, n);
    matrix *weights = matrix_zeros(laplacian->algebra, n, 1);
    double *x = matrix_doubles(weights);
    x[n - 1] = 1;
    for (size_t i = n - 1; i > 0; i--) {
        if (x[i] > 1e100) /* the weights may span more than a double's range */
            cblas_dscal((int)n, 1 / x[i], x, 1);
        cblas_daxpy((int)i, -x[i], a + i * n, 1, x, 1);
    }
    matrix_free(factors);
    return weights;
}

/* One damped Gauss-Seidel sweep over the balance equations, then a rescaling to sum 1. */
static void sweep(const matrix *balance, double *x) {
    const double *a = matrix_doubles(balance);
    for (size_t i = 0; i < balance->rows; i++) {
        double inflow = 0;
        double leaving = 0;
        for (size_t k = matrix_begin(balance, i), end = matrix_begin(balance, i + 1); k < end;
             k++) {
            size_t j = matrix_column(balance, i, k);
            if (j == i)
                leaving = a[k];
            else
                inflow -= a[k] * x[j];
        }
        x[i] = 0.1 * x[i] + 0.9 * inflow / leaving;
    }
    cblas_dscal((int)balance->rows, 1 / cblas_dasum((int)balance->rows, x, 1), x, 1);
}

/* A nearly reducible chain looks settled long before it is, so two runs from far apart must meet in
 * every entry. NULL if they do not. */
static matrix *by_iteration(const matrix *balance, size_t sweeps) {
    size_t n = balance->rows;
    matrix *weights = matrix_ones(balance->algebra, n, 1);
    double *x = matrix_doubles(weights);
    double *y = NEW(balance->algebra.job, double, n);
    y[0] = 1;
    for (size_t done = 0; done < sweeps; done++) {
        job_poll(balance->algebra.job);
        sweep(balance, x);
        sweep(balance, y);
        size_t met = 0;
        while (met < n && fabs(x[met] - y[met]) < 1e-14 * x[met])
            met++;
        if (met == n)
            return weights;
    }
    return NULL;
}

/* (L' + c e0 e0') x = e0: the rows sum to c x0 = 1, and then L' x = 0. */
static matrix *by_solving(const matrix *balance) {
    algebra algebra = balance->algebra;
    matrix *unit = matrix_picker(algebra, NULL, 1, balance->rows);
    matrix *column = matrix_transpose(unit);
    matrix *anchored = matrix_add(balance, matrix_multiply(column, unit));
    if (algebra.field != DOUBLES)
        return matrix_solve(anchored, column);
    sparse_lu *factors = sparse_lu_new(anchored, 1e11);
    if (!factors)
        job_fail(algebra.job, RLSTAB_TOO_LARGE,
                 "the stationary distribution of these %zu states is out of reach, since the chain "
                 "mixes slowly and its factors are dense; give `sampling` in the model",
                 balance->rows);
    matrix *weights = matrix_dense(column);
    sparse_lu_solve(factors, weights->entries);
    return weights;
}

static bool is_distribution(const matrix *weights) {
    for (size_t i = 0; weights->algebra.field == DOUBLES && i < weights->rows; i++)
        if (!(matrix_doubles(weights)[i] >= 0 && isfinite(matrix_doubles(weights)[i])))
            return false;
    return true;
}

matrix *stationary_weights(const matrix *chain) {
    size_t n = chain->rows;
    bool floating = chain->algebra.field == DOUBLES;
    matrix *laplacian = matrix_laplacian(chain, matrix_empty(chain->algebra, n, 1));
    matrix *weights = NULL;
    if (!floating || n > ALWAYS_ELIMINATED) {
        matrix *balance = matrix_transpose(laplacian);
        /* Sweeps are worth trying for about as long as the elimination would take. */
        double sweeps = (double)n * (double)n * (double)n / 150 / (double)matrix_stored(balance);
        if (floating)
            weights = by_iteration(balance, (size_t)fmin(sweeps, MOST_SWEEPS));
        if (chain->algebra.field == BALLS && n > ALWAYS_SOLVED_IN_BALLS)
            weights =
                enclose_stationary(balance, stationary_weights(matrix_midpoints(chain))->entries);
        if (!weights && (!floating || (n > LARGEST_ELIMINATED && chain->column)))
            weights = by_solving(balance);
        matrix_free(balance);
    }
    if (!weights && floating)
        weights = by_elimination(laplacian);
    matrix_free(laplacian);
    if (!weights || !is_distribution(weights))
        job_fail(chain->algebra.job, RLSTAB_NUMERICAL_FAILURE,
                 "the stationary distribution spans too many orders of magnitude to compute");
    return weights;
}
