/* Joining the results of ensembles that were split by seeds. */
#include "rlstab.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static int make_context(void **context) { return !(*context = rlstab_context_new()); }

static int free_context(void **context) {
    rlstab_context_free(*context);
    return 0;
}

static char *json_of(rlstab_context *context, rlstab_value *result) {
    char *text = nullptr;
    assert_int_equal(rlstab_render(context, result, RLSTAB_AS_JSON, &text), RLSTAB_OK);
    rlstab_result_free(result);
    return text;
}

/* On Baird's star, the runs at a step of 3 overflow. */
static char *part(rlstab_context *context, const char *source, const char *option,
                  const char *steps, const char *first_seed, const char *seeds) {
    const char *options[] = {"algorithm",   "td",         "steps",    "3000",  "measure",
                             "value-error", "first-seed", first_seed, "seeds", seeds,
                             option,        steps,        nullptr};
    rlstab_model *model = nullptr;
    rlstab_value *result = nullptr;
    assert_int_equal(rlstab_model_load(context, source, &model), RLSTAB_OK);
    assert_int_equal(rlstab_simulate(context, model, options, &result), RLSTAB_OK);
    rlstab_model_free(model);
    return json_of(context, result);
}

static void parts_merge_into_the_whole(void **context) {
    const char *const steps[][2] = {
        {"sweep", "step-size=0.01,1/n,3"}, {"step-size", "0.01"}, {"step-size", "3"}};
    const char *const seeds[][2] = {{"8", "12"}, {"3", "4"}, {"7", "1"}, {"3", "17"}};
    for (size_t k = 0; k < 3; k++) {
        char *texts[4];
        for (size_t i = 0; i < 4; i++)
            texts[i] = part(*context, "example:baird-td", steps[k][0], steps[k][1], seeds[i][0],
                            seeds[i][1]);
        rlstab_value *result = nullptr;
        assert_int_equal(rlstab_merge(*context, (const char **)texts, 3, nullptr, &result),
                         RLSTAB_OK);
        char *merged = json_of(*context, result);
        assert_string_equal(merged, texts[3]);
        free(merged);
        for (size_t i = 0; i < 4; i++)
            free(texts[i]);
    }
}

static void parts_that_do_not_fit_are_refused(void **context) {
    char *first = part(*context, "example:baird-td", "step-size", "0.01", "1", "2");
    struct {
        char *text;
        const char *cause;
    } others[] = {{part(*context, "example:baird-td", "step-size", "0.01", "2", "2"), "follow"},
                  {part(*context, "example:baird-td", "step-size", "0.01", "4", "2"), "follow"},
                  {part(*context, "example:baird-td", "step-size", "0.1", "3", "2"), "parameters"},
                  {part(*context, "example:baird-td-8", "step-size", "0.01", "3", "2"), "models"},
                  {strdup("{\"runs\": [1]}"), "not a result"},
                  {strdup("{"), "part 1"}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        rlstab_value *result = nullptr;
        const char *texts[] = {first, others[i].text};
        assert_int_equal(rlstab_merge(*context, texts, 2, nullptr, &result), RLSTAB_BAD_INPUT);
        assert_non_null(strstr(rlstab_message(*context), others[i].cause));
        free(others[i].text);
    }
    free(first);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_merge_into_the_whole),
                                       cmocka_unit_test(parts_that_do_not_fit_are_refused)};
    return cmocka_run_group_tests(tests, make_context, free_context);
}
