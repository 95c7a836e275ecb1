#include "linear/elimination.h"

#include "algebra/fill.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { ALWAYS_DENSE = 32, LARGEST_DENSE = 8000, PANEL = 32 };
static const double MOST_SPARSE_OPERATIONS = 1e10;
static const double complex ONE = 1, MINUS_ONE = -1;

struct elimination {
    job *job;
    const matrix *base;
    bool affordable;
    fill *fill; /* nullptr for dense factors */
    /* Dense: both factors by rows, each row followed by its sum. Sparse: the lower factor's
     * entries, then the upper one's. */
    double complex *factors;
    double complex *pivots, *sums, *work; /* sparse only, in the order of elimination */
};

elimination *elimination_new(job *job, const matrix *base) {
    elimination *e = NEW(job, elimination, 1);
    double n = (double)base->rows;
    *e = (elimination){.job = job, .base = base, .affordable = n <= LARGEST_DENSE};
    if (base->column && n > ALWAYS_DENSE) {
        fill *pattern = fill_new(job, base);
        /* Dense kernels are about twenty times as fast for each operation. */
        if (pattern->operations < fmin(n * n * n / 30, MOST_SPARSE_OPERATIONS)) {
            e->fill = pattern;
            e->affordable = true;
        }
    }
    return e;
}

bool elimination_is_affordable(const elimination *e) { return e->affordable; }

bool elimination_is_cheap(const elimination *e) {
    return e->fill && e->fill->operations < 500 * (double)e->base->rows;
}

/* The pivot of a row with the given sum and `count` other entries. */
static double complex pivot_of(double complex sum, const double complex *rest, size_t count,
                               double *growth) {
    double length = 0;
    for (size_t j = 0; j < count; j++) {
        sum -= rest[j];
        length += fabs(creal(rest[j])) + fabs(cimag(rest[j]));
    }
    *growth = fmax(*growth, length / cabs(sum));
    return sum;
}

/* Finishes rows `first` to `last` - 1, from which all earlier rows have been eliminated. */
static void factor_panel(double complex *a, int n, int first, int last, double *growth) {
    size_t stride = (size_t)n + 1;
    for (int k = first; k < last; k++) {
        double complex *pivot = a + (size_t)k * (stride + 1);
        *pivot = pivot_of(pivot[n - k], pivot + 1, (size_t)(n - k - 1), growth);
        for (double complex *below = pivot + stride; below < a + (size_t)last * stride;
             below += stride) {
            double complex factor = -(*below /= *pivot);
            cblas_zaxpy(n - k, &factor, pivot + 1, 1, below + 1, 1);
        }
    }
}

static double factor_dense(elimination *e, const double *leak, double complex shift) {
    const matrix *base = e->base;
    int n = (int)base->rows;
    size_t stride = base->rows + 1;
    if (!e->factors) {
        job_require_memory(e->job, (double)(stride * stride * sizeof ONE), "solving the dynamics");
        e->factors = NEW(e->job, double complex, stride *stride);
    }
    for (size_t i = 0; i < base->rows; i++) {
        double complex *row = memset(e->factors + i * stride, 0, stride * sizeof *row);
        for (size_t k = matrix_begin(base, i); k < matrix_begin(base, i + 1); k++)
            row[matrix_column(base, i, k)] = matrix_doubles(base)[k];
        row[n] = leak[i] + shift;
    }
    double growth = 1;
    for (int first = 0; first < n; first += PANEL) {
        int width = n - first < PANEL ? n - first : PANEL, rest = n - first - width;
        factor_panel(e->factors, n, first, first + width, &growth);
        if (rest == 0)
            break;
        double complex *corner = e->factors + (size_t)first * (stride + 1);
        double complex *below = corner + (size_t)width * stride;
        cblas_ztrsm(CblasRowMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, rest, width,
                    &ONE, corner, n + 1, below, n + 1);
        cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rest, rest + 1, width, &MINUS_ONE,
                    below, n + 1, corner + width, n + 1, &ONE, below + width, n + 1);
        job_poll(e->job);
    }
    return growth;
}

static void solve_dense(const elimination *e, double complex *x, int count) {
    int n = (int)e->base->rows;
    if (count == 1) {
        cblas_ztrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasUnit, n, e->factors, n + 1, x, 1);
        cblas_ztrsv(CblasRowMajor, CblasUpper, CblasNoTrans, CblasNonUnit, n, e->factors, n + 1, x,
                    1);
        return;
    }
    cblas_ztrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasUnit, count, n, &ONE,
                e->factors, n + 1, x, n);
    cblas_ztrsm(CblasRowMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit, count, n, &ONE,
                e->factors, n + 1, x, n);
}

static void allocate_sparse(elimination *e) {
    size_t n = e->base->rows;
    fill_find_pattern(e->job, e->fill);
    e->factors = NEW(e->job, double complex, 2 * e->fill->upper.first[n]);
    e->pivots = NEW(e->job, double complex, 3 * n);
    e->sums = e->pivots + n;
    e->work = e->sums + n;
}

static double factor_sparse(elimination *e, const double *leak, double complex shift) {
    const matrix *base = e->base;
    if (!e->factors)
        allocate_sparse(e);
    const graph *lower = &e->fill->lower, *upper = &e->fill->upper;
    double complex *row = memset(e->work, 0, base->rows * sizeof *row);
    double complex *above = e->factors + lower->first[base->rows];
    double growth = 1;
    for (size_t i = 0; i < base->rows; i++) {
        size_t state = e->fill->order[i];
        for (size_t k = base->row_start[state]; k < base->row_start[state + 1]; k++)
            row[e->fill->place[base->column[k]]] = matrix_doubles(base)[k];
        e->sums[i] = leak[state] + shift;
        for (size_t k = lower->first[i]; k < lower->first[i + 1]; k++) {
            size_t earlier = lower->target[k];
            double complex factor = e->factors[k] = row[earlier] / e->pivots[earlier];
            row[earlier] = 0;
            for (size_t j = upper->first[earlier]; j < upper->first[earlier + 1]; j++)
                row[upper->target[j]] -= factor * above[j];
            e->sums[i] -= factor * e->sums[earlier];
        }
        row[i] = 0;
        for (size_t j = upper->first[i]; j < upper->first[i + 1]; j++) {
            above[j] = row[upper->target[j]];
            row[upper->target[j]] = 0;
        }
        e->pivots[i] = pivot_of(e->sums[i], above + upper->first[i],
                                upper->first[i + 1] - upper->first[i], &growth);
        if (i % 256 == 0)
            job_poll(e->job);
    }
    return growth;
}

static void solve_sparse(const elimination *e, double complex *x) {
    size_t n = e->base->rows;
    const graph *lower = &e->fill->lower, *upper = &e->fill->upper;
    const double complex *above = e->factors + lower->first[n];
    for (size_t i = 0; i < n; i++) {
        double complex sum = x[e->fill->order[i]];
        for (size_t k = lower->first[i]; k < lower->first[i + 1]; k++)
            sum -= e->factors[k] * e->work[lower->target[k]];
        e->work[i] = sum;
    }
    for (size_t i = n; i-- > 0;) {
        double complex sum = e->work[i];
        for (size_t k = upper->first[i]; k < upper->first[i + 1]; k++)
            sum -= above[k] * e->work[upper->target[k]];
        x[e->fill->order[i]] = e->work[i] = sum / e->pivots[i];
    }
}

double elimination_factor(elimination *e, const double *leak, double complex shift) {
    if (!e->affordable)
        job_fail(e->job, RLSTAB_TOO_LARGE,
                 "this analysis needs to factor a matrix with %zu rows that fills in, and the "
                 "limit is %d",
                 e->base->rows, LARGEST_DENSE);
    return e->fill ? factor_sparse(e, leak, shift) : factor_dense(e, leak, shift);
}

void elimination_solve(const elimination *e, double complex *x, size_t count) {
    if (!e->fill)
        solve_dense(e, x, (int)count);
    else
        for (size_t i = 0; i < count; i++)
            solve_sparse(e, x + i * e->base->rows);
}
