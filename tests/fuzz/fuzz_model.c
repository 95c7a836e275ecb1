/* A model in JSON. */
#include "harness.h"

#include "io/json.h"

static void read_json(job *job, bytes input) { read_model(job, json_parse(job, input, "input")); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return run_reader(read_json, data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return mutate_json(data, size, room, seed);
}
