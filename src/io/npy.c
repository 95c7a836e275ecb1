/* The entries of an .npy array. */
#include "io/npy.h"

#include "io/narrow_float.h"

#include <iconv.h>
#include <string.h>

enum { BATCH = 32768 /* entries */, LONGEST_MASK = 16000000 };
static const uint64_t LARGEST_WHOLE = UINT64_C(1) << 53;

static bool is_swapped(const npy_header *h) {
    return h->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static inline uint64_t bits_at(const void *raw, size_t index, size_t width, bool swapped) {
    uint64_t bits = width == 8   ? ((const uint64_t *)raw)[index]
                    : width == 4 ? ((const uint32_t *)raw)[index]
                    : width == 2 ? ((const uint16_t *)raw)[index]
                                 : ((const uint8_t *)raw)[index];
    return swapped ? __builtin_bswap64(bits) >> (64 - 8 * width) : bits;
}

static double real_of(uint64_t bits, size_t width) {
    if (width < 8)
        return width == 4 ? decimal_of_float32((uint32_t)bits) : decimal_of_float16((uint16_t)bits);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static double whole_of(place where, const npy_header *h, uint64_t bits) {
    uint64_t sign_bit = UINT64_C(1) << (8 * h->width - 1);
    bool negative = h->kind == 'i' && (bits & sign_bit);
    uint64_t size = negative ? 2 * sign_bit - bits : bits;
    if (size > LARGEST_WHOLE)
        place_fail(where, nullptr,
                   "the integer %s%ju is beyond 2^53, where doubles are not exact; save strings",
                   negative ? "-" : "", (uintmax_t)size);
    return negative ? -(double)size : (double)size;
}

/* Follows the file's entries in Fortran order through a row-major array. */
static size_t next_fortran_position(const npy_header *h, size_t index[3]) {
    size_t position = (index[0] * h->shape[1] + index[1]) * h->shape[2] + index[2];
    for (size_t axis = 0; axis < 3 && ++index[axis] == h->shape[axis]; axis++)
        index[axis] = 0;
    return position;
}

static double *read_numbers(const npy_stream *stream, const npy_header *h) {
    job *job = stream->where.job;
    double *entries = NEW(job, double, h->count);
    bool swapped = is_swapped(h);
    bool is_native = h->kind == 'f' && h->width == 8 && !swapped && !h->fortran_order;
    void *raw = job_alloc(job, is_native ? 0 : BATCH, h->width);
    size_t index[3] = {};
    for (size_t done = 0; done < h->count; done += BATCH) {
        size_t count = h->count - done < BATCH ? h->count - done : BATCH;
        job_poll(job);
        npy_read_exactly(stream, is_native ? entries + done : raw, count * h->width);
        for (size_t i = 0; i < count && !is_native; i++) {
            uint64_t bits = bits_at(raw, i, h->width, swapped);
            entries[h->fortran_order ? next_fortran_position(h, index) : done + i] =
                h->kind == 'f'   ? real_of(bits, h->width)
                : h->kind == 'b' ? bits != 0
                                 : whole_of(stream->where, h, bits);
        }
    }
    job_free(job, raw);
    return entries;
}

typedef struct texts {
    place where;
    const npy_header *header;
    char *raw, *decoded;
    size_t stride[3]; /* in entries */
    iconv_t decoder;
} texts;

static bool is_open(iconv_t decoder) { return (intptr_t)decoder != -1; }

static void close_decoder(void *block, size_t) {
    const texts *t = block;
    if (is_open(t->decoder))
        iconv_close(t->decoder);
}

/* An entry is padded with zeros, and is no longer in UTF-8 than in the file. */
static const char *decode(const texts *t, size_t position) {
    size_t width = t->header->width, unread = width, room = width;
    char *from = t->raw + position * width, *end = t->decoded;
    bool valid = iconv(t->decoder, &from, &unread, &end, &room) != (size_t)-1;
    while (end > t->decoded && !end[-1])
        end--;
    *end = '\0';
    if (!valid || t->decoded + strlen(t->decoded) != end)
        place_fail(t->where, nullptr, "string number %zu is not valid %s text", position,
                   t->header->kind == 'S' ? "UTF-8" : "Unicode");
    return t->decoded;
}

static void put_texts(value *parent, const char *key, const texts *t, size_t axis, size_t at) {
    if (axis >= t->header->rank || axis >= 3) {
        put_string(parent, key, decode(t, at));
        return;
    }
    job_poll(t->where.job);
    value *list = put_list(parent, key);
    for (size_t i = 0; i < t->header->shape[axis]; i++)
        put_texts(list, nullptr, t, axis + 1, at + i * t->stride[axis]);
}

static void read_texts(value *document, const npy_stream *stream, const npy_header *h) {
    job *job = stream->where.job;
    job_mark_t mark = job_mark(job);
    texts *t = job_alloc_cleared_by(job, 1, sizeof *t, close_decoder);
    const char *encoding = h->kind == 'S' ? "UTF-8" : h->big_endian ? "UTF-32BE" : "UTF-32LE";
    *t = (texts){stream->where, h, .decoder = iconv_open("UTF-8", encoding)};
    if (!is_open(t->decoder))
        place_fail(stream->where, nullptr, "this system's iconv cannot read %s", encoding);
    const size_t *n = h->shape;
    const size_t strides[2][3] = {{n[1] * n[2], n[2], 1}, {1, n[0], n[0] * n[1]}};
    memcpy(t->stride, strides[h->fortran_order], sizeof t->stride);
    t->raw = job_alloc(job, h->count, h->width);
    t->decoded = NEW(job, char, h->width + 1);
    npy_read_exactly(stream, t->raw, h->count * h->width);
    put_texts(document, stream->where.key, t, 0, 0);
    job_release(job, mark);
}

static void read_mask(value *document, const npy_stream *stream, const npy_header *h) {
    if (h->rank != 1 || h->count > LONGEST_MASK)
        place_fail(stream->where, nullptr, "a mask must be one row, of at most %d booleans",
                   LONGEST_MASK);
    const double *entries = read_numbers(stream, h);
    value *list = put_list(document, stream->where.key);
    for (size_t i = 0; i < h->count; i++)
        put_boolean(list, nullptr, entries[i] != 0);
}

void npy_put(value *document, const npy_stream *stream, const npy_header *header, bool as_mask) {
    const size_t *n = header->shape;
    if (npy_is_text(header))
        read_texts(document, stream, header);
    else if (header->kind == 'b' && as_mask)
        read_mask(document, stream, header);
    else
        put_view(document, &(rlstab_array){stream->where.key,
                                           read_numbers(stream, header),
                                           header->rank,
                                           {n[0], n[1], n[2]}});
    /* An archive compares its checksum only on reaching the end. */
    char extra = 0;
    if (stream->read(stream, &extra, 1))
        place_fail(stream->where, nullptr,
                   "the array is corrupt: more data follow than its shape holds");
}
