/* Evidence about the second moments of sampled Q-learning; docs/error-bounds.md has the argument.
 */
#include "proof/error_bound.h"

#include "algebra/scalar.h"

static matrix *positive_matrix(const proof *p, const value *object, const char *key, algebra balls,
                               size_t rows, size_t columns) {
    matrix *m = evidence_matrix(p, object, key, balls, rows, columns);
    for (size_t k = 0; k < rows * columns; k++)
        require(p, arb_is_positive(matrix_entry(m, k)), "`%s` must be positive", key);
    return m;
}

static q_lyapunov read_function(const proof *p, const value *object, const q_samples *t) {
    algebra balls = t->algebra;
    q_lyapunov v = {evidence_matrix(p, object, "form", balls, t->width, t->width),
                    positive_matrix(p, object, "multipliers", balls, t->groups, 1)};
    if (t->phases == 1)
        return v;
    v.shifts = evidence_matrix(p, object, "shifts", balls, t->phases, t->width * t->width);
    v.levers = evidence_matrix(p, object, "levers", balls, t->phases, t->groups * t->width);
    v.lever_multipliers =
        positive_matrix(p, object, "lever_multipliers", balls, t->phases, t->groups);
    v.balance = positive_matrix(p, object, "balance", balls, 1, 1);
    return v;
}

/* Fills in the source and the slack. */
static q_drift check_drift(const proof *p, const value *object, const q_samples *t,
                           q_constants *constants) {
    q_lyapunov v = read_function(p, object, t);
    q_drift drift = q_drift_of(t, &v, constants->step);
    constants->slack = q_drift_slack(t, &drift, constants->scale);
    require(p, constants->slack, "the Lyapunov function is not large enough in every direction");
    constants->source = q_drift_source(t, &drift, constants->rate);
    require(p, constants->source, "the Lyapunov function does not fall fast enough on average");
    return drift;
}

static void require_q_learning(const proof *p) {
    require(p, q_samples_describe(p->problem),
            "the evidence is about Q-learning at a constant step");
}

static void require_span(const proof *p) {
    require_q_learning(p);
    require(p, !q_samples_leave_span(p->job, p->problem),
            "a transient state moves the weights outside the span of the visited features");
}

verdict by_drift_inequality(const proof *p) {
    require_span(p);
    algebra balls = evidence_balls(p);
    const matrix *zero = matrix_zeros(balls, 1, 1);
    q_constants constants = {problem_parameter(balls, p->problem, OPTION_STEP_SIZE), zero, zero};
    check_drift(p, p->evidence, q_samples_new(balls, p->problem, nullptr), &constants);
    return STABLE;
}

static q_constants read_constants(const proof *p, const value *object, const matrix *step) {
    return (q_constants){step, positive_matrix(p, object, "rate", step->algebra, 1, 1),
                         positive_matrix(p, object, "scale", step->algebra, 1, 1)};
}

static q_curve curve_by_drift(const proof *p) {
    require_span(p);
    algebra balls = evidence_balls(p);
    size_t size = q_moving_span(balls, p->problem).rank;
    const q_samples *t =
        q_samples_new(balls, p->problem, evidence_matrix(p, p->evidence, "centre", balls, size, 1));
    const value *run = member_of(p, p->evidence, "run"), *ode = member_of(p, p->evidence, "ode");
    q_constants of_run =
        read_constants(p, run, problem_parameter(balls, p->problem, OPTION_STEP_SIZE));
    q_constants of_ode = read_constants(p, ode, matrix_zeros(balls, 1, 1));
    check_drift(p, ode, q_samples_independent(t), &of_ode);
    q_drift drift = check_drift(p, run, t, &of_run);
    q_curve curve = q_curve_of_drift(t, &drift, &of_run);
    curve.offset = q_curve_offset(p->job, &of_ode);
    return curve;
}

static q_curve curve_by_convex_update(const proof *p) {
    require_q_learning(p);
    by_convex_update(p);
    return q_curve_of_interval(p->job, p->problem);
}

q_curve proof_of_error_curve(const proof *p) {
    const char *kinds[] = {"drift-inequality", "convex-update"};
    return word_of(p, p->evidence, "kind", kinds, sizeof kinds / sizeof *kinds) == 0
               ? curve_by_drift(p)
               : curve_by_convex_update(p);
}

void check_error_bound(const proof *p) {
    settings_require(p->job, p->settings, OPTION_STEPS);
    number claimed = read_number(proof_place(p, "rms_error"), member_of(p, p->claim, "rms_error"));
    q_curve curve = proof_of_error_curve(p);
    double shown = q_curve_at(p->job, &curve, p->settings->steps);
    require(p, isfinite(shown) && number_compare(claimed, (number){shown, nullptr}) >= 0,
            "the evidence bounds the error only by %.17g", shown);
}
