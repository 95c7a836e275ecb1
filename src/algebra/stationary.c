#include "algebra/stationary.h"

#include "algebra/enclosure.h"
#include "algebra/fill.h"

#include <cblas.h>
#include <math.h>

enum { PANEL = 32, ALWAYS_ELIMINATED = 500, LARGEST_ELIMINATED = 6000 };
enum { LEAST_SWEEPS = 25, FIRST_SWEEPS = 100, MOST_SWEEPS = 3000 };
enum { ALWAYS_SOLVED_IN_BALLS = 40 };
static const double MOST_OPERATIONS = 1e11;
static const double HUGE_WEIGHT = 1e100; /* the weights may span more than a double's range */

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
        if (x[i] > HUGE_WEIGHT)
            cblas_dscal((int)n, 1 / x[i], x, 1);
        cblas_daxpy((int)i, -x[i], a + i * n, 1, x, 1);
    }
    matrix_free(factors);
    return weights;
}

/* The same in the order of `f`. Returns the lower factor's entries. */
static const double *factor_sparse(job *job, const matrix *laplacian, const fill *f) {
    size_t n = laplacian->rows;
    const graph *lower = &f->lower, *upper = &f->upper;
    double *below = NEW(job, double, lower->first[n]), *above = NEW(job, double, upper->first[n]);
    double *row = NEW(job, double, n), *pivots = NEW(job, double, n);
    for (size_t i = 0; i < n; i++) {
        job_poll(job);
        size_t state = f->order[i];
        for (size_t k = laplacian->row_start[state]; k < laplacian->row_start[state + 1]; k++)
            row[f->place[laplacian->column[k]]] = matrix_doubles(laplacian)[k];
        for (size_t k = lower->first[i]; k < lower->first[i + 1]; k++) {
            size_t earlier = lower->target[k];
            double factor = below[k] = row[earlier] / pivots[earlier];
            row[earlier] = 0;
            for (size_t j = upper->first[earlier]; j < upper->first[earlier + 1]; j++)
                row[upper->target[j]] -= factor * above[j];
        }
        row[i] = 0;
        for (size_t j = upper->first[i]; j < upper->first[i + 1]; j++) {
            above[j] = row[upper->target[j]];
            pivots[i] -= above[j];
            row[upper->target[j]] = 0;
        }
    }
    return below;
}

static matrix *by_sparse_elimination(const matrix *laplacian, fill *f) {
    job *job = laplacian->algebra.job;
    size_t n = laplacian->rows;
    matrix *weights = matrix_zeros(laplacian->algebra, n, 1);
    job_mark_t mark = job_mark(job);
    fill_find_pattern(job, f);
    const double *below = factor_sparse(job, laplacian, f);
    double *x = matrix_doubles(weights);
    x[f->order[n - 1]] = 1;
    for (size_t i = n - 1; i > 0; i--) {
        if (x[f->order[i]] > HUGE_WEIGHT)
            cblas_dscal((int)n, 1 / x[f->order[i]], x, 1);
        for (size_t k = f->lower.first[i]; k < f->lower.first[i + 1]; k++)
            x[f->order[f->lower.target[k]]] -= below[k] * x[f->order[i]];
    }
    job_release(job, mark);
    return weights;
}

/* One damped Gauss-Seidel sweep of x and of y over the balance equations, then a rescaling of each
 * to sum 1. */
static void sweep(const matrix *balance, const double *leaving, double *x, double *y) {
    const double *a = matrix_doubles(balance);
    int n = (int)balance->rows;
    for (size_t i = 0; i < balance->rows; i++) {
        size_t begin = matrix_begin(balance, i), end = matrix_begin(balance, i + 1);
        double old_x = x[i], old_y = y[i], into_x = 0, into_y = 0;
        x[i] = y[i] = 0;
        if (balance->column) {
            for (size_t k = begin; k < end; k++) {
                into_x -= a[k] * x[balance->column[k]];
                into_y -= a[k] * y[balance->column[k]];
            }
        } else {
            into_x = -cblas_ddot(n, a + begin, 1, x, 1);
            into_y = -cblas_ddot(n, a + begin, 1, y, 1);
        }
        x[i] = 0.1 * old_x + 0.9 * into_x / leaving[i];
        y[i] = 0.1 * old_y + 0.9 * into_y / leaving[i];
    }
    cblas_dscal(n, 1 / cblas_dasum(n, x, 1), x, 1);
    cblas_dscal(n, 1 / cblas_dasum(n, y, 1), y, 1);
}

/* A nearly reducible chain looks settled long before it is, so two runs from far apart must meet in
 * every entry. nullptr if they do not. */
static matrix *by_iteration(const matrix *laplacian, double sweeps) {
    if (sweeps < LEAST_SWEEPS)
        return nullptr;
    const matrix *balance = matrix_transpose(laplacian);
    size_t n = balance->rows;
    matrix *weights = matrix_ones(balance->algebra, n, 1);
    double *x = matrix_doubles(weights);
    double *y = NEW(balance->algebra.job, double, n);
    y[0] = 1;
    const double *leaving = matrix_diagonal(balance)->entries;
    size_t met = 0;
    for (int done = 0; done < sweeps && met < n; done++) {
        job_poll(balance->algebra.job);
        sweep(balance, leaving, x, y);
        met = 0;
        while (met < n && fabs(x[met] - y[met]) < 1e-14 * x[met])
            met++;
    }
    matrix_free(balance);
    return met == n ? weights : nullptr;
}

static bool is_distribution(const matrix *weights) {
    for (size_t i = 0; i < weights->rows; i++)
        if (!(matrix_doubles(weights)[i] >= 0 && isfinite(matrix_doubles(weights)[i])))
            return false;
    return true;
}

/* Sweeps are worth trying for about as long as an elimination would take. */
static matrix *of_large_chain(const matrix *laplacian) {
    job *job = laplacian->algebra.job;
    double n = (double)laplacian->rows,
           per_sweep = (laplacian->column ? 5 : 1) * (double)matrix_stored(laplacian);
    double dense = n * n * n / 30; /* in sparse operations */
    matrix *weights = by_iteration(laplacian, fmin(dense / per_sweep, FIRST_SWEEPS));
    if (weights)
        return weights;
    fill *f = laplacian->column ? fill_new(job, laplacian) : nullptr;
    double cost = f ? fmin(dense, f->operations) : dense;
    if (cost / per_sweep > 2 * FIRST_SWEEPS)
        weights = by_iteration(laplacian, fmin(cost / per_sweep, MOST_SWEEPS));
    if (weights)
        return weights;
    bool may_be_dense = n <= LARGEST_ELIMINATED || !f;
    if (f && f->operations < (may_be_dense ? dense : MOST_OPERATIONS))
        weights = by_sparse_elimination(laplacian, f);
    if (may_be_dense)
        return weights && is_distribution(weights) ? weights : by_elimination(laplacian);
    if (!weights)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "the stationary distribution of these %zu states is out of reach, since the chain "
                 "mixes slowly and its factors are dense; give `sampling` in the model",
                 laplacian->rows);
    return weights;
}

static matrix *in_doubles(const matrix *laplacian) {
    matrix *weights =
        laplacian->rows > ALWAYS_ELIMINATED ? of_large_chain(laplacian) : by_elimination(laplacian);
    return is_distribution(weights) ? weights : nullptr;
}

/* (L' + c e0 e0') x = e0: the rows sum to c x0 = 1, and then L' x = 0. */
static matrix *by_solving(const matrix *balance) {
    matrix *unit = matrix_picker(balance->algebra, nullptr, 1, balance->rows);
    matrix *column = matrix_transpose(unit);
    return matrix_solve(matrix_add(balance, matrix_multiply(column, unit)), column);
}

static matrix *exactly(const matrix *chain, const matrix *laplacian) {
    matrix *balance = matrix_transpose(laplacian), *weights = nullptr;
    if (chain->algebra.field == BALLS && chain->rows > ALWAYS_SOLVED_IN_BALLS)
        weights = enclose_stationary(balance, stationary_weights(matrix_midpoints(chain))->entries);
    weights = weights ? weights : by_solving(balance);
    matrix_free(balance);
    return weights;
}

matrix *stationary_weights(const matrix *chain) {
    matrix *laplacian = matrix_laplacian(chain, matrix_empty(chain->algebra, chain->rows, 1));
    matrix *weights =
        chain->algebra.field == DOUBLES ? in_doubles(laplacian) : exactly(chain, laplacian);
    matrix_free(laplacian);
    if (!weights)
        job_fail(chain->algebra.job, RLSTAB_NUMERICAL_FAILURE,
                 "the stationary distribution spans too many orders of magnitude to compute");
    return weights;
}
