/* Whole files in, and files out that appear complete or not at all. */
#pragma once

#include "base/job.h"

#include <stdio.h>

typedef struct bytes {
    char *data; /* followed by a NUL */
    size_t size;
} bytes;

/* An open file, of which nothing has been consumed. The job closes it. */
typedef struct input {
    FILE *stream;
    const char *label;
    int first_byte; /* or EOF */
    size_t size;    /* 0 unless it is a regular file */
} input;

/* "-" is standard input. Reading refuses a file past `limit` bytes. */
input input_open(job *job, const char *path);
bytes input_read(job *job, input source, size_t limit);
bytes file_read(job *job, const char *path, size_t limit);
bytes without_byte_order_mark(bytes text);
const char *file_label(const char *path); /* for messages */

/* Writes beside `path`, and replaces it only at output_commit: a job that fails leaves the old file
 * and nothing else. Open it before the work, so that a bad path is reported at once. */
typedef struct output output;
output *output_open(job *job, const char *path);
FILE *output_stream(const output *file);
void output_commit(job *job, output *file);
bool output_is_stream(const char *path); /* it exists, and is not a regular file */
/* Fails as output_open would, but leaves nothing behind for a killed process to forget. */
void output_probe(job *job, const char *path);
bool same_file(job *job, const char *path, const char *other); /* they need not exist yet */
