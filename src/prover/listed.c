/* Tighter bounds for a problem whose modes can be listed: common forms, and the JSR's own search.
 */
#include "prover/listed.h"

#include "jsr/engine.h"
#include "jsr/quadratic/search.h"
#include "jsr/reduce.h"
#include "proof/switching_listed.h"

#include <string.h>

enum { MOST_POWER = 3 };
/* In estimated seconds, unless the user has asked for a tolerance or set a time limit. */
static const double FORM_WORK = 1, ENGINE_WORK = 1;
static const double SHORT_ENGINE_WORK = 0.05; /* enough to find most products that grow */
static const double LEAST_MARGIN = 1e-6;      /* of a form's growth, as a part of the lower bound */

static void put_arithmetic(const ball_family *f, value *part) {
    put_text(part, "arithmetic", problem_is_rational(f->problem) ? "exact" : "balls");
}

static void put_basis(job *job, const ball_set *set, value *part) {
    const fmpq_mat_struct *basis = set->exact ? triangular_basis(job, set) : nullptr;
    value *rows = basis ? put_list(part, "basis") : nullptr;
    for (slong i = 0; basis && i < basis->r; i++) {
        value *row = put_list(rows, nullptr);
        for (slong j = 0; j < basis->c; j++)
            put_exact(row, nullptr, number_from_rational(job, fmpq_mat_entry(basis, i, j)));
    }
}

static matrix_set *midpoints_of(job *job, const ball_set *balls) {
    size_t each = balls->size * balls->size;
    double *entries = NEW(job, double, balls->count *each);
    for (size_t at = 0; at < balls->count * each; at++)
        entries[at] =
            arf_get_d(arb_midref(balls->matrices[at / each]->entries + at % each), ARF_RND_NEAR);
    if (!isfinite(largest_magnitude(entries, balls->count * each)))
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "a mode overflows double precision");
    return job_copy(job, &(matrix_set){balls->size, balls->count, entries}, 1, sizeof(matrix_set));
}

/* The growth of a form of this power that shows this rate. */
static double growth_for(double rate, double step, size_t power) {
    double degree = 2 * (double)power;
    return step > 0 ? expm1(degree * log1p(fmax(-1, step * rate))) / step : degree * rate;
}

static const common_form *run_search(job *job, form_search *search, double target, double *work) {
    while (search_is_open(search, target) && job_time_left(job) > 0 &&
           search_round_seconds(job, search) <= *work) {
        *work -= search_round_seconds(job, search);
        search_round(job, search, target);
    }
    job_poll(job);
    return search_best(search);
}

/* The form of the lowest power that reaches the rate, or else of the highest that was tried. */
static const common_form *form_for_block(job *job, const ball_set *block, form_request *r) {
    const matrix_set *set = midpoints_of(job, block);
    generators family = listed_generators(set, r->step);
    const common_form *quadratic = run_search(job, quadratic_search(job, family, nullptr),
                                              growth_for(r->rate, r->step, 1), &r->work);
    const common_form *form = quadratic;
    for (size_t power = 2; power <= r->most_power && set->size > 1; power++) {
        if (form->growth <= growth_for(r->rate, r->step, form->power) || !isfinite(form->growth) ||
            job_time_left(job) == 0 ||
            !(sum_of_squares_seconds(job, set->size, set->count, power) < r->work))
            break;
        form = run_search(job, sum_of_squares_search(job, family, quadratic, power),
                          growth_for(r->rate, r->step, power), &r->work);
    }
    return form;
}

void propose_common_forms(job *job, const void *request, value *part) {
    form_request r = *(const form_request *)request;
    proof p = {job, "the proposed proof"};
    put_text(part, "kind", "common-forms");
    put_arithmetic(r.families, part);
    ball_set set = listed_generator_set(&p, r.families, r.family_count, part), *blocks = nullptr;
    put_basis(job, &set, part);
    size_t count = diagonal_blocks(&p, set, part, &blocks);
    value *forms = put_list(part, "forms");
    for (size_t b = 0; b < count; b++) {
        const common_form *form = form_for_block(job, blocks + b, &r);
        if (!(form->growth < growth_for(r.useless, r.step, form->power)))
            job_fail(job, RLSTAB_NUMERICAL_FAILURE, "no common form gives a better bound");
        value *evidence = put_object(forms, nullptr);
        put_number(evidence, "growth", form->growth);
        put_common_form(evidence, form);
    }
}

form_request forms_for_stability(const ball_family *families, size_t count, double step,
                                 double lower) {
    return (form_request){families, count, step, LEAST_MARGIN * lower, 0, MOST_POWER, FORM_WORK};
}

typedef struct engine_outcome {
    uint32_t *policies; /* of its best product, with room for the longest */
    size_t length;
    bool was_cancelled;
} engine_outcome;

typedef struct tightening {
    switching_prover *prover;
    const family *family;
    double step;
    double tolerance; /* 0 where only the verdict is wanted */
    bool is_patient;
    policy_list policies;
    double engine_work;
    engine_outcome *outcome;
} tightening;

enum { LONGEST_PROPOSED = 200 };

static void propose_listed_modes(job *job, const void *data, value *part) {
    const tightening *t = data;
    put_text(part, "kind", "listed-modes");
    put_arithmetic(&t->prover->family, part);
    ball_set modes = listed_modes(&(proof){job, "the proposed proof"}, &t->prover->family, part);
    jsr_goal goal = {{1e-12, nullptr}, 1, 1, t->engine_work};
    if (t->tolerance > 0)
        goal = (jsr_goal){{t->tolerance / 2, nullptr}, .work = t->engine_work};
    jsr_answer answer = jsr_solve(job, &modes, goal);
    t->outcome->was_cancelled = answer.ending == JSR_CANCELLED;
    put_copy(part, "product", answer.product);
    put_copy(part, "jsr", answer.evidence);
    size_t length = rlstab_count(answer.product), groups = t->family->groups;
    t->outcome->length = length <= LONGEST_PROPOSED ? length : 0;
    for (size_t k = 0; k < t->outcome->length; k++)
        memcpy(t->outcome->policies + k * groups,
               t->policies.rows + (size_t)rlstab_number(rlstab_item(answer.product, k)) * groups,
               groups * sizeof(uint32_t));
}

double rate_within(double tolerance, double step, double lower) {
    return lower + tolerance * (step > 0 ? 1 / step + lower : fabs(lower));
}

static double sufficient_rate(const tightening *t) {
    return rate_within(t->tolerance, t->step, t->prover->facts.lower);
}

static bool is_open(const tightening *t) {
    const switching_facts *facts = &t->prover->facts;
    bool may_be_stable = facts->verdict == UNDECIDED && facts->lower < 0;
    return job_time_left(t->prover->prover->proof.job) > 0 && isfinite(facts->lower) &&
           (may_be_stable || (t->tolerance > 0 && facts->upper > sufficient_rate(t)));
}

static void try_forms(const tightening *t, size_t most_power) {
    if (!is_open(t))
        return;
    const switching_facts *facts = &t->prover->facts;
    form_request r = forms_for_stability(&t->prover->family, 1, t->step, facts->lower);
    r.most_power = most_power;
    r.useless = facts->upper;
    if (t->tolerance > 0) {
        double enough = (facts->lower + 9 * sufficient_rate(t)) / 10;
        r.rate = facts->lower < 0 ? fmin(r.rate, enough) : enough;
    }
    if (t->is_patient)
        r.work = INFINITY;
    switching_attempt(t->prover, UPPER_PART, propose_common_forms, &r);
}

static void try_engine(tightening *t, double work) {
    if (t->step == 0 || !is_open(t))
        return;
    t->engine_work = work;
    t->outcome->length = 0;
    switching_attempt(t->prover, UPPER_PART, propose_listed_modes, t);
    if (t->outcome->was_cancelled)
        job_fail(t->prover->prover->proof.job, RLSTAB_CANCELLED, "interrupted");
    if (t->outcome->length)
        prove_product(t->prover, t->family, t->step, t->outcome->policies, t->outcome->length);
}

void tighten_by_listing(switching_prover *sp, const family *f, double step) {
    job *job = sp->prover->proof.job;
    const settings *s = sp->prover->proof.settings;
    bool is_tight = settings_given(s, OPTION_TOLERANCE);
    tightening t = {sp, f, step, is_tight ? s->tolerance.value : 0,
                    is_tight || settings_given(s, OPTION_TIME_LIMIT)};
    if (!sp->family.mean || !is_open(&t))
        return;
    t.policies = list_policies(&sp->family);
    if (!t.policies.count)
        return;
    t.outcome = &(engine_outcome){NEW(job, uint32_t, LONGEST_PROPOSED * f->groups)};
    if (t.is_patient)
        sp->prover->budget = LONGEST_PROOF_SECONDS;
    try_forms(&t, 1);
    try_engine(&t, SHORT_ENGINE_WORK);
    if (!is_tight || step == 0)
        try_forms(&t, MOST_POWER);
    try_engine(&t, t.is_patient ? 0 : ENGINE_WORK);
}
