#include "io/examples.h"
#include "proof/switching.h"
#include "prover/between.h"
#include "support.h"

#include <string.h>

typedef struct range {
    const char *example, *step; /* no step for the ODE */
    option_id parameter;
    double low, high;
    const char *kind; /* nullptr where rounding decides which search succeeds first */
} range;

typedef struct between {
    const problem *low, *high;
    value *evidence;
} between;

static between ends_of(job *job, range r) {
    const char *options[] = {"algorithm", "q-learning", r.step ? "step-size" : nullptr, r.step,
                             nullptr};
    settings s = settings_parse(job, "check", job_copy(job, options, 5, sizeof *options));
    const model *m = model_from_document(job, example_document(job, r.example), r.example);
    const problem *p = problem_new(job, m, &s);
    return (between){problem_at(job, p, r.parameter, (number){r.low, nullptr}),
                     problem_at(job, p, r.parameter, (number){r.high, nullptr}), value_new(job)};
}

static between proposed(job *job, range r) {
    between b = ends_of(job, r);
    assert_true(propose_stable_between(job, b.low, b.high, b.evidence));
    const char *kind = rlstab_text(rlstab_get(rlstab_get(b.evidence, "upper"), "kind"));
    if (r.kind)
        assert_string_equal(kind, r.kind);
    return b;
}

static void check(job *job, void *data) {
    const between *b = data;
    stable_between(&(proof){job, "the test"}, b->evidence, b->low, b->high);
}

static void assert_rejected(job *job, between b, const char *reason) {
    assert_int_equal(job_try(job, check, &b), PROOF_REJECTED);
    assert_non_null(strstr(job_message(job), reason));
}

static const range RANGES[] = {
    {"frozenlake-8x8", nullptr, OPTION_DISCOUNT, 0, 0.999, "positive-vector"},
    {"scalar-q", "0.5", OPTION_STEP_SIZE, 0, 0.99, "extreme-modes"},
    {"baird-q", nullptr, OPTION_DISCOUNT, 0, 0.5, "quadratic-norm"},
    {"baird-q", nullptr, OPTION_DISCOUNT, 0.86, 0.88, "common-forms"},
    {"frozenlake-8x8", "0.5", OPTION_REGULARIZATION, 0.001, 0.5, "positive-vector"},
    {"frozenlake-8x8", "0.5", OPTION_STEP_SIZE, 0, 3, "positive-vector"},
    {"baird-q", nullptr, OPTION_REGULARIZATION, 0.5, 1000, "quadratic-norm"},
    {"skewed-q", "0.5", OPTION_STEP_SIZE, 0, 0.5, "quadratic-norm"},
    {"baird-q", nullptr, OPTION_DISCOUNT, 0, 0.8},
};

JOB_TEST(stable_ranges_are_proved) {
    for (size_t k = 0; k < sizeof RANGES / sizeof *RANGES; k++)
        check(job, (between[]){proposed(job, RANGES[k])});
}

JOB_TEST(evidence_does_not_reach_an_unstable_end) {
    for (size_t k = 0; k < 4; k++) {
        between b = proposed(job, RANGES[k]);
        const problem *stable = b.low;
        b.high = problem_at(job, b.high, RANGES[k].parameter, (number){1, nullptr});
        assert_false(propose_stable_between(job, b.low, b.high, value_new(job)));
        assert_rejected(job, b, "");
        assert_rejected(job, (between){b.high, stable, b.evidence}, "");
    }
}

JOB_TEST(both_ends_must_share_their_norm_and_coordinates) {
    between b = proposed(job, RANGES[4]);
    const problem *plain = problem_at(job, b.low, OPTION_REGULARIZATION, (number){0, nullptr});
    assert_rejected(job, (between){plain, b.high, b.evidence}, "different coordinates");
    put_number(value_member(b.evidence, "at_high"), "vector", 1);
    assert_rejected(job, b, "leave the norm");
    put_text(value_member(b.evidence, "upper"), "kind", "listed-modes");
    assert_rejected(job, b, "one norm");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stable_ranges_are_proved),
        cmocka_unit_test(evidence_does_not_reach_an_unstable_end),
        cmocka_unit_test(both_ends_must_share_their_norm_and_coordinates),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
