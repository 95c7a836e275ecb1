/* `bound`: how far sampled Q-learning can be from its fixed point after a number of steps. */
#include "analysis/material.h"
#include "bound/search.h"
#include "commands/command.h"
#include "proof/error_bound.h"
#include "prover/prover.h"
#include "simulate/simulation.h"
#include "switching/fixed_point.h"
#include "switching/of_dynamics.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Relative allowances: for floating point, and for another FLINT's balls in a claim. */
static const double ROUNDING = 1e-6, CLAIM_ROOM = 1e-12;

/* ---- Finding a bound ---- */

typedef struct error_bound {
    prover *prover;
    const value *evidence; /* nullptr if there is no bound */
    q_curve curve;
    bool is_interval;
    search_outcome outcome; /* of the search for a Lyapunov function */
} error_bound;

static void require_supported(job *job, const problem *p) {
    const settings *s = &p->settings;
    settings_require(job, s, OPTION_STEP_SIZE);
    settings_require(job, s, OPTION_STEPS);
    if (!q_samples_describe(problem_at(job, p, OPTION_STEP_SIZE, (number){1, nullptr})))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "bound is for --algorithm q-learning without --eta; for this rule, `check` gives "
                 "a verdict and `simulate` the weights after --steps");
    if (!schedule_is_constant(&s->step_size))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "bound needs a constant --step-size such as 0.01, not the schedule '%.60s'; "
                 "`check` and `simulate` take schedules",
                 s->step_size.text);
}

/* Puts `fixed_point`, and gives its coordinates or nullptr. */
static const matrix *find_centre(job *job, const problem *p, value *result) {
    algebra doubles = {job, DOUBLES, 0};
    const dynamics *mean = problem_dynamics(doubles, p);
    family f = family_of_dynamics(job, p, mean);
    const double *x = family_fixed_point(job, &f, finite_entries(job, matrix_dense(mean->drive)),
                                         finite_entries(job, matrix_dense(mean->choice_offset)));
    if (!x)
        return nullptr;
    matrix_apply(
        mean->basis, 1, x,
        put_array(result, "fixed_point", matrix_dense(mean->origin)->entries, p->features.count));
    return column_of(doubles, x, mean->size);
}

/* The fixed point is sought only where it is known to be unique. */
static bool mean_contracts(job *job, const problem *p) {
    problem independent = *p;
    independent.settings.iid = true;
    job_mark_t mark = job_mark(job);
    bool contracts =
        find_bounded_moments(job, &independent, MOST_OPERATIONS, value_new(job)) == FOUND;
    job_release(job, mark);
    return contracts;
}

/* An update that is off by a few roundings of the centre moves the fixed point by that much over
 * the shrink. Floating point cannot see this, since its own residual there may be zero. */
static void allow_for_rounding(q_curve *curve, const matrix *centre) {
    double relative = ROUNDING * ROUNDING + 16 * DBL_EPSILON / curve->shrink;
    curve->initial *= 1 + ROUNDING;
    curve->level *= 1 + ROUNDING;
    curve->offset = 2 * curve->offset + relative * matrix_norm(centre);
}

static error_bound find_bound(prover *pr) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    bool is_convex = p->rule->stays_bounded(p);
    double operations = is_convex ? QUICK_OPERATIONS : MOST_OPERATIONS;
    error_bound b = {pr, .outcome = search_obstacle(job, p, operations)};
    bool searches = b.outcome == NOT_FOUND && mean_contracts(job, p);
    const matrix *centre = searches || is_convex ? find_centre(job, p, pr->result) : nullptr;
    value *evidence = value_new(job);
    if (searches && centre)
        b.outcome = find_error_curve(job, p, centre, QUICK_OPERATIONS, &b.curve, evidence);
    if (b.outcome == FOUND) {
        b.evidence = evidence;
        allow_for_rounding(&b.curve, centre);
    }
    return b;
}

static double bound_at(job *job, const error_bound *b, uint64_t steps) {
    return b->evidence ? q_curve_at(job, &b->curve, steps) * (1 + CLAIM_ROOM) : INFINITY;
}

static error_bound interval_bound(prover *pr) {
    value *evidence = value_new(pr->proof.job);
    put_text(evidence, "kind", "convex-update");
    return (error_bound){pr, evidence, q_curve_of_interval(pr->proof.job, pr->proof.problem), true};
}

/* The checker's own curve replaces the one from floating point. */
static void prove(job *job, void *data) {
    error_bound *b = data;
    proof checked = b->prover->proof;
    checked.evidence = b->evidence;
    b->curve = proof_of_error_curve(&checked);
    double bound = bound_at(job, b, checked.settings->steps);
    if (!isfinite(bound))
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "the bound overflows double precision");
    value *claim = value_new(job);
    put_number(claim, "rms_error", bound);
    put_boolean(claim, "proved", true);
    put_copy(claim, "parameters", rlstab_get(b->prover->result, "parameters"));
    checked.claim = claim;
    b->prover->proof = checked;
}

/* Drops a bound that the checker has looked at and not passed. */
static void offer_for_proof(error_bound *b) {
    prover *pr = b->prover;
    if (b->evidence && !prover_try(pr, prove, b) && pr->proof.settings->proof != PROOF_OFF &&
        !pr->was_too_large)
        b->evidence = nullptr;
}

static error_bound best_bound(job *job, prover *pr) {
    const problem *p = pr->proof.problem;
    error_bound b = find_bound(pr);
    offer_for_proof(&b);
    if (!p->rule->stays_bounded(p))
        return b;
    error_bound interval = interval_bound(pr);
    if (bound_at(job, &b, p->settings.steps) <= bound_at(job, &interval, p->settings.steps))
        return b;
    offer_for_proof(&interval);
    return interval;
}

/* ---- Reporting ---- */

static const char *why_no_bound(const error_bound *b) {
    switch (b->outcome) {
    case LEAVES_SPAN:
        return "A run can pass through transient states whose features lie outside the span of the "
               "visited ones, so where it settles is random. --iid, a `start` among the visited "
               "states or regularisation avoids that.";
    case TOO_LARGE:
        return "The search for a Lyapunov function is past its size limit here. It is far smaller "
               "with --iid or with fewer features.";
    case FOUND:
        return "A Lyapunov function that passed in floating point did not pass the checker. Try a "
               "smaller step, or features that are better scaled.";
    default:
        return "No Lyapunov function was found that falls by more than the noise makes it grow, so "
               "no decay is promised. That does not show divergence. Try a smaller step or, if "
               "`check --mean` is not stable at any step, regularisation.";
    }
}

/* Three digits, rounded up. */
static double for_summary(double bound) {
    double unit = pow(10, floor(log10(bound)) - 2);
    return bound > 1e-300 ? (floor(bound / unit) + 1) * unit : bound;
}

static void put_bound(job *job, const error_bound *b, value *result) {
    uint64_t steps = b->prover->proof.settings->steps;
    double bound = bound_at(job, b, steps);
    put_text(result, "summary",
             "after %" PRIu64 " steps, the root mean square distance to the fixed point is at most "
             "%.3g",
             steps, for_summary(bound));
    put_number(result, "rms_error", bound);
    put_number(result, "geometric_term", q_curve_geometric_term(job, &b->curve, steps));
    put_number(result, "floor", q_curve_floor(job, &b->curve));
    put_number(result, "rate", q_curve_rate(job, &b->curve));
    put_text(
        result, "reason", "%s",
        b->is_interval
            ? "Each update averages the old value with a discounted target, so all values stay "
              "in one interval. This bound is that interval's size, and does not shrink with "
              "more steps; no Lyapunov function was found that does better."
            : "A Lyapunov function of the error falls on average at each step, down to a floor "
              "that the noise at the fixed point sets.");
}

/* Without a bound there is only the header. */
static void write_curve(job *job, const error_bound *b, output *file) {
    FILE *csv = output_stream(file);
    fputs("step,rms_error\n", csv);
    uint64_t last = b->prover->proof.settings->steps;
    for (uint64_t next = 0, step = UINT64_MAX; b->evidence && step != last;
         next = next_log_spaced_step(step)) {
        step = next < last ? next : last;
        double bound = bound_at(job, b, step);
        fprintf(csv, "%" PRIu64 ",%s\n", step,
                isfinite(bound) ? shortest_decimal(bound, (char[SHORTEST_SIZE]){0}) : "inf");
    }
    output_commit(job, file);
}

static void keep_curve(job *job, const error_bound *b, value *material) {
    uint64_t last = b->prover->proof.settings->steps, step = 0;
    size_t count = 1;
    for (uint64_t at = 0; at < last; at = next_log_spaced_step(at))
        count++;
    double *steps = put_array(material, "steps", nullptr, count);
    double *bounds = put_array(material, "bounds", nullptr, count);
    for (size_t i = 0; i < count; i++, step = next_log_spaced_step(step)) {
        steps[i] = (double)(step < last ? step : last);
        bounds[i] = bound_at(job, b, (uint64_t)steps[i]);
    }
}

void command_bound(job *job, const problem *p, value *result) {
    require_supported(job, p);
    output *file = p->settings.output ? output_open(job, p->settings.output) : nullptr;
    put_null(result, "rms_error");
    prover *pr = prover_new(job, p, result);
    error_bound b = best_bound(job, pr);
    if (isfinite(bound_at(job, &b, p->settings.steps))) {
        put_bound(job, &b, result);
    } else {
        put_text(result, "summary", "no bound: %s at step %s", p->rule->title,
                 p->settings.step_size.text);
        add_note(result, "%s", why_no_bound(&b));
    }
    if (job_time_left(job) == 0)
        add_note(result, "The time limit ended the search, so a longer one may do better.");
    prover_finish(pr);
    if (b.evidence && figure_is_wanted(&p->settings))
        keep_curve(job, &b, figure_material(&p->settings, result));
    if (file)
        write_curve(job, &b, file);
}
