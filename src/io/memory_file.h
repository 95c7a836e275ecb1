/* A stream that writes to memory. That of open_memstream drops text without a sign when it cannot
 * grow. */
#pragma once

#include "io/file.h"

typedef struct memory_file {
    FILE *stream;
    bytes text; /* the job frees it, unless `data` is taken and set to nullptr */
    size_t room;
} memory_file;

memory_file *memory_file_open(job *job);
bytes memory_file_text(job *job,
                       memory_file *file); /* fails unless all that was written is there */
