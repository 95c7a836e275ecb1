#include "figure/prediction.h"

#include "simulate/mean.h"
#include "simulate/weights.h"

enum { LARGEST_LEAPING = 150, PIECES = 64 };
static const double OPERATIONS = 3e8, STEP_OVERHEAD = 40, LEAST_LEAP = 2000;

/* The average over the steps after `from`, up to `to`, by the midpoint rule. */
static double mean_step(const schedule *s, uint64_t from, uint64_t to) {
    double sum = 0, width = (double)(to - from) / PIECES;
    for (int k = 0; k < PIECES; k++)
        sum += pow(s->offset + (double)from + 0.5 + (k + 0.5) * width, -s->exponent.value);
    return s->scale.value * sum / PIECES;
}

/* Each step adds D (x, 1) to (x, 1). Two steps add 2 D + D^2, which keeps the digits that I + D
 * would lose. */
static void leap(job *job, const problem *p, const dynamics *d, uint64_t from, uint64_t to,
                 double *x) {
    job_mark_t mark = job_mark(job);
    algebra doubles = {job, DOUBLES, 0};
    size_t n = d->size;
    const double *a = matrix_dense(dynamics_full_matrix(d, p->settings.eta))->entries;
    const double *drive = matrix_dense(d->drive)->entries;
    double step = mean_step(&p->settings.step_size, from, to);
    matrix *change = matrix_zeros(doubles, n + 1, n + 1);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= n; j++)
            matrix_doubles(change)[i * (n + 1) + j] = step * (j < n ? -a[i * n + j] : drive[i]);
    for (uint64_t left = to - from; left; left /= 2) {
        if (left % 2)
            matrix_apply(change, 1, job_copy(job, x, n + 1, sizeof *x), x);
        change = matrix_add(matrix_add(change, change), matrix_multiply(change, change));
    }
    job_release(job, mark);
    job_poll(job);
}

void predict(job *job, const problem *p, prediction_reader *read, void *data) {
    mean_run *run = mean_run_new(job, p);
    const dynamics *d = mean_run_dynamics(run);
    double cost = STEP_OVERHEAD + (double)(4 * d->size + matrix_stored(d->base));
    if (d->groups)
        cost += (double)(matrix_stored(d->gain) + 2 * matrix_stored(d->choices));
    bool can_leap = !d->groups && d->size <= LARGEST_LEAPING;
    double *x = NEW(job, double, d->size + 1), *weights = NEW(job, double, p->features.count);
    x[d->size] = 1;
    for (uint64_t step = 0, before = 0;;) {
        if (can_leap && (double)step > LEAST_LEAP) {
            leap(job, p, d, before, step, x);
        } else if (cost * (double)step <= OPERATIONS || can_leap) {
            mean_run_advance(job, run, step);
            memcpy(x, mean_run_coordinates(run), d->size * sizeof *x);
        } else {
            return;
        }
        if (!isfinite(largest_size(x, d->size)))
            return;
        double reward_rate = dynamics_weights(p, d, x, weights);
        read(data, step, weights, reward_rate);
        if (step == p->settings.steps)
            return;
        before = step;
        step = next_log_spaced_step(step);
        step = step < p->settings.steps ? step : p->settings.steps;
    }
}
