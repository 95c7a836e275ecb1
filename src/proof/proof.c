/* From the claim's keys to what the evidence must show. */
#include "proof/error_bound.h"
#include "proof/jsr.h"
#include "proof/kinds.h"
#include "proof/pieces.h"

#include <math.h>
#include <string.h>

typedef struct evidence_kind {
    const char *name;
    verdict (*at_a_point)(const proof *p);
    bool holds_for_every_eta;
    void (*over_a_region)(const proof *p, const stretches *claimed);
    const char *further_keys; /* of a claim of `check`, which at_a_point tests itself: "a|b|" */
} evidence_kind;

static const evidence_kind KINDS[] = {
    {"none"},
    {"characteristic-polynomial", .at_a_point = by_characteristic_polynomial},
    {"lyapunov-form", .at_a_point = by_lyapunov_form},
    {"discounted-table", .at_a_point = by_discounted_table},
    {"stationary-weights", .at_a_point = by_stationary_weights, .holds_for_every_eta = true},
    {"unit-weights", .at_a_point = by_unit_weights, .holds_for_every_eta = true},
    {"switching", .at_a_point = by_switching, .further_keys = "jsr|one_minus_jsr|growth_bounds|"},
    {"equal-weights", .at_a_point = by_equal_weights},
    {"crossing-polynomial", .over_a_region = by_crossing_polynomial},
    {"boundary-polynomial", .over_a_region = by_boundary_polynomial},
    {"pieces", .over_a_region = by_pieces},
};

static verdict claimed_verdict(const proof *p, const char *key) {
    const char *names[] = {verdict_name(STABLE), verdict_name(UNSTABLE), verdict_name(MARGINAL),
                           verdict_name(UNDECIDED)};
    return (verdict)word_of(p, p->claim, key, names, sizeof names / sizeof *names);
}

static void require_question(const proof *p, question answered) {
    const char *names[] = {question_name(ODE_QUESTION), question_name(SAMPLED_QUESTION),
                           question_name(MEAN_QUESTION)};
    size_t claimed = word_of(p, p->claim, "question", names, sizeof names / sizeof *names);
    require(p, claimed == answered, "the claim's question is `%s`, but the options make it `%s`",
            names[claimed], names[answered]);
}

static void require_proved(const proof *p, bool is_proved) {
    const value *claimed = member_of(p, p->claim, "proved");
    require(p, rlstab_kind_of(claimed) == RLSTAB_BOOLEAN && rlstab_boolean(claimed) == is_proved,
            "the claim's `proved` must be %s", is_proved ? "true" : "false");
}

/* The options are exact, and the parameters their doubles, for a reader. */
static void check_parameters(const proof *p) {
    value *described = value_new(p->job);
    if (p->problem)
        problem_describe(p->job, p->problem, described);
    else
        put_parameters(p->job, put_object(described, "parameters"), p->settings);
    const value *claimed = member_of(p, p->claim, "parameters");
    if (rlstab_kind_of(claimed) != RLSTAB_OBJECT)
        place_fail(proof_place(p, "parameters"), claimed, "must be an object");
    for (size_t i = 0; i < rlstab_count(claimed); i++) {
        const value *parameter = rlstab_item(claimed, i);
        const char *key = rlstab_key(parameter);
        const value *given = rlstab_get(rlstab_get(described, "parameters"), key);
        require(p, given && value_equal(parameter, given),
                "the claim's parameter `%.60s` is not what the options and the model give", key);
    }
}

static void check_mean(const proof *p, const evidence_kind *kind, verdict claimed) {
    require(p, !kind->at_a_point || !problem_follows_weights(p->problem),
            "the evidence assumes a fixed behaviour, and the options' follows the weights");
    verdict shown = kind->at_a_point ? kind->at_a_point(p) : UNDECIDED;
    require(p, shown != UNDECIDED || claimed == UNDECIDED,
            "the evidence does not decide the mean dynamics");
    require(p, shown == claimed || claimed == UNDECIDED, "the mean dynamics are %s, not %s",
            verdict_name(shown), verdict_name(claimed));
}

static void check_point(const proof *p, const evidence_kind *kind) {
    question asked = question_asked(p->problem);
    require_only_keys(p, p->claim,
                      job_format(p->job, "|parameters|question|proved|verdict|%s%s",
                                 asked == ODE_QUESTION ? "" : "mean_verdict|",
                                 kind->further_keys ? kind->further_keys : ""));
    verdict claimed = claimed_verdict(p, "verdict");
    verdict of_mean = asked == ODE_QUESTION                  ? claimed
                      : rlstab_get(p->claim, "mean_verdict") ? claimed_verdict(p, "mean_verdict")
                                                             : UNDECIDED;
    const value *on_run = asked == SAMPLED_QUESTION ? rlstab_get(p->evidence, "sampled") : nullptr;
    conclusion follows =
        conclude(asked, of_mean, on_run ? proof_of_sampled_run(p, on_run) : UNDECIDED);
    require_question(p, follows.question);
    require(p, claimed == follows.verdict,
            "the verdict `%s` does not follow: the evidence can give only `%s`",
            verdict_name(claimed), verdict_name(follows.verdict));
    require_proved(p, claimed != UNDECIDED);
    check_mean(p, kind, of_mean);
}

/* Leaves to the mean dynamics' evidence what the sampled run's does not prove. */
static stretches left_to_the_mean(const proof *p, const stretches *claimed, const value *on_run) {
    proof run = *p;
    run.evidence = on_run;
    stretches left = on_run ? left_by_pieces(&run, claimed, true) : *claimed;
    for (const stretch *s = left.items; s < left.items + left.count; s++)
        require(
            p,
            s->verdict == UNDECIDED || (s->verdict == UNSTABLE &&
                                        (s->is_of_mean || !on_run || run_follows_mean(p->problem))),
            "mean dynamics that are %s do not decide the sampled run", verdict_name(s->verdict));
    return left;
}

static void check_region(const proof *p, const evidence_kind *kind) {
    require_only_keys(p, p->claim,
                      "|parameters|question|proved|stable|unstable|marginal|undecided|threshold|");
    require(p, problem_varied(p->problem) != OPTION_COUNT, "the options vary no parameter");
    bool is_sampled = question_asked(p->problem) == SAMPLED_QUESTION;
    const value *on_run = is_sampled ? rlstab_get(p->evidence, "sampled") : nullptr;
    require_question(p, on_run ? SAMPLED_QUESTION : question_of_region(p->problem));
    stretches claimed = read_stretches(p);
    bool has_verdict = false;
    for (size_t i = 0; i < claimed.count; i++)
        has_verdict |= claimed.items[i].verdict != UNDECIDED;
    require_proved(p, has_verdict);
    if (is_sampled)
        claimed = left_to_the_mean(p, &claimed, on_run);
    if (kind->over_a_region) {
        kind->over_a_region(p, &claimed);
        return;
    }
    require(p,
            kind->holds_for_every_eta && claimed.count == 1 &&
                claimed.items[0].verdict == kind->at_a_point(p),
            "the evidence does not give the claimed verdict at every eta");
}

static void check_jsr(const proof *p) {
    require_only_keys(p, p->claim, "|parameters|proved|lower|upper|product|");
    require_proved(p, true);
    number lower = read_number(proof_place(p, "lower"), member_of(p, p->claim, "lower"));
    const value *top = member_of(p, p->claim, "upper");
    number upper = rlstab_kind_of(top) == RLSTAB_NULL ? (number){INFINITY, nullptr}
                                                      : read_number(proof_place(p, "upper"), top);
    ball_set set = ball_set_of_tensor(p->job, p->matrices);
    jsr_bounds shown = jsr_proved_bounds(p, &set, list_of(p, p->claim, "product"), p->evidence);
    require(p, number_compare(lower, (number){shown.lower, nullptr}) <= 0,
            "the evidence gives the product a rate of only %.17g", shown.lower);
    require(p, number_compare(upper, (number){shown.upper, nullptr}) >= 0,
            "the evidence gives an upper bound of only %.17g", shown.upper);
}

static void check_bound(const proof *p) {
    require_only_keys(p, p->claim, "|parameters|proved|rms_error|");
    require_proved(p, true);
    check_error_bound(p);
}

void proof_check(const proof *p) {
    if (rlstab_kind_of(p->claim) != RLSTAB_OBJECT)
        place_fail(proof_place(p, "claim"), p->claim, "must be an object");
    check_parameters(p);
    if (p->matrices) {
        check_jsr(p);
        return;
    }
    if (strcmp(p->settings->command, "bound") == 0) {
        check_bound(p);
        return;
    }
    const evidence_kind *kind = KIND_OF(p, p->evidence, KINDS);
    (strcmp(p->settings->command, "region") == 0 ? check_region : check_point)(p, kind);
}
