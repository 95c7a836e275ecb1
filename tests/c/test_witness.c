/* One ray as evidence for a whole range of a parameter. */
#include "support.h"

#include "analysis/divergence.h"
#include "io/examples.h"
#include "proof/kinds.h"

static void check_witness(job *, void *data) {
    const proof *p = data;
    by_witness(p, p->evidence);
}

/* With the evidence that is proposed at the middle. */
static rlstab_status across(job *job, option_id id, double low, double high) {
    settings s = settings_parse(job, "check", (const char *[]){"algorithm", "q-learning", nullptr});
    const model *m = model_from_document(job, example_document(job, "baird-q"), "baird-q");
    const problem *p = problem_new(job, m, &s);
    value *evidence = value_new(job);
    assert_true(propose_witness(job, problem_at(job, p, id, (number){(low + high) / 2, nullptr}),
                                evidence));
    proof whole = {job, "the test", &s,
                   problem_across(job, p, id, (number){low, nullptr}, (number){high, nullptr}),
                   .evidence = evidence};
    return job_try(job, check_witness, &whole);
}

JOB_TEST(a_ray_holds_across_a_range) {
    assert_int_equal(across(job, OPTION_DISCOUNT, 0.9698, 0.9702), RLSTAB_OK);
    assert_int_equal(across(job, OPTION_REGULARIZATION, 0.01, 0.011), RLSTAB_OK);
    assert_int_equal(across(job, OPTION_STEP_SIZE, 1e-6, 0.1), RLSTAB_OK);
}

/* Regularisation lowers the ray's rate of 0.0749 by its own size. */
JOB_TEST(a_range_that_reaches_past_the_ray_is_rejected) {
    assert_int_equal(across(job, OPTION_REGULARIZATION, 0.0745, 0.0750), PROOF_REJECTED);
    assert_int_equal(across(job, OPTION_DISCOUNT, 0.94, 1), PROOF_REJECTED);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_holds_across_a_range),
        cmocka_unit_test(a_range_that_reaches_past_the_ray_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
