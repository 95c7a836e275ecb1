/* One array in NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "base/reader.h"

typedef struct npy_stream {
    place where; /* its key is the array's */
    /* Gives fewer than `size` bytes only at the end. */
    size_t (*read)(const struct npy_stream *stream, void *buffer, size_t size);
    void *handle;
    size_t size; /* 0 if it is not known */
} npy_stream;

typedef struct npy_header {
    char kind;    /* NumPy's letter: f, i, u, b, U or S */
    size_t width; /* bytes an entry */
    bool big_endian, fortran_order;
    size_t rank, shape[3], count; /* the lengths past `rank` are 1 */
} npy_header;

static inline bool npy_is_text(const npy_header *h) { return h->kind == 'U' || h->kind == 'S'; }

/* What the arrays of one file take so far. */
typedef struct npy_totals {
    double numbers, texts, text_bytes;
} npy_totals;

/* npy_header.c */
npy_header npy_read_header(const npy_stream *stream);
void npy_add_to_totals(place where, const npy_header *header, npy_totals *totals); /* or refuses */
void npy_require_memory(job *job, const char *source, npy_totals totals);
void npy_read_exactly(const npy_stream *stream, void *buffer, size_t size);

/* Reads the rest of the stream into `document`: numbers as a row-major array in a block of the job,
 * and text as nested lists. With `as_mask`, a row of booleans becomes a list of them. */
void npy_put(value *document, const npy_stream *stream, const npy_header *header, bool as_mask);
