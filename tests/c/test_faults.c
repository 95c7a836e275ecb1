/* Calls that meet a failed allocation or a cancel on their way, and calls side by side. The linker
 * sends the library's allocations through the wrappers here. `make sanitize` finds any leak. */
#include "rlstab.h"
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FAULTS_PER_CALL = 40 };

typedef enum fault { ONE_FAILS, THE_REST_FAIL, CANCEL, FAULT_KINDS } fault;

static struct {
    fault kind;
    size_t at; /* the number of the allocation that meets it, from 1; 0 for none */
    atomic_size_t count;
    rlstab_context *context;
} plan;

static bool may_allocate() {
    size_t number = ++plan.count;
    if (!plan.at || number < plan.at || (number > plan.at && plan.kind != THE_REST_FAIL))
        return true;
    if (plan.kind == CANCEL)
        rlstab_cancel(plan.context);
    errno = ENOMEM;
    return plan.kind == CANCEL;
}

#define WRAP(name, parameters, ...)                                                                \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *wrapped_##name parameters __asm__("__wrap_" #name);                                      \
    void *wrapped_##name parameters { return may_allocate() ? real_##name(__VA_ARGS__) : nullptr; }
WRAP(malloc, (size_t size), size)
WRAP(calloc, (size_t count, size_t size), count, size)
WRAP(realloc, (void *old, size_t size), old, size)

typedef rlstab_status on_model(rlstab_context *, const rlstab_model *, const char *const *,
                               rlstab_value **);
typedef rlstab_status on_file(rlstab_context *, const char *, const char *const *, rlstab_value **);

typedef struct call {
    on_model *of_model;
    on_file *of_file;
    const char *source;
    const char *key; /* of the answer, which lack of memory may at worst leave "undecided" */
    const char *options[16];
} call;

#define DTD "algorithm", "differential-td"
#define Q "algorithm", "q-learning", "step-size"
#define TD "algorithm", "td", "step-size", "0.1"
/* The first two write what the next two read. */
static const call CALLS[] = {
    {rlstab_check, nullptr, "example:cycle-8", "verdict", {DTD, "certificate", "proof.json"}},
    {rlstab_check,
     nullptr,
     "example:skewed-q",
     "verdict",
     {Q, "0.5", "mean", "true", "modes", "modes.json", "lyapunov", "2"}},
    {nullptr, rlstab_verify, "proof.json", "valid"},
    {nullptr, rlstab_jsr, "modes.json", "proved", {"figure", "true"}},
    {rlstab_inspect, nullptr, "table.csv", "states", {"features", "features.csv"}},
    {rlstab_check, nullptr, "example:two-loops", "verdict", {DTD, "figure", "true"}},
    {rlstab_check, nullptr, "example:random-walk", "verdict", {TD}},
    {rlstab_check, nullptr, "example:baird-q", "verdict", {"algorithm", "q-learning"}},
    {rlstab_check, nullptr, "table.csv", "verdict", {"algorithm", "rvi-q"}},
    {rlstab_check, nullptr, "table.csv", "parameters", {"discount", "0.9"}},
    {rlstab_region, nullptr, "example:cycle-8", "threshold", {DTD, "over", "eta", "exact", "true"}},
    {rlstab_bound, nullptr, "example:scalar-q", "fixed_point", {Q, "0.1", "steps", "100"}},
    {rlstab_simulate,
     nullptr,
     "example:boyan",
     "runs",
     {TD, "steps", "100", "seeds", "2", "sweep", "lambda=0,0.5", "output", "runs.csv", "threads",
      "2"}},
    {rlstab_simulate,
     nullptr,
     "example:two-loops",
     "runs",
     {DTD, "step-size", "1/n", "steps", "1e4", "skipping", "on", "checkpoint", "saved"}},
};
enum { CALL_COUNT = sizeof CALLS / sizeof *CALLS };

/* From the source to the answer as JSON. The whole result is rendered on the way. */
static rlstab_status make_call(rlstab_context *context, const call *c, char **answer) {
    rlstab_model *model = nullptr;
    rlstab_value *result = nullptr;
    rlstab_status status = c->of_file ? c->of_file(context, c->source, c->options, &result)
                                      : rlstab_model_load(context, c->source, &model);
    if (model)
        status = c->of_model(context, model, c->options, &result);
    rlstab_model_free(model);
    char *text = *answer = nullptr;
    if (status == RLSTAB_OK)
        status = rlstab_render(context, result, RLSTAB_AS_TEXT, &text);
    if (status == RLSTAB_OK)
        status = rlstab_render(context, rlstab_get(result, c->key), RLSTAB_AS_JSON, answer);
    free(text);
    rlstab_result_free(result);
    return status;
}

static size_t entries_in(const char *path) {
    DIR *folder = opendir(path);
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    assert_true(folder && !closedir(folder));
    return count;
}

static char *answers[CALL_COUNT];
static size_t allocations[CALL_COUNT];

static void meet_fault(size_t index, fault kind, size_t at) {
    size_t files = entries_in("."), descriptors = entries_in("/dev/fd");
    rlstab_context *context = plan.context = rlstab_context_new();
    char *answer = nullptr;
    plan.kind = kind;
    plan.count = 0;
    plan.at = at;
    rlstab_status status = make_call(context, CALLS + index, &answer);
    plan.at = 0;
    const char *message = rlstab_message(context);
    bool is_undecided = answer && kind != CANCEL && strstr(answer, "\"undecided\"");
    bool is_clean = answer           ? is_undecided || !strcmp(answer, answers[index])
                    : kind == CANCEL ? status == RLSTAB_CANCELLED
                                     : status == RLSTAB_NO_MEMORY && strstr(message, "memory");
    if (!is_clean || entries_in(".") != files || entries_in("/dev/fd") != descriptors)
        fail_msg("call %zu, fault %d at %zu: status %d, %s", index, kind, at, status,
                 answer ? answer : message);
    free(answer);
    rlstab_context_free(context);
}

static void a_fault_gives_its_error_or_a_true_answer(void **) {
    uint64_t seed = 1;
    for (size_t index = 0; index < CALL_COUNT; index++) {
        size_t stride = allocations[index] / FAULTS_PER_CALL + 1, turn = 0;
        for (size_t at = 1; at <= allocations[index]; at += stride)
            meet_fault(index, turn++ % FAULT_KINDS, at + draw_below(&seed, stride));
    }
}

static void *answer_all(void *wrong) {
    rlstab_context *context = rlstab_context_new();
    for (size_t index = 0; index < CALL_COUNT; index++) {
        char *answer = nullptr;
        *(size_t *)wrong +=
            make_call(context, CALLS + index, &answer) || strcmp(answer, answers[index]) != 0;
        free(answer);
    }
    rlstab_context_free(context);
    return nullptr;
}

/* They also write the same files, which others are reading. */
static void threads_get_the_answers_of_one(void **) {
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    size_t wrong[THREADS] = {}, files = entries_in(".");
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(threads + i, nullptr, answer_all, wrong + i), 0);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], nullptr), 0);
        assert_int_equal(wrong[i], 0);
    }
    assert_int_equal(entries_in("."), files);
}

static char folder[] = "/tmp/rlstab-faults-XXXXXX";

static int answer_without_faults(void **) {
    static const char TABLE[] = "s,a,to,p,r\nx,go,y,1/3,1\nx,go,x,2/3\ny,go,x,1\ny,stay,y,1,2\n";
    static const char FEATURES[] = "state,height\nx,1\ny,1/2\n";
    rlstab_context *context = rlstab_context_new();
    bool failed = !mkdtemp(folder) || chdir(folder) ||
                  rlstab_save(context, "table.csv", TABLE, strlen(TABLE)) ||
                  rlstab_save(context, "features.csv", FEATURES, strlen(FEATURES));
    for (size_t index = 0; index < CALL_COUNT && !failed; index++) {
        plan.count = 0;
        failed = make_call(context, CALLS + index, answers + index) ||
                 strncmp(answers[index], "null", 4) == 0;
        allocations[index] = plan.count;
        if (failed)
            print_error("call %zu has no answer: %s\n", index, rlstab_message(context));
    }
    rlstab_context_free(context);
    return failed;
}

static int remove_folder(void **) {
    const char *const files[] = {"table.csv", "features.csv", "proof.json", "modes.json",
                                 "runs.csv",  "saved",        folder};
    int failures = 0;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        failures += remove(files[i]) != 0;
    return failures;
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fault_gives_its_error_or_a_true_answer),
                                       cmocka_unit_test(threads_get_the_answers_of_one)};
    return cmocka_run_group_tests(tests, answer_without_faults, remove_folder);
}
