/* What the fuzzers share. Beside what the sanitizers catch, each demands properties of its own. */
#pragma once

#include "base/value.h"
#include "io/file.h"

/* libFuzzer has no header for C. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

#define demand(holds) ((holds) ? (void)0 : fail_demand(#holds, __FILE__, __LINE__))
[[noreturn]] void fail_demand(const char *what, const char *file, int line);

rlstab_context *fuzz_context();

/* Runs `read` in a job, on a copy of the input. It may fail, with a message fit to show. */
typedef void reader(job *job, bytes input);
int run_reader(reader *read, const uint8_t *data, size_t size);

/* The path of a file in the working directory, which now holds `contents`. */
const char *file_with(bytes contents);

/* `item` as JSON, which must be UTF-8 and read back. */
bytes checked_json(job *job, const value *item);
/* The model of a document. If there is one, it must be written and read back unchanged. */
void read_model(job *job, const value *document);

/* A mutator that, more often than not, changes one value of a JSON text and keeps its syntax. */
size_t mutate_json(uint8_t *data, size_t size, size_t room, unsigned seed);
