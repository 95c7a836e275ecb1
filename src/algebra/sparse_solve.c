/* A chain that mixes fast has factors that fill in, but needs few iterations; a slow one is usually
 * the reverse. An iterate counts only if it solves a system within a few roundings of each entry.
 */
#include "algebra/sparse_solve.h"

#include "algebra/deflated.h"
#include "algebra/gmres.h"
#include "algebra/sparse_lu.h"

#include <float.h>
#include <math.h>

enum { USUAL_ITERATIONS = 15, FIRST_CYCLES = 3, FEW_COLUMNS = 4 };
enum { ALWAYS_FACTORED = 200, PRODUCTS = 50, LARGEST_DENSE = 6000 };
static const double MOST_OPERATIONS = 2e10, SMALLEST_UNIT = 1e-100;

/* Gives the sum of each equation's terms' `sizes` and its `residual`, and returns whether all of
 * those are within the rounding of their own sums. */
static bool is_solution(const matrix *a, const double *b, const double *x, double *sizes,
                        double *residual) {
    bool holds = true;
    for (size_t i = 0; i < a->rows; i++) {
        double sum = b[i], size = fabs(b[i]);
        size_t begin = matrix_begin(a, i), end = matrix_begin(a, i + 1);
        for (size_t k = begin; k < end; k++) {
            double term = matrix_doubles(a)[k] * x[matrix_column(a, i, k)];
            sum -= term;
            size += fabs(term);
        }
        double roundings = 8 + sqrt((double)(end - begin));
        holds &= isfinite(size) && fabs(sum) <= roundings * DBL_EPSILON * size;
        residual[i] = sum;
        sizes[i] = size;
    }
    return holds;
}

/* The first cycle takes all unknowns to be of one size. */
static void run_cycle(const matrix *a, bool is_first, double *sizes, double *residual, double *x) {
    job *job = a->algebra.job;
    job_mark_t mark = job_mark(job);
    double largest = 0;
    for (size_t i = 0; i < a->rows; i++)
        largest = fmax(largest, sizes[i]);
    for (size_t i = 0; i < a->rows; i++) {
        sizes[i] = is_first ? largest : fmax(sizes[i], SMALLEST_UNIT * largest);
        residual[i] /= sizes[i];
    }
    matrix scaled = *a;
    scaled.entries = job_copy(job, a->entries, matrix_stored(a), sizeof(double));
    rescale_system(&scaled, sizes);
    const double *change = gmres_cycle(job, &scaled, residual, is_first ? 1e-8 : DBL_EPSILON);
    for (size_t i = 0; i < a->rows; i++)
        x[i] += sizes[i] * change[i];
    job_release(job, mark);
}

static matrix *diagonal_reciprocals(const matrix *a) {
    matrix *reciprocals = matrix_diagonal(a);
    for (size_t i = 0; i < a->rows; i++) {
        double diagonal = matrix_doubles(reciprocals)[i];
        if (!isnormal(diagonal))
            return nullptr;
        matrix_doubles(reciprocals)[i] = 1 / diagonal;
    }
    return reciprocals;
}

static matrix *as_rows(const matrix *b) { return matrix_dense(matrix_transpose(b)); }

/* Up to `cycles` of GMRES for each column, from zero or else from where the deflated iteration
 * ends, if that succeeds. */
static matrix *by_iteration(const matrix *a, const matrix *b, bool deflates, double cycles) {
    job *job = a->algebra.job;
    size_t n = a->rows;
    const matrix *units = diagonal_reciprocals(a);
    if (!units)
        return nullptr;
    a = matrix_scale_rows(units, a);
    b = matrix_scale_rows(units, b->column ? matrix_dense(b) : b);
    const matrix *start =
        deflates ? deflated_solution(a, b) : matrix_zeros(a->algebra, n, b->columns);
    if (!start)
        return nullptr;
    const double *right = matrix_transpose(b)->entries;
    matrix *rows = matrix_transpose(start);
    double *sizes = NEW(job, double, n), *residual = NEW(job, double, n);
    for (size_t j = 0; j < b->columns; j++) {
        double *x = matrix_doubles(rows) + j * n;
        for (int cycle = 0; !is_solution(a, right + j * n, x, sizes, residual); cycle++) {
            if (cycle >= cycles)
                return nullptr;
            run_cycle(a, cycle == 0 && !deflates, sizes, residual, x);
        }
    }
    return matrix_transpose(rows);
}

static matrix *by_sparse_factors(const matrix *a, const matrix *b, double most_operations) {
    sparse_lu *factors = sparse_lu_new(a, most_operations);
    if (!factors)
        return nullptr;
    matrix *rows = as_rows(b);
    for (size_t j = 0; j < b->columns; j++)
        sparse_lu_solve(factors, matrix_doubles(rows) + j * a->rows);
    job_free(a->algebra.job, factors);
    for (size_t k = 0; k < matrix_stored(rows); k++)
        if (!isfinite(matrix_doubles(rows)[k]))
            return nullptr;
    return matrix_transpose(rows);
}

/* Tried only where the products that it may take cost less than dense factors. */
static matrix *if_quickly_mixing(const matrix *a, const matrix *b) {
    if (a->rows <= ALWAYS_FACTORED ||
        (double)b->columns * (double)matrix_stored(a) * PRODUCTS > pow((double)a->rows, 3))
        return nullptr;
    job_mark_t mark = job_mark(a->algebra.job);
    matrix *x = by_iteration(a, b, true, a->column ? FIRST_CYCLES : 0);
    if (!x)
        job_release(a->algebra.job, mark);
    return x;
}

matrix *sparse_solve(const matrix *a, const matrix *b) {
    if (a->algebra.field != DOUBLES || !a->rows)
        return matrix_solve(a, b);
    matrix *x = if_quickly_mixing(a, b);
    if (x || !a->column)
        return x ? x : matrix_solve(a, b);
    double count = (double)b->columns, iteration = count * gmres_cost(a);
    double dense = a->rows > LARGEST_DENSE
                       ? INFINITY
                       : dense_factor_cost(a->rows) * (1 + count / (double)a->rows);
    if (dense < USUAL_ITERATIONS * iteration)
        return matrix_solve(a, b);
    /* Ordering the matrix costs as much as iterating on a few columns. */
    x = count > FEW_COLUMNS ? by_sparse_factors(a, b, USUAL_ITERATIONS * iteration) : nullptr;
    x = x ? x : by_iteration(a, b, false, FIRST_CYCLES);
    x = x ? x : by_sparse_factors(a, b, fmin(dense, MOST_OPERATIONS));
    if (x || isfinite(dense))
        return x ? x : matrix_solve(a, b);
    return by_iteration(a, b, false, MOST_OPERATIONS / (GMRES_RESTART * iteration));
}
