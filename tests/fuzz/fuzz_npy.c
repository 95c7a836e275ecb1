/* An .npy array or an .npz archive, as a model. */
#include "harness.h"

#include "io/document.h"

static void read_arrays(job *job, bytes input) {
    array_keys keys = {.bare = "P", .mask = "terminal"};
    read_model(job, document_read(job, file_with(input), keys, false));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return run_reader(read_arrays, data, size);
}
