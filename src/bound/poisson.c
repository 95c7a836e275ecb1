#include "bound/poisson.h"

#include "bound/forms.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

enum { ROUNDS = 6 };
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
    f.rate = isfinite(reach) ? -top : -INFINITY;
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
        return NULL;
    const matrix *frequencies = matrix_multiply(uniform, inverse);
    return matrix_subtract(inverse, matrix_multiply(ones, matrix_multiply(frequencies, inverse)));
}

static matrix *lever_multipliers(const q_samples *t, const matrix *levers, const matrix *metric) {
    matrix *all = matrix_zeros(t->algebra, t->phases, t->groups);
    for (size_t phase = 0; phase < t->phases; phase++) {
        job_mark_t mark = job_mark(t->algebra.job);
        const matrix *own = balanced_multipliers(
            t, row_as_matrix(levers, phase, t->groups, t->width), metric, NULL);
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

/* Each round makes the pulls, and then the change, the same in all phases but for terms that the
 * correction itself causes. Those are smaller by a factor of the order of the step. */
static fitted correct(const q_samples *t, q_lyapunov v, double step, double enough) {
    const matrix *deviation = deviation_matrix(t);
    const matrix *inverse =
        matrix_solve(leading_block(v.form, t->size), matrix_identity(t->algebra, t->size));
    fitted best = {.rate = -INFINITY};
    if (!deviation || !inverse)
        return best;
    const matrix *metric = leading_block(inverse, t->width);
    v.shifts = matrix_zeros(t->algebra, t->phases, t->width * t->width);
    v.levers = matrix_zeros(t->algebra, t->phases, t->groups * t->width);
    v.balance = number_matrix(t->algebra.job, balance_of(t));
    for (int round = 0; round < ROUNDS; round++) {
        v.lever_multipliers = lever_multipliers(t, v.levers, metric);
        fitted f = measure(t, &v, step);
        if (f.rate > best.rate || (f.rate > 0 && f.rate > 0.99 * best.rate))
            best = f;
        if (best.rate > enough || job_time_left(t->algebra.job) == 0 ||
            !is_finite_matrix(f.drift.change))
            break;
        matrix *correction = matrix_multiply(deviation, f.drift.pulls);
        cblas_daxpy((int)matrix_stored(correction), 1, v.levers->entries, 1, correction->entries,
                    1);
        v.levers = correction;
        if (round > 0 || t->groups == 0)
            v.shifts = matrix_add(v.shifts, matrix_multiply(deviation, f.drift.change));
    }
    return best;
}

fitted fit_to_phases(const q_samples *t, const q_lyapunov *norm, double step, double enough) {
    q_lyapunov v = {leading_block(norm->form, t->width), norm->multipliers};
    return t->phases == 1 ? measure(t, &v, step) : correct(t, v, step, enough);
}
