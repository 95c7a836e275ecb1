#include "bound/poisson.h"

#include "bound/forms.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

enum { MOST_ROUNDS = 8 };
static const double SETTLED = 0.01; /* a relative change in the rate that ends them */
/* A rate within this many roundings of the terms that it is a sum of counts as none. */
static const double ROUNDINGS = 1e4;

/* The top eigenvalue of one pencil on the coordinates x, or infinity. */
static double top_eigenvalue(const q_samples *t, const matrix *a, const matrix *b) {
    job_mark_t mark = job_mark(t->algebra.job);
    eigenpairs pairs = eigenpairs_of(leading_block(a, t->size), leading_block(b, t->size));
    double top = INFINITY;
    if (pairs.values)
        top = pairs.values[t->size - 1] + ROUNDINGS * DBL_EPSILON * fabs(pairs.values[0]);
    job_release(t->algebra.job, mark);
    return top;
}

/* About the size of the terms that cancel in the rate. */
static double term_size(const q_samples *t) {
    double sum = 0;
    for (size_t k = 0; k < matrix_stored(t->update); k++)
        sum += fabs(matrix_doubles(t->update)[k] * matrix_doubles(t->difference)[k]);
    return t->problem->settings.regularization.value + sum / (double)t->outcomes;
}

static fitted measure(const q_samples *t, const q_lyapunov *v, double step) {
    fitted f = {*v, q_drift_of(t, v, number_matrix(t->algebra.job, step)), 1, 1};
    if (t->size == 0)
        return f;
    double top = -INFINITY, reach = 0;
    size_t n = t->width;
    for (size_t phase = 0; phase < t->phases; phase++) {
        top = fmax(top, top_eigenvalue(t, row_as_matrix(f.drift.change, phase, n, n),
                                       row_as_matrix(f.drift.upper, phase, n, n)));
        reach = fmax(reach, top_eigenvalue(t, t->gram, row_as_matrix(f.drift.lower, phase, n, n)));
    }
    f.rate = isfinite(reach) ? -top - ROUNDINGS * DBL_EPSILON * term_size(t) : -INFINITY;
    f.scale = 1 / reach;
    return f;
}

/* Takes b to the x of mean zero with x - (moves x) = b - (b's mean), for long-run means. */
static matrix *deviation_matrix(const q_samples *t) {
    size_t n = t->phases;
    const matrix *moves =
        matrix_multiply(t->chance, matrix_picker(t->algebra, t->next_phase, t->outcomes, n));
    const matrix *identity = matrix_identity(t->algebra, n), *ones = matrix_ones(t->algebra, n, 1);
    const matrix *uniform = matrix_times(1 / (double)n, matrix_transpose(ones));
    const matrix *inverse = matrix_solve(
        matrix_add(matrix_subtract(identity, moves), matrix_multiply(ones, uniform)), identity);
    if (!inverse)
        return nullptr;
    const matrix *frequencies = matrix_multiply(uniform, inverse);
    return matrix_subtract(inverse, matrix_multiply(ones, matrix_multiply(frequencies, inverse)));
}

static matrix *lever_multipliers(const q_samples *t, const matrix *levers, const matrix *metric) {
    matrix *all = matrix_zeros(t->algebra, t->phases, t->groups);
    for (size_t phase = 0; phase < t->phases; phase++) {
        job_mark_t mark = job_mark(t->algebra.job);
        const matrix *own = balanced_multipliers(
            t, row_as_matrix(levers, phase, t->groups, t->width), metric, nullptr);
        cblas_dcopy((int)t->groups, own->entries, 1, matrix_entry(all, phase * t->groups), 1);
        job_release(t->algebra.job, mark);
    }
    return all;
}

/* About the size of an update over that of the error. */
static double balance_of(const q_samples *t) {
    return t->problem->settings.regularization.value +
           2 * mean_square_update(t) / sqrt((double)t->size + 1) + (t->size == 0);
}

/* x += deviation b */
static void add_solution(const matrix *deviation, const matrix *b, const matrix *x) {
    if (b->columns > 0)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)b->rows, (int)b->columns,
                    (int)b->rows, 1, deviation->entries, (int)b->rows, b->entries, (int)b->columns,
                    1, x->entries, (int)b->columns);
}

/* Each round makes the pulls, and then the change, the same in all phases but for terms that the
 * correction itself causes. Those are smaller by a factor of the order of the step. */
static fitted correct(const q_samples *t, q_lyapunov v, double step, double enough) {
    job *job = t->algebra.job;
    const matrix *deviation = deviation_matrix(t);
    const matrix *inverse =
        matrix_solve(leading_block(v.form, t->size), matrix_identity(t->algebra, t->size));
    if (!deviation || !inverse)
        return (fitted){.rate = -INFINITY};
    const matrix *metric = leading_block(inverse, t->width);
    v.shifts = matrix_zeros(t->algebra, t->phases, t->width * t->width);
    v.levers = matrix_zeros(t->algebra, t->phases, t->groups * t->width);
    v.balance = number_matrix(job, balance_of(t));
    double before = -INFINITY;
    for (int round = 0;; round++) {
        job_mark_t mark = job_mark(job);
        v.lever_multipliers = lever_multipliers(t, v.levers, metric);
        fitted f = measure(t, &v, step);
        bool has_settled = round > 2 && fabs(f.rate - before) < SETTLED * fabs(f.rate);
        if (f.rate > enough || has_settled || round == MOST_ROUNDS || job_time_left(job) == 0 ||
            !is_finite_matrix(f.drift.change))
            return f;
        before = f.rate;
        add_solution(deviation, f.drift.pulls, v.levers);
        if (round > 0 || t->groups == 0)
            add_solution(deviation, f.drift.change, v.shifts);
        job_release(job, mark);
    }
}

fitted fit_to_phases(const q_samples *t, const q_lyapunov *norm, double step, double enough) {
    q_lyapunov v = {leading_block(norm->form, t->width), norm->multipliers};
    return t->phases == 1 ? measure(t, &v, step) : correct(t, v, step, enough);
}
