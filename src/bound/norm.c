/* L-BFGS over a factor of the form P and the multipliers' logarithms. It first raises the rate
 * mu = -(the top eigenvalue of the change against P), and then lowers an estimate of the bound:
 *
 *     trace(P (exp(-duration mu) initial + step noise / mu)) (top eigenvalue of gram against P). */
#include "bound/norm.h"

#include "bound/forms.h"
#include "linear/lyapunov.h"
#include "switching/descent.h"

#include <cblas.h>
#include <math.h>

enum { RATE_STAGES = 6, BOUND_STAGES = 3, STAGE_EVALUATIONS = 30 };
static const double SMOOTHING = 0.1; /* of a top eigenvalue, as a part of it */

typedef struct search {
    const q_samples *table;
    const norm_goal *goal;
    const matrix *start; /* a point holds F, for P = (F start)' (F start) */
    const double *first_multipliers;
    double *stiffness; /* and then stiffness log(multiplier / first) for each group */
    bool lowers_bound;
    double temperature;
    double rate, merit; /* of the best point; a lower merit is better */
    q_lyapunov best;
} search;

/* A soft top eigenvalue, with its gradients in the two matrices of its pencil. */
typedef struct soft_top {
    double value;
    matrix *in_first, *in_second;
} soft_top;

static soft_top soften(const eigenpairs *pairs, double temperature) {
    size_t n = pairs->vectors->rows;
    matrix *weights = matrix_zeros(pairs->vectors->algebra, n, 1);
    matrix *moments = matrix_zeros(pairs->vectors->algebra, n, 1);
    double top = pairs->values[n - 1], total = 0;
    for (size_t k = 0; k < n; k++)
        total += exp((pairs->values[k] - top) / temperature);
    for (size_t k = 0; k < n; k++) {
        matrix_doubles(weights)[k] = exp((pairs->values[k] - top) / temperature) / total;
        matrix_doubles(moments)[k] = -matrix_doubles(weights)[k] * pairs->values[k];
    }
    const matrix *columns = matrix_transpose(pairs->vectors);
    return (soft_top){top + temperature * log(total),
                      matrix_multiply(columns, matrix_scale_rows(weights, pairs->vectors)),
                      matrix_multiply(columns, matrix_scale_rows(moments, pairs->vectors))};
}

/* The gradient of trace(dual change) in P, and in the multipliers' logarithms. */
static matrix *pull_back(const search *s, const q_lyapunov *v, const q_drift *drift,
                         const matrix *dual, double *in_multipliers) {
    const q_samples *t = s->table;
    int n = (int)t->size;
    double step = s->goal->step, decay = t->problem->settings.regularization.value;
    const matrix *pulls = row_as_matrix(drift->pulls, 0, t->groups, t->size);
    const matrix *duals = matrix_multiply(pulls, dual);
    const matrix *spreads =
        matrix_multiply(t->spread, row_as_matrix(dual, 0, t->size * t->size, 1));
    for (size_t g = 0; g < t->groups; g++) {
        double m = matrix_doubles(v->multipliers)[g];
        cblas_dscal(n, 1 / m, matrix_entry(duals, g * n), 1);
        in_multipliers[g] =
            m * matrix_doubles(spreads)[g] -
            cblas_ddot(n, matrix_entry(duals, g * n), 1, matrix_entry(pulls, g * n), 1);
    }
    const matrix *switched = matrix_multiply(t->group_of, duals);
    const double *spread = matrix_doubles(matrix_multiply(t->group_of, spreads));
    const double *chance = matrix_doubles(matrix_dense(t->chance));
    matrix *rows = matrix_multiply(t->difference, dual);
    for (size_t o = 0; o < t->outcomes; o++) {
        double *row = matrix_entry(rows, o * n);
        const double *psi = matrix_entry(t->difference, o * n), *r = matrix_entry(switched, o * n);
        const double *phi = matrix_entry(t->update, o * n);
        double square = t->problem->settings.discount.value * spread[o];
        for (int j = 0; j < n; j++)
            square += psi[j] * (row[j] - 2 * r[j]);
        for (int j = 0; j < n; j++)
            row[j] =
                chance[o] * (2 * (1 - step * decay) * (r[j] - row[j]) + step * square * phi[j]);
    }
    return matrix_add(matrix_multiply(matrix_transpose(t->update), rows),
                      matrix_times(decay * (step * decay - 2), dual));
}

/* The logarithm of the estimate, its slope in the top eigenvalue, and its other gradient in P. */
static double log_bound(const search *s, const matrix *form, double rate, double *slope,
                        matrix **in_form) {
    const norm_goal *goal = s->goal;
    eigenpairs pairs = eigenpairs_of(s->table->gram, form);
    if (!(rate > 0) || !pairs.values)
        return INFINITY;
    /* A sum of powers, which scaling P leaves in proportion. */
    size_t n = form->rows;
    for (size_t k = 0; k < n; k++)
        pairs.values[k] = log(pairs.values[k]);
    soft_top reach = soften(&pairs, SMOOTHING / 2);
    const matrix *left = matrix_times(exp(-goal->duration * rate), goal->initial);
    const matrix *floor = matrix_times(goal->step / rate, goal->noise);
    double total = entrywise_product(form, left) + entrywise_product(form, floor);
    *slope =
        (goal->duration * entrywise_product(form, left) + entrywise_product(form, floor) / rate) /
        total;
    *in_form = matrix_subtract(matrix_times(1 / total, matrix_add(left, floor)), reach.in_first);
    return total > 0 ? log(total) + reach.value : INFINITY;
}

static void offer(search *s, const q_lyapunov *v, double rate, double merit) {
    if (!(merit < s->merit))
        return;
    s->merit = merit;
    s->rate = rate;
    cblas_dcopy((int)matrix_stored(v->form), v->form->entries, 1, s->best.form->entries, 1);
    cblas_dcopy((int)s->table->groups, v->multipliers->entries, 1, s->best.multipliers->entries, 1);
}

static double evaluate_in(search *s, const double *point, double *gradient) {
    const q_samples *t = s->table;
    size_t n = t->size;
    const matrix *factor =
        matrix_multiply(&(matrix){t->algebra, n, n, .entries = (double *)point}, s->start);
    q_lyapunov v = {matrix_multiply(matrix_transpose(factor), factor),
                    matrix_zeros(t->algebra, t->groups, 1)};
    for (size_t g = 0; g < t->groups; g++)
        matrix_doubles(v.multipliers)[g] =
            s->first_multipliers[g] * exp(point[n * n + g] / s->stiffness[g]);
    q_drift drift = q_drift_of(t, &v, number_matrix(t->algebra.job, s->goal->step));
    eigenpairs pairs = eigenpairs_of(row_as_matrix(drift.change, 0, n, n), v.form);
    if (!pairs.values)
        return INFINITY;
    double rate = -pairs.values[n - 1], slope = 1;
    soft_top top = soften(&pairs, s->temperature > 0 ? s->temperature : 1);
    matrix *in_form = matrix_zeros(t->algebra, n, n);
    double value = s->lowers_bound ? log_bound(s, v.form, -top.value, &slope, &in_form) : top.value;
    offer(s, &v, rate, s->lowers_bound ? value : -rate);
    if (!isfinite(value))
        return INFINITY;
    const matrix *of_top = pull_back(s, &v, &drift, top.in_first, gradient + n * n);
    in_form = matrix_add(in_form, matrix_times(slope, matrix_add(of_top, top.in_second)));
    const matrix *in_factor =
        matrix_multiply(matrix_multiply(factor, matrix_add(in_form, matrix_transpose(in_form))),
                        matrix_transpose(s->start));
    cblas_dcopy((int)(n * n), in_factor->entries, 1, gradient, 1);
    for (size_t g = 0; g < t->groups; g++)
        gradient[n * n + g] *= slope / s->stiffness[g];
    return rate > s->goal->enough ? -INFINITY : value;
}

static double evaluate(void *data, const double *point, double *gradient) {
    search *s = data;
    job *job = s->table->algebra.job;
    job_mark_t mark = job_mark(job);
    double value = evaluate_in(s, point, gradient);
    job_release(job, mark);
    return value;
}

/* Starts from the weights' own length, in which the update's main term is symmetric. */
static void choose_start(search *s) {
    const q_samples *t = s->table;
    s->start = form_factor(t->gram);
    q_lyapunov v = {t->gram, matrix_ones(t->algebra, t->groups, 1)};
    q_drift drift = q_drift_of(t, &v, number_matrix(t->algebra.job, s->goal->step));
    const matrix *metric = matrix_solve(t->gram, matrix_identity(t->algebra, t->size));
    s->stiffness = NEW(t->algebra.job, double, t->groups);
    s->first_multipliers =
        balanced_multipliers(t, row_as_matrix(drift.pulls, 0, t->groups, t->size),
                             metric ? metric : t->gram, s->stiffness)
            ->entries;
    double total = cblas_dasum((int)t->groups, s->stiffness, 1);
    for (size_t g = 0; g < t->groups; g++)
        s->stiffness[g] = sqrt(s->stiffness[g] / total) + 1e-3;
}

static void run_stage(search *s, size_t count, double *evaluations, double *point) {
    job *job = s->table->algebra.job;
    job_mark_t mark = job_mark(job);
    if (*evaluations > 2)
        descend(job, evaluate, s, count, (int)fmin(*evaluations, STAGE_EVALUATIONS), point);
    job_release(job, mark);
    *evaluations -= STAGE_EVALUATIONS;
}

q_lyapunov find_norm(const q_samples *t, const norm_goal *goal) {
    job *job = t->algebra.job;
    size_t n = t->size, count = n * n + t->groups;
    search s = {t, goal, .rate = -INFINITY, .merit = INFINITY,
                .best = {matrix_zeros(t->algebra, n, n), matrix_ones(t->algebra, t->groups, 1)}};
    if (n == 0)
        return s.best;
    if (!eigenpairs_of(t->gram, t->gram).values)
        return (q_lyapunov){};
    choose_start(&s);
    double *point = NEW(job, double, count);
    for (size_t i = 0; i < n; i++)
        point[i * n + i] = 1;
    evaluate(&s, point, NEW(job, double, count));
    double evaluations = goal->operations / q_drift_operations(t->outcomes, 1, t->groups, n);
    for (int stage = 0; stage < RATE_STAGES && isfinite(s.rate) && s.rate <= goal->enough;
         stage++) {
        double before = s.rate;
        s.temperature = SMOOTHING * fabs(s.rate) / (stage + 1);
        run_stage(&s, count, &evaluations, point);
        bool has_stalled = s.rate - before < fabs(s.rate) / 4;
        if (has_stalled || (goal->noise && before > 0))
            break;
    }
    if (!(s.rate > 0))
        return (q_lyapunov){};
    s.lowers_bound = true;
    s.merit = INFINITY;
    for (int stage = 0; goal->noise && stage < BOUND_STAGES; stage++) {
        s.temperature = SMOOTHING * s.rate / (stage + 1);
        run_stage(&s, count, &evaluations, point);
    }
    return s.best;
}
