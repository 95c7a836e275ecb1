#include "switching/feedback.h"

#include "algebra/gmres.h"

#include <float.h>
#include <klu.h>
#include <math.h>
#include <string.h>

enum { REFINEMENTS = 4, FEW_ITERATIONS = 30 /* too few to count on */ };

/* KLU's view of a sparse system. It reads our rows as columns, and so factors the transpose. */
typedef struct sparse_factors {
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
    int *start;
} sparse_factors;

static void clear_factors(void *block, [[maybe_unused]] size_t count) {
    sparse_factors *factors = block;
    klu_free_numeric(&factors->numeric, &factors->common);
    klu_free_symbolic(&factors->symbolic, &factors->common);
}

/* nullptr for a system that is to be factored as a dense one. */
static sparse_factors *analyze(job *job, const matrix *system) {
    size_t n = system->rows;
    if (!system->column || matrix_stored(system) > INT32_MAX)
        return nullptr;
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
    return factors->symbolic && factors->symbolic->est_flops < dense_factor_cost(n) ? factors
                                                                                    : nullptr;
}

static const double *factor(job *job, const matrix *system, sparse_factors *factors,
                            const double *right) {
    int n = (int)system->rows;
    matrix *x = column_of(system->algebra, right, n);
    if (!factors) {
        x = matrix_solve(system, x);
        return x ? x->entries : nullptr;
    }
    job_require_memory(job, 16 * (factors->symbolic->lnz + factors->symbolic->unz),
                       "factoring a policy's transitions");
    factors->numeric = klu_factor(factors->start, (int *)system->column, system->entries,
                                  factors->symbolic, &factors->common);
    bool solved = factors->numeric && klu_tsolve(factors->symbolic, factors->numeric, n, 1,
                                                 x->entries, &factors->common);
    return solved ? x->entries : nullptr;
}

/* Solves by the cheaper method, and leaves in the plan which that was. nullptr if it fails. */
static const double *solve_once(job *job, const matrix *system, const double *right,
                                double tolerance, feedback_plan *plan) {
    if (plan->iterations == 0) {
        sparse_factors *factors = analyze(job, system);
        double cost = factors ? factors->symbolic->est_flops : dense_factor_cost(system->rows);
        if (plan->iteration_failed || cost < FEW_ITERATIONS * gmres_cost(system))
            return factor(job, system, factors, right);
        plan->iterations = cost / gmres_cost(system);
    }
    return gmres_cycle(job, system, right, tolerance);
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
        matrix *system = matrix_subtract(matrix_identity(loop->algebra, n), loop);
        rescale_system(system, sizes);
        if (!isfinite(largest_magnitude(matrix_doubles(system), matrix_stored(system))))
            return false;
        const double *change = solve_once(job, system, residual, tolerance, plan);
        if (plan->iterations == 0)
            factorings++;
        else if ((double)++cycles > REFINEMENTS + plan->iterations / GMRES_RESTART)
            *plan = (feedback_plan){.iteration_failed = true};
        if (!change)
            return false;
        for (size_t i = 0; i < n; i++)
            y[i] += sizes[i] * change[i];
        job_release(job, mark);
    }
}
