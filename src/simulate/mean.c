#include "simulate/mean.h"

#include "linear/spectrum.h"
#include "rules/average_control.h"
#include "simulate/weights.h"
#include "switching/of_dynamics.h"

struct mean_run {
    const problem *problem;
    const dynamics *dynamics;
    const step_sizes *steps;
    uint64_t step;
    double *x, *change, *values, *maxima;
};

/* With zero weights and J = 0, the conserved J - eta e'v is 0, as the worst start needs. */
static dynamics *dynamics_from_zero(job *job, const problem *p, int clock) {
    problem *zeroed = problem_from_zero(job, p);
    zeroed->settings.clock = clock;
    return problem_dynamics((algebra){job, DOUBLES, 0}, zeroed);
}

static double *witness_coordinates(job *job, const problem *p) {
    const dynamics *d = dynamics_from_zero(job, p, p->settings.clock);
    if (d->size > LARGEST_WITNESS)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "--init worst looks for a start from which %s diverges among at most %d moving "
                 "weights, and there are %zu; give the model `weights` instead",
                 p->rule->title, LARGEST_WITNESS, d->size);
    family f = family_of_dynamics(job, p, d);
    witness w = witness_of(job, &f, problem_constant_step(p));
    if (!w.length)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--init worst needs a start from which %s diverges, and none was found with these "
                 "options; give the model `weights` instead",
                 p->rule->title);
    return diverging_coordinates(job, p, d, &w);
}

/* The real part of the global clock's least stable mode, with weights of norm 1. */
static double *worst_coordinates(job *job, const problem *p) {
    if (p->switches)
        return witness_coordinates(job, p);
    spectrum_require_size(job, p->features.tabular ? p->chain->state_count : p->features.count);
    const dynamics *d = dynamics_from_zero(job, p, GLOBAL_CLOCK);
    const spectrum *modes = spectrum_of(job, dynamics_matrix(d, p->settings.eta));
    if (!modes->count)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--init worst needs a mode, and the visited features are all zero");
    size_t worst = 0;
    for (size_t i = 1; i < modes->count; i++)
        if (creal(modes->values[i]) < creal(modes->values[worst]))
            worst = i;
    const double complex *mode = spectrum_vector(job, modes, worst, RIGHT_VECTOR);
    double *x = NEW(job, double, d->size), *weights = NEW(job, double, p->features.count);
    double *real = d->section ? NEW(job, double, d->size) : x;
    for (size_t i = 0; i < modes->count; i++)
        real[i] = creal(mode[i]);
    if (d->section)
        matrix_apply(d->section, 1, real, x);
    matrix_apply(d->basis, 1, x, weights);
    double norm = norm_around(0, weights, p->features.count);
    multiply_all(x, norm > 0 ? 1 / norm : 1, d->size);
    return x;
}

mean_run *mean_run_new(job *job, const problem *p) {
    chain_require_one_class(job, p->chain);
    double *worst = p->settings.init == INIT_WORST ? worst_coordinates(job, p) : nullptr;
    const dynamics *d = worst ? dynamics_from_zero(job, p, p->settings.clock)
                              : problem_dynamics((algebra){job, DOUBLES, 0}, p);
    mean_run *r = NEW(job, mean_run, 1);
    *r = (mean_run){.problem = p,
                    .dynamics = d,
                    .steps = step_sizes_new(job, &p->settings.step_size),
                    .x = worst ? worst : matrix_doubles(matrix_dense(d->initial)),
                    .change = NEW(job, double, d->size),
                    .values = NEW(job, double, d->groups ? d->choices->rows : 0),
                    .maxima = NEW(job, double, d->groups)};
    return r;
}

/* eta right' x */
static double feedback(const mean_run *r) {
    double sum = 0;
    for (size_t i = 0; i < r->dynamics->size; i++)
        sum += matrix_doubles(r->dynamics->right)[i] * r->x[i];
    return r->problem->settings.eta.value * sum;
}

static void add_greedy_values(mean_run *r) {
    const dynamics *d = r->dynamics;
    memcpy(r->values, matrix_doubles(d->choice_offset), d->choices->rows * sizeof(double));
    matrix_apply(d->choices, 1, r->x, r->values);
    for (size_t g = 0; g < d->groups; g++) {
        r->maxima[g] = -INFINITY;
        for (size_t row = d->first_choice[g]; row < d->first_choice[g + 1]; row++)
            r->maxima[g] = r->values[row] > r->maxima[g] ? r->values[row] : r->maxima[g];
    }
    matrix_apply(d->gain, 1, r->maxima, r->change);
}

bool mean_run_advance(job *job, mean_run *r, uint64_t target) {
    const dynamics *d = r->dynamics;
    while (r->step < target) {
        memcpy(r->change, matrix_doubles(d->drive), d->size * sizeof(double));
        matrix_apply(d->base, -1, r->x, r->change);
        if (d->left)
            matrix_apply(d->left, -1, &(double){feedback(r)}, r->change);
        if (d->groups)
            add_greedy_values(r);
        double step = step_size_at(r->steps, (double)++r->step);
        for (size_t i = 0; i < d->size; i++)
            r->x[i] += step * r->change[i];
        if (!isfinite(largest_size(r->x, d->size)))
            return true;
        job_poll(job);
    }
    return false;
}

const dynamics *mean_run_dynamics(const mean_run *r) { return r->dynamics; }

const double *mean_run_coordinates(const mean_run *r) { return r->x; }

void mean_run_set_step(mean_run *r, uint64_t step) { r->step = step; }

uint64_t mean_run_step(const mean_run *r) { return r->step; }

double mean_run_weights(const mean_run *r, double *weights) {
    return dynamics_weights(r->problem, r->dynamics, r->x, weights);
}

starting_point starting_point_of(job *job, const problem *p) {
    if (p->settings.init == INIT_MODEL)
        return (starting_point){p->weights.value, reference_value(job, p, p->weights.value)};
    double *weights = NEW(job, double, p->features.count);
    job_mark_t mark = job_mark(job);
    double reward_rate = mean_run_weights(mean_run_new(job, p), weights);
    job_release(job, mark);
    return (starting_point){weights, reward_rate};
}
