/* The public header, used as a program would. */
#include "rlstab.h"
#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int make_context(void **context) { return !(*context = rlstab_context_new()); }

static int free_context(void **context) {
    rlstab_context_free(*context);
    return 0;
}

static rlstab_value *answer(rlstab_context *context, const rlstab_array *arrays, size_t count,
                            const char *const *options) {
    rlstab_model *model = nullptr;
    rlstab_value *result = nullptr;
    assert_int_equal(rlstab_model_from_arrays(context, arrays, count, nullptr, &model), RLSTAB_OK);
    assert_int_equal(rlstab_check(context, model, options, &result), RLSTAB_OK);
    rlstab_model_free(model);
    return result;
}

/* pymdptoolbox's forest, whose values at discount 0.9 are published. */
static void dense_arrays_give_the_forests_values(void **context) {
    const double p[] = {.1, .9, 0, .1, 0, .9, .1, 0, .9, 1, 0, 0, 1, 0, 0, 1, 0, 0};
    const rlstab_array arrays[] = {{"P", p, 3, {2, 3, 3}},
                                   {"R", (double[]){0, 0, 0, 1, 4, 2}, 2, {3, 2}},
                                   {"discount", (double[]){0.9}, 0, {0}}};
    rlstab_value *result =
        answer(*context, arrays, 3, (const char *[]){"algorithm", "q-learning", nullptr});
    assert_string_equal(rlstab_text(rlstab_get(result, "verdict")), "stable");
    const double *values = rlstab_numbers(rlstab_get(result, "fixed_point"));
    assert_close(values[0], 26.244, 1e-11);
    assert_close(values[2], 29.484, 1e-11);
    assert_close(values[4], 33.484, 1e-11);

    char *text = nullptr;
    assert_int_equal(rlstab_render(*context, result, RLSTAB_AS_TEXT, &text), RLSTAB_OK);
    assert_memory_equal(text, "stable", 6);
    free(text);
    assert_true(isnan(rlstab_number(rlstab_get(rlstab_get(result, "absent"), "lower"))));
    rlstab_result_free(result);
}

static void a_failure_names_its_cause_and_leaves_nothing(void **context) {
    const rlstab_array arrays[] = {
        {"states", (double[]){2}, 0, {0}},
        {"transitions", (double[]){0, 0, 1, 1, 1, 0, 0, NAN}, 2, {2, 4}}};
    rlstab_model *model = (rlstab_model *)context;
    assert_int_equal(rlstab_model_from_arrays(*context, arrays, 2, nullptr, &model),
                     RLSTAB_BAD_INPUT);
    assert_null(model);
    assert_non_null(strstr(rlstab_message(*context), "transitions[1][3]: NaN"));
    assert_int_equal(rlstab_model_parse(*context, "{\"states\": [", &model), RLSTAB_BAD_INPUT);
    assert_int_equal(rlstab_model_load(*context, "no/such/file", &model), RLSTAB_FILE_ERROR);
    rlstab_value *result = nullptr;
    assert_int_equal(rlstab_check(*context, nullptr, nullptr, &result), RLSTAB_BAD_INPUT);
}

/* A ring that pays 1 a step: every state that the run has left holds the first step's update. */
static void a_million_sparse_states_simulate(void **context) {
    enum { STATES = 1000000 };
    double *rows = calloc(STATES, 5 * sizeof *rows);
    assert_non_null(rows);
    for (size_t s = 0; s < STATES; s++)
        memcpy(rows + 5 * s, (double[]){(double)s, 0, (double)((s + 1) % STATES), 1, 1},
               5 * sizeof *rows);
    const rlstab_array arrays[] = {{"states", (double[]){STATES}, 0, {0}},
                                   {"transitions", rows, 2, {STATES, 5}}};
    rlstab_model *model = nullptr;
    assert_int_equal(rlstab_model_from_arrays(*context, arrays, 2, nullptr, &model), RLSTAB_OK);
    free(rows);

    const char *options[] = {"algorithm", "q-learning", "discount", "0.5",  "step-size",
                             "1/4",       "steps",      "1e4",      nullptr};
    rlstab_value *result = nullptr;
    assert_int_equal(rlstab_simulate(*context, model, options, &result), RLSTAB_OK);
    const rlstab_value *run = rlstab_item(rlstab_get(result, "runs"), 0);
    assert_close(rlstab_number(rlstab_get(run, "norm")), 25, 1e-9);
    rlstab_result_free(result);

    rlstab_cancel(*context);
    assert_int_equal(rlstab_simulate(*context, model, options, &result), RLSTAB_CANCELLED);
    assert_null(result);
    rlstab_model_free(model);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_arrays_give_the_forests_values),
        cmocka_unit_test(a_failure_names_its_cause_and_leaves_nothing),
        cmocka_unit_test(a_million_sparse_states_simulate)};
    return cmocka_run_group_tests(tests, make_context, free_context);
}
