/* Taking numbers out of a document, with errors that name the place. */
#pragma once

#include "base/value.h"

typedef struct place {
    job *job;
    const char *source; /* a file's name */
    const char *key;
} place;

/* Fails with "source, line 3: key: ...". `at` gives the line, and may be nullptr. */
[[noreturn]] void place_fail(place where, const value *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The same, for input past a limit. */
[[noreturn]] void place_too_large(place where, const value *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *describe_value(job *job, const value *item); /* 'true', '"abc"', 'a list' */

/* A finite number, or text that spells one. Gives nullptr, or a sentence that says what is wrong.
 */
const char *number_of_value(job *job, const value *item, number *found);
number read_number(place where, const value *item);
size_t read_whole(place where, const value *item, size_t least, size_t most);

/* A number, an array or rectangular nested lists, all finite. It may borrow from the document. */
typedef struct tensor {
    size_t rank, shape[3];
    numbers entries;
    bool borrowed;
} tensor;

tensor read_tensor(place where, const value *item);
numbers tensor_keep(job *job, const tensor *t); /* the entries, to outlive the document */
bool tensor_has_shape(const tensor *t, size_t rank, size_t first, size_t second);
const char *describe_shape(job *job, const tensor *t);            /* "a list of 3", "3 x 4" */
void put_tensor(value *parent, const char *key, const tensor *t); /* as nested lists */
