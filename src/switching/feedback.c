#include "switching/feedback.h"

#include <cblas.h>
#include <float.h>
#include <klu.h>
#include <math.h>
#include <string.h>

enum {
    REFINEMENTS = 4,
    RESTART = 60,       /* GMRES iterations */
    SWEEPS = 4,         /* of Gauss-Seidel in each of them */
    FEW_ITERATIONS = 30 /* too few to count on */
};

/* In sparse operations, which are several times dearer than blocked ones. */
static double dense_cost(size_t size) { return pow((double)size, 3) / 16; }

/* KLU's view of a sparse system. It reads our rows as columns, and so factors the transpose. */
typedef struct sparse_factors {
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
    int *start;
} sparse_factors;

static void clear_factors(void *block, __attribute__((unused)) size_t count) {
    sparse_factors *factors = block;
    klu_free_numeric(&factors->numeric, &factors->common);
    klu_free_symbolic(&factors->symbolic, &factors->common);
}

/* NULL for a system that is to be factored as a dense one. */
static sparse_factors *analyze(job *job, const matrix *system) {
    size_t n = system->rows;
    if (!system->column || matrix_stored(system) > INT32_MAX)
        return NULL;
    sparse_factors *factors = job_alloc_cleared_by(job, 1, sizeof *factors, clear_factors);
    factors->start = NEW(job, int, n + 1);
    for (size_t i = 0; i <= n; i++)
        factors->start[i] = (int)system->row_start[i];
    klu_defaults(&factors->common);
    /* Diagonal pivots keep an M-matrix's signs, and with them the accuracy of small entries. */
    factors->common.tol = DBL_MIN;
    factors->common.scale = 0;
    factors->symbolic =
        klu_analyze((int)n, factors->start, (int *)system->column, &factors->common);
    return factors->symbolic && factors->symbolic->est_flops < dense_cost(n) ? factors : NULL;
}

/* Gauss-Seidel on system x = right, where NULL stands for zeros. */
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
    double *last = basis + (size_t)k * n, *next = last + n, overlap[RESTART];
    memcpy(next, last, n * sizeof *next);
    sweep(system, NULL, next);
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

/* One cycle of GMRES from zero, preconditioned by the sweeps. */
static const double *iterate(job *job, const matrix *system, const double *right,
                             double tolerance) {
    int n = (int)system->rows, count = 0;
    double *basis = NEW(job, double, (size_t)(RESTART + 1) * n), *x = NEW(job, double, n);
    double *triangle = NEW(job, double, (size_t)(RESTART + 1) * RESTART);
    double cosine[RESTART], sine[RESTART], residual[RESTART + 1] = {0}, weights[RESTART];
    sweep(system, right, basis);
    residual[0] = cblas_dnrm2(n, basis, 1);
    cblas_dscal(n, 1 / residual[0], basis, 1);
    do {
        job_poll(job);
        int k = count++;
        double *column = triangle + (size_t)k * (RESTART + 1);
        extend_basis(system, basis, k, column);
        for (int j = 0; j < k; j++)
            cblas_drot(1, column + j, 1, column + j + 1, 1, cosine[j], sine[j]);
        cblas_drotg(column + k, column + k + 1, cosine + k, sine + k);
        cblas_drot(1, residual + k, 1, residual + k + 1, 1, cosine[k], sine[k]);
        memcpy(weights, residual, count * sizeof *weights);
        cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, count, triangle,
                    RESTART + 1, weights, 1);
    } while (count < RESTART &&
             fabs(residual[count]) > tolerance / 2 * (1 + cblas_dnrm2(count, weights, 1)));
    cblas_dgemv(CblasRowMajor, CblasTrans, count, n, 1, basis, n, weights, 1, 0, x, 1);
    return x;
}

static const double *factor(job *job, const matrix *system, sparse_factors *factors,
                            const double *right) {
    int n = (int)system->rows;
    matrix *x = column_of(system->algebra, right, n);
    if (!factors) {
        x = matrix_solve(system, x);
        return x ? x->entries : NULL;
    }
    job_require_memory(job, 16 * (factors->symbolic->lnz + factors->symbolic->unz),
                       "factoring a policy's transitions");
    factors->numeric = klu_factor(factors->start, (int *)system->column, system->entries,
                                  factors->symbolic, &factors->common);
    bool solved = factors->numeric && klu_tsolve(factors->symbolic, factors->numeric, n, 1,
                                                 x->entries, &factors->common);
    return solved ? x->entries : NULL;
}

/* Solves by the cheaper method, and leaves in the plan which that was. NULL if it fails. */
static const double *solve_once(job *job, const matrix *system, const double *right,
                                double tolerance, feedback_plan *plan) {
    if (plan->iterations == 0) {
        sparse_factors *factors = analyze(job, system);
        double cost = factors ? factors->symbolic->est_flops : dense_cost(system->rows);
        size_t iteration_cost = 2 * (SWEEPS * matrix_stored(system) + RESTART * system->rows);
        if (plan->iteration_failed || cost < FEW_ITERATIONS * (double)iteration_cost)
            return factor(job, system, factors, right);
        plan->iterations = cost / (double)iteration_cost;
    }
    return iterate(job, system, right, tolerance);
}

/* Adds `sizes` of each equation's terms, and gives the `residual` in those units. */
static void measure(const matrix *loop, const double *source, const double *y, double *sizes,
                    double *residual) {
    for (size_t i = 0; i < loop->rows; i++) {
        double sum = source[i];
        sizes[i] += fabs(source[i]) + fabs(y[i]);
        for (size_t k = matrix_begin(loop, i); k < matrix_begin(loop, i + 1); k++) {
            double term = matrix_doubles(loop)[k] * y[matrix_column(loop, i, k)];
            sum += term;
            sizes[i] += fabs(term);
        }
        residual[i] = (sum - y[i]) / sizes[i];
    }
}

/* I - loop with each unknown in its own units, so that small ones come out as accurate as large. */
static matrix *scaled_system(const matrix *loop, const double *sizes) {
    matrix *system = matrix_subtract(matrix_identity(loop->algebra, loop->rows), loop);
    for (size_t i = 0; i < system->rows; i++)
        for (size_t k = matrix_begin(system, i); k < matrix_begin(system, i + 1); k++)
            matrix_doubles(system)[k] *= sizes[matrix_column(system, i, k)] / sizes[i];
    return system;
}

bool feedback_solve(job *job, const matrix *loop, const double *source, const double *scale,
                    double tolerance, feedback_plan *plan, double *y) {
    size_t n = loop->rows, factorings = 0, cycles = 0;
    double *sizes = NEW(job, double, n), *residual = NEW(job, double, n);
    for (;;) {
        memcpy(sizes, scale, n * sizeof *sizes);
        measure(loop, source, y, sizes, residual);
        double error = largest_magnitude(residual, n);
        if (error <= tolerance)
            return true;
        if (!isfinite(error) || factorings == REFINEMENTS || job_time_left(job) == 0)
            return false;
        job_mark_t mark = job_mark(job);
        const matrix *system = scaled_system(loop, sizes);
        if (!isfinite(largest_magnitude(matrix_doubles(system), matrix_stored(system))))
            return false;
        const double *change = solve_once(job, system, residual, tolerance, plan);
        if (plan->iterations == 0)
            factorings++;
        else if ((double)++cycles > REFINEMENTS + plan->iterations / RESTART)
            *plan = (feedback_plan){.iteration_failed = true};
        if (!change)
            return false;
        for (size_t i = 0; i < n; i++)
            y[i] += sizes[i] * change[i];
        job_release(job, mark);
    }
}
