#include "prover/linear.h"

#include "analysis/over_eta.h"
#include "linear/exact_region.h"
#include "linear/lyapunov.h"
#include "proof/characteristic.h"
#include "prover/boundary.h"

#include <math.h>
#include <string.h>

/* Up to this size the polynomial is quicker than a form, and its certificate shorter. */
enum { SMALL = 30, FORM_PRECISION = 128, PRECISION_ROUNDS = 3 };

static const double QUICK_SECONDS = 0.6;

typedef struct trial {
    const problem *problem;
    const dynamics *mean;
    const char *theorem;
    bool is_exact;
    slong precision;
    verdict verdict; /* for a point */
    region region;   /* for a region, */
    const proof *subject;
    const finding *of_run; /* with what is proved of the sampled run */
} trial;

static const char *theorem_for(const problem *p) {
    if (strcmp(p->rule->name, "td") == 0 && problem_is_discounted_table(p) && !p->settings.over)
        return "discounted-table";
    if (question_asked(p) != ODE_QUESTION || !is_differential_table(p))
        return nullptr;
    if (problem_has_local_weights(p) && problem_is_rational(p))
        return "unit-weights";
    return is_balanced(p) ? "stationary-weights" : nullptr;
}

static size_t rough_size(const problem *p) {
    size_t weights = p->features.tabular ? p->chain->state_count : p->features.count;
    return p->rule->has_second_weights ? 2 * weights : weights;
}

static size_t zero_modes(const dynamics *mean) {
    return mean->recurrent ? mean->recurrent->count : 0;
}

static slong precision_for(const problem *p, int round) {
    return (slong)(384 + 2 * rough_size(p)) << (2 * round);
}

/* Refuses at once what would only be refused after the dynamics were built. */
static void require_affordable(job *job, const problem *p, double seconds) {
    job_require_budget(job, seconds + 2e-6 * (double)p->model->probability.count,
                       "a proof at this size");
}

static void put_polynomial_evidence(job *job, const trial *t, const char *kind, double polynomials,
                                    value *evidence) {
    require_affordable(job, t->problem,
                       polynomials * 1e-9 * pow((double)rough_size(t->problem), 4));
    put_text(evidence, "kind", "%s", kind);
    put_text(evidence, "arithmetic", t->is_exact ? "exact" : "balls");
    put_number(evidence, "precision", (double)t->precision);
}

static void propose_theorem(job *, void *data, value *claim, value *evidence) {
    const trial *t = data;
    put_verdicts(t->problem, t->verdict, UNDECIDED, true, claim);
    put_text(evidence, "kind", "%s", t->theorem);
}

static void propose_polynomial(job *job, void *data, value *claim, value *evidence) {
    const trial *t = data;
    put_verdicts(t->problem, t->verdict, UNDECIDED, true, claim);
    put_polynomial_evidence(job, t, "characteristic-polynomial", 1, evidence);
}

void put_form(growth_form f, verdict v, value *evidence) {
    size_t n = f.form->rows;
    put_text(evidence, "kind", "lyapunov-form");
    put_number(evidence, "precision", FORM_PRECISION);
    if (v == STABLE) {
        put_array(evidence, "factor", n ? form_factor(f.form)->entries : nullptr, n * n);
        return;
    }
    put_array(evidence, "form", f.form->entries, n * n);
    put_array(evidence, "direction", most_negative_direction(f.form)->entries, n);
    if (f.growth > 0)
        put_number(evidence, "growth", f.growth);
}

static void propose_form(job *job, void *data, value *claim, value *evidence) {
    const trial *t = data;
    const matrix *a = dynamics_matrix(t->mean, t->problem->settings.eta);
    require_affordable(job, t->problem, 2.5e-8 * pow((double)a->rows, 3));
    put_verdicts(t->problem, t->verdict, UNDECIDED, true, claim);
    put_form((growth_form){lyapunov_form(a, problem_constant_step(t->problem)), 0}, t->verdict,
             evidence);
}

/* Within rounding of the boundary any verdict may hold, and the checker says which does. */
static void try_polynomial(prover *pr, trial *t, verdict seeming, int round) {
    t->precision = precision_for(t->problem, round);
    for (int exact = problem_is_rational(t->problem); exact >= 0 && !pr->has_passed; exact--) {
        t->is_exact = exact;
        for (verdict v = STABLE; v < UNDECIDED && !pr->has_passed; v++) {
            t->verdict = (seeming + v) % UNDECIDED;
            if (!prover_attempt(pr, propose_polynomial, t) && pr->was_too_large)
                break;
        }
    }
}

verdict prove_linear_point(prover *pr, const dynamics *mean, verdict seeming) {
    const problem *p = pr->proof.problem;
    trial t = {p, mean, theorem_for(p), .verdict = zero_modes(mean) > 1 ? MARGINAL : STABLE};
    if (t.theorem)
        prover_attempt(pr, propose_theorem, &t);
    if (!pr->has_passed && (mean->size > SMALL || p->chain->state_count > SMALL) &&
        zero_modes(mean) < 2 && seeming <= UNSTABLE) {
        t.verdict = seeming;
        prover_attempt(pr, propose_form, &t);
    }
    for (int round = 0; round < PRECISION_ROUNDS && !pr->has_passed; round++)
        try_polynomial(pr, &t, seeming, round);
    return pr->has_passed ? t.verdict : UNDECIDED;
}

static void propose_whole_range(job *job, void *data, value *claim, value *evidence) {
    trial *t = data;
    const problem *p = t->problem;
    verdict everywhere =
        chain_target_classes(job, p->chain, p->settings.n_step).count > 1 ? MARGINAL : STABLE;
    t->region =
        (region){job_copy(job, &(interval){0, INFINITY, everywhere}, 1, sizeof(interval)), 1};
    put_region_claim(job, p, &t->region, t->of_run, claim, evidence);
    put_text(evidence, "kind", "%s", t->theorem);
}

static void propose_crossings(job *job, void *data, value *claim, value *evidence) {
    trial *t = data;
    const settings *s = &t->problem->settings;
    put_polynomial_evidence(job, t, "crossing-polynomial", 6, evidence);
    const dynamics *mean =
        problem_dynamics((algebra){job, t->is_exact ? RATIONALS : BALLS, t->precision}, t->problem);
    exact_pencil pencil = exact_pencil_of(
        mean->base, mean->left, mean->right, zero_modes(mean),
        schedule_is_constant(&s->step_size) ? &s->step_size.scale : nullptr, t->precision);
    t->region = exact_region_of(&pencil, s->exact, evidence);
    put_region_claim(job, t->problem, &t->region, t->of_run, claim, evidence);
}

static void propose_boundary(job *job, void *data, value *claim, value *evidence) {
    trial *t = data;
    put_polynomial_evidence(job, t, "boundary-polynomial", 2, evidence);
    /* The checker repeats this work. */
    double budget = job_budget(job);
    job_set_budget(job, budget / 2);
    t->region = region_by_boundary(t->subject, evidence);
    job_set_budget(job, budget / 2 + job_budget(job));
    put_region_claim(job, t->problem, &t->region, t->of_run, claim, evidence);
}

/* Interpolation and Descartes' test each lose a few bits for each degree of the polynomial. */
static slong boundary_precision(const problem *p, const dynamics *mean) {
    size_t degree = 0;
    for (size_t k = 1; k <= mean->size && problem_varied(p) != OPTION_STEP_SIZE; k++)
        degree += varying_degree(p, mean, question_asked(p) == ODE_QUESTION ? k : mean->size);
    return (slong)(384 + 16 * mean->size + 6 * degree);
}

static void try_crossings(prover *pr, trial *t, bool is_exact, double most_seconds) {
    bool has_rank_one = t->mean->left && problem_varied(t->problem) == OPTION_ETA;
    double withheld = fmax(0, pr->budget - most_seconds);
    pr->budget -= withheld;
    t->is_exact = is_exact;
    for (int round = 0; round < PRECISION_ROUNDS && !pr->has_passed; round++) {
        t->precision = has_rank_one ? precision_for(t->problem, round)
                                    : boundary_precision(t->problem, t->mean) << round;
        if (!prover_attempt(pr, has_rank_one ? propose_crossings : propose_boundary, t) &&
            pr->was_too_large)
            break;
    }
    pr->budget += withheld;
}

/* Rationals see what is degenerate, and balls are far cheaper on long numbers. */
bool prove_linear_region(prover *pr, const dynamics *mean, const finding *of_run, region *found) {
    const problem *p = pr->proof.problem;
    trial t = {p, mean, theorem_for(p), .subject = &pr->proof, .of_run = of_run};
    if (t.theorem)
        prover_attempt(pr, propose_whole_range, &t);
    bool is_rational = problem_is_rational(p), must_be_exact = is_rational && p->settings.exact;
    bool is_exact_first = must_be_exact || (mean->left && problem_varied(p) == OPTION_ETA);
    if (is_rational)
        try_crossings(pr, &t, true, is_exact_first ? INFINITY : QUICK_SECONDS);
    if (!must_be_exact)
        try_crossings(pr, &t, false, INFINITY);
    if (is_rational && !is_exact_first && !pr->was_too_large)
        try_crossings(pr, &t, true, INFINITY);
    *found = t.region;
    return pr->has_passed;
}
