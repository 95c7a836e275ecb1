/* A checkpoint, which is read and then run to its end. Most of such a file is random words, and a
 * checksum guards it, so the input is a choice of experiment and a list of edits to its checkpoint.
 */
#include "harness.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* The model, and then the options. */
#define PAPER "algorithm", "differential-td", "eta", "1/275", "step-size", "0.45/(10000+n)^0.6"
static const char *const EXPERIMENTS[][16] = {
    {"example:boyan", "algorithm", "td", "step-size", "0.01", "lambda", "0.5", "seeds", "5"},
    {"example:random-walk", "algorithm", "emphatic-td", "step-size", "0.01", "record-every", "300",
     "output", "/dev/null", "measure", "value-error,reward-rate,weights"},
    {"example:baird-td-3", "algorithm", "tdc", "step-size", "0.01"},
    {"example:two-loops", PAPER, "n-step", "3", "output", "/dev/null"},
    {"example:cycle-8", PAPER, "clock", "local", "skipping", "off", "figure", "true"},
    {"example:clock-25", PAPER, "skipping", "on"},
    {"example:clock-25", PAPER, "skipping", "on", "clock", "local"},
    {"example:two-loops", PAPER, "skipping", "on"},
    {"example:riverswim", "algorithm", "rvi-q", "step-size", "1/n", "clock", "local", "epsilon",
     "0.1"},
    {"example:frozenlake-8x8", "algorithm", "q-learning", "step-size", "0.1", "temperature", "1"},
    {"example:baird-q", "algorithm", "q-learning", "step-size", "0.001", "mean", "true", "output",
     "/dev/null"},
};
enum { COUNT = sizeof EXPERIMENTS / sizeof *EXPERIMENTS, WORD = sizeof(uint64_t) };
static const char PATH[] = "input";

/* With a clock that races, a short run reports progress and is saved. It stands still afterwards.
 */
static double tick = 1;
double omp_get_wtime() {
    static double now;
    return now += tick;
}

int fsync(int) { return 0; }

static rlstab_status simulate(size_t which) {
    static rlstab_model *models[COUNT];
    const char *options[32] = {"steps", "1400", "threads", "1", "checkpoint", PATH};
    memcpy(options + 6, EXPERIMENTS[which] + 1, sizeof *EXPERIMENTS - sizeof *options);
    if (!models[which])
        demand(!rlstab_model_load(fuzz_context(), EXPERIMENTS[which][0], &models[which]));
    rlstab_value *result = nullptr;
    rlstab_status status = rlstab_simulate(fuzz_context(), models[which], options, &result);
    char *text = nullptr;
    for (rlstab_format format = RLSTAB_AS_TEXT; result && format <= RLSTAB_AS_SVG_SCRIPT;
         format++) {
        rlstab_render(fuzz_context(), result, format, &text);
        free(text);
    }
    rlstab_result_free(result);
    return status;
}

static void stop_past_half(void *, const char *, double fraction) {
    if (fraction > 0.5)
        rlstab_cancel(fuzz_context());
}

static bytes stopped[COUNT];

static void keep(job *job, void *kept) {
    bytes file = file_read(job, PATH, SIZE_MAX / 16);
    *(bytes *)kept = (bytes){memcpy(malloc(file.size), file.data, file.size), file.size};
}

static void stop_each_experiment() {
    for (size_t which = 0; which < COUNT; which++) {
        remove(PATH);
        rlstab_on_progress(fuzz_context(), stop_past_half, nullptr);
        demand(simulate(which) == RLSTAB_CANCELLED);
        demand(job_run(fuzz_context(), keep, &stopped[which]) == RLSTAB_OK);
        rlstab_on_progress(fuzz_context(), nullptr, nullptr);
        demand(simulate(which) == RLSTAB_OK);
    }
    tick = 0;
}

typedef struct [[gnu::packed]] edit {
    uint16_t place; /* in words from the end, with which the fields are aligned */
    uint8_t kind;
    uint64_t operand;
} edit;

static void apply(bytes *file, edit e) {
    size_t after = e.place % (file->size / WORD) * WORD;
    char *field = file->data + file->size - after - WORD;
    uint64_t word = 0;
    memcpy(&word, field, WORD);
    uint64_t choices[] = {e.operand, (uint8_t)e.operand, word + (uint64_t)(int8_t)e.operand,
                          word ^ 1ULL << e.operand % 64};
    memcpy(field, &choices[e.kind % 4], WORD);
    if (e.kind >= 240 && file->size >= 2 * (size_t)WORD) {
        memmove(field, field + WORD, after);
        file->size -= WORD;
    }
}

static void resume(job *job, bytes input) {
    size_t which = (unsigned char)input.data[0] % COUNT;
    bytes file = {job_copy(job, stopped[which].data, stopped[which].size, 1), stopped[which].size};
    for (size_t at = 1; at + sizeof(edit) <= input.size; at += sizeof(edit))
        apply(&file, *(const edit *)(input.data + at));
    uint64_t checksum = crc32_z(0, (Bytef *)file.data, file.size - WORD);
    memcpy(file.data + file.size - WORD, &checksum, WORD);
    file_with(file);
    rlstab_status status = simulate(which);
    if (status != RLSTAB_OK)
        job_fail(job, status, "%s", rlstab_message(fuzz_context()));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (tick != 0)
        stop_each_experiment();
    return run_reader(resume, data, size);
}
