#include "bound/search.h"

#include "bound/forms.h"
#include "bound/norm.h"
#include "bound/poisson.h"

#include <math.h>

enum { PRECISION = 128, NORM_EFFORT = 10 };
/* A trajectory's corrections cost about as much contraction as a longer step would. */
static const double STRETCHES[] = {3, 1, 8};
/* Parts of the largest rate and scale. Nearer to those, the constants grow. */
static const double PARTS[] = {0.5, 0.8, 0.9, 0.97, 0.99, 0.999};
enum { PART_COUNT = sizeof PARTS / sizeof *PARTS };

search_outcome search_obstacle(job *job, const problem *p, double operations) {
    const model *m = p->model;
    size_t count = 0, outcomes = 0;
    const uint32_t *pairs = q_pairs_taken(job, p, &count);
    for (size_t i = 0; i < count; i++)
        outcomes += m->first[pairs[i] + 1] - m->first[pairs[i]];
    size_t states = p->chain->state_count + p->chain->transient_count;
    size_t phases = p->settings.iid ? 1 : states + 1, width = p->features.count + 1;
    double poisson = pow((double)phases, 2) * (double)((states + width) * width) / 20;
    if (q_drift_operations(outcomes + model_pairs(m), phases, m->states, width) + poisson >
        operations)
        return TOO_LARGE;
    return q_samples_leave_span(job, p) ? LEAVES_SPAN : NOT_FOUND;
}

static void put_matrix(value *object, const char *key, const matrix *m) {
    if (m)
        put_array(object, key, m->entries, matrix_stored(m));
}

static void put_function(value *object, const q_lyapunov *v) {
    put_matrix(object, "form", v->form);
    put_matrix(object, "multipliers", v->multipliers);
    put_matrix(object, "shifts", v->shifts);
    put_matrix(object, "levers", v->levers);
    put_matrix(object, "lever_multipliers", v->lever_multipliers);
    put_matrix(object, "balance", v->balance);
}

static void put_kind(value *evidence) {
    put_text(evidence, "kind", "drift-inequality");
    put_number(evidence, "precision", PRECISION);
}

static size_t stretch_count(const q_samples *t) {
    return t->phases == 1 ? 1 : sizeof STRETCHES / sizeof *STRETCHES;
}

static double stretched_step(const q_samples *t, size_t index) {
    return problem_constant_step(t->problem) * (t->phases == 1 ? 1 : STRETCHES[index]);
}

/* A rate that rounding cannot explain. */
static double clear_rate(const q_samples *t) {
    return 1e-9 * (mean_square_update(t) + t->problem->settings.regularization.value);
}

/* Trials that ask only for contraction. The first norm that has it may do; on a trajectory, those
 * with the best rates follow. */
static size_t trial_count(const q_samples *t) { return stretch_count(t) + (t->phases > 1); }

static norm_goal trial_goal(const q_samples *t, size_t trial, double operations) {
    return (norm_goal){stretched_step(t, trial ? trial - 1 : 0), NORM_EFFORT * operations,
                       trial ? INFINITY : clear_rate(t)};
}

search_outcome find_bounded_moments(job *job, const problem *p, double operations,
                                    value *evidence) {
    search_outcome obstacle = search_obstacle(job, p, operations);
    if (obstacle != NOT_FOUND)
        return obstacle;
    const q_samples *t = q_samples_new((algebra){job, DOUBLES, 0}, p, nullptr);
    const q_samples *independent = q_samples_independent(t);
    for (size_t trial = 0; trial < trial_count(t); trial++) {
        job_mark_t mark = job_mark(job);
        norm_goal goal = trial_goal(t, trial, operations);
        q_lyapunov norm = find_norm(independent, &goal);
        fitted f = {};
        if (norm.form)
            f = fit_to_phases(t, &norm, problem_constant_step(p), clear_rate(t));
        if (f.rate > 0) {
            put_kind(evidence);
            put_function(evidence, &f.function);
            return FOUND;
        }
        job_release(job, mark);
    }
    return NOT_FOUND;
}

/* A function with the constants that give it the least bound. */
typedef struct candidate {
    fitted fit;
    q_constants constants;
    q_curve curve;
    double bound;
} candidate;

/* At step 0, the bound is the distance from the centre to the fixed point. */
static candidate best_constants(const q_samples *t, const q_lyapunov *norm, double step) {
    job *job = t->algebra.job;
    candidate best = {fit_to_phases(t, norm, step, INFINITY), .bound = INFINITY};
    if (!(best.fit.rate > 0) && t->phases > 1) /* at a long step, later rounds can do harm */
        best.fit = fit_to_phases(t, norm, step, clear_rate(t));
    if (!(best.fit.rate > 0))
        return best;
    q_constants parts[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++) {
        q_constants *c = parts + i;
        *c = (q_constants){number_matrix(job, step), number_matrix(job, PARTS[i] * best.fit.rate),
                           number_matrix(job, PARTS[i] * best.fit.scale)};
        c->source = q_drift_source(t, &best.fit.drift, c->rate);
        c->slack = q_drift_slack(t, &best.fit.drift, c->scale);
    }
    for (size_t k = 0; k < (size_t)PART_COUNT * PART_COUNT; k++) {
        q_constants c = parts[k / PART_COUNT];
        c.scale = parts[k % PART_COUNT].scale;
        c.slack = parts[k % PART_COUNT].slack;
        if (!c.source || !c.slack)
            continue;
        q_curve curve = step > 0 ? q_curve_of_drift(t, &best.fit.drift, &c)
                                 : (q_curve){.offset = q_curve_offset(job, &c)};
        double bound = q_curve_at(job, &curve, t->problem->settings.steps);
        if (bound < best.bound)
            best = (candidate){best.fit, c, curve, bound};
    }
    return best;
}

static void put_candidate(value *object, const candidate *c) {
    put_function(object, &c->fit.function);
    put_number(object, "rate", *matrix_doubles(c->constants.rate));
    put_number(object, "scale", *matrix_doubles(c->constants.scale));
}

/* E[w w'] for the update w at the centre, from a table with one phase. */
static matrix *noise_at_centre(const q_samples *t) {
    const matrix *constant =
        matrix_transpose(matrix_picker(t->algebra, &(uint32_t){t->size}, 1, t->width));
    const matrix *decay = matrix_transpose(matrix_multiply(t->decay, constant));
    const matrix *updates =
        matrix_add(matrix_scale_rows(matrix_multiply(t->difference, constant), t->update),
                   matrix_multiply(matrix_ones(t->algebra, t->outcomes, 1), decay));
    return leading_block(matrix_multiply(matrix_transpose(updates),
                                         matrix_scale_rows(matrix_transpose(t->chance), updates)),
                         t->size);
}

/* The mean ODE's inequality follows from that at a step, once each multiplier has taken in its
 * group's term step discount^2 q spread. */
static q_lyapunov for_ode(const q_samples *t, const q_lyapunov *norm, double step) {
    const matrix *weighted = matrix_multiply(t->update, norm->form);
    for (size_t k = 0; k < matrix_stored(weighted); k++)
        matrix_doubles(weighted)[k] *= matrix_doubles(t->update)[k];
    const matrix *sizes = matrix_scale_rows(matrix_transpose(t->chance), matrix_row_sums(weighted));
    const matrix *added = matrix_times(step * t->problem->settings.discount.value,
                                       matrix_multiply(matrix_transpose(t->group_of), sizes));
    return (q_lyapunov){norm->form, matrix_add(norm->multipliers, added)};
}

search_outcome find_error_curve(job *job, const problem *p, const matrix *centre, double operations,
                                q_curve *curve, value *evidence) {
    const q_samples *t = q_samples_new(centre->algebra, p, centre);
    const q_samples *independent = q_samples_independent(t);
    const q_samples *homogeneous =
        q_samples_independent(q_samples_new(centre->algebra, p, nullptr));
    double step = problem_constant_step(p), least = INFINITY;
    norm_goal tuned = {.operations = NORM_EFFORT * operations,
                       .enough = INFINITY,
                       .initial = leading_block(
                           matrix_multiply(t->initial, matrix_transpose(t->initial)), t->size),
                       .noise = noise_at_centre(independent),
                       .duration = step * (double)p->settings.steps};
    size_t tunings = stretch_count(t);
    for (size_t i = 0; i < tunings + (isfinite(least) ? 0 : trial_count(t)); i++) {
        job_mark_t mark = job_mark(job);
        tuned.step = stretched_step(t, i % tunings);
        norm_goal goal = i < tunings ? tuned : trial_goal(t, i - tunings, operations);
        q_lyapunov norm = find_norm(homogeneous, &goal);
        candidate run = {.bound = INFINITY}, ode = run;
        if (norm.form) {
            run = best_constants(t, &norm, step);
            norm = for_ode(homogeneous, &norm, goal.step);
            ode = best_constants(independent, &norm, 0);
        }
        if (run.constants.rate && ode.constants.rate && run.bound + ode.bound < least) {
            least = run.bound + ode.bound;
            *curve = run.curve;
            curve->offset = ode.bound;
            put_kind(evidence);
            put_matrix(evidence, "centre", centre);
            put_candidate(put_object(evidence, "run"), &run);
            put_candidate(put_object(evidence, "ode"), &ode);
        }
        job_release(job, mark);
        if (isfinite(least) &&
            q_drift_operations(t->outcomes, t->phases, t->groups, t->width) > operations)
            break;
    }
    return isfinite(least) ? FOUND : NOT_FOUND;
}
