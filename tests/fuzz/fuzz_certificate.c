/* A certificate, through `verify`. The budget is small, so a time-out shows work that the checker
 * did not charge for. */
#include "harness.h"

#include "commands/command.h"

static const double BUDGET_SECONDS = 0.05;

static void verify(job *job, bytes input) {
    value *result = value_new(job);
    job_set_budget(job, BUDGET_SECONDS);
    command_verify(job, file_with(input), result);
    checked_json(job, result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return run_reader(verify, data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return mutate_json(data, size, room, seed);
}
