/* NumPy's files as documents. */
#pragma once

#include "base/value.h"
#include "io/file.h"

typedef struct array_keys {
    const char *bare; /* the key under which the one array of an .npy file goes */
    const char *mask; /* the key, if any, whose booleans stay so; others become 0 and 1 */
} array_keys;

value *npz_read(job *job, input file, array_keys keys);
value *npy_read(job *job, input file, const char *key);
