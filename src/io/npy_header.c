/* The header is a Python literal: {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), } */
#include "io/npy.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_HEADER = 65535,
    MOST_NUMBERS = 200000000,
    MOST_TEXTS = 16000000,
    MOST_TEXT_BYTES = 1000000000,
    WIDEST_TEXT = 65536
};
static const char MAGIC[] = "\x93NUMPY";
static const char SPACE[] = " \t\r\n";

void npy_read_exactly(const npy_stream *stream, void *buffer, size_t size) {
    if (size && stream->read(stream, buffer, size) != size)
        place_fail(stream->where, nullptr, "the array is truncated");
}

[[noreturn]] static void fail_malformed(place where, const char *field) {
    place_fail(where, nullptr, "the array's header is corrupt: it has no valid '%s'", field);
}

/* Where the value of a field starts. */
static const char *find_field(place where, const char *header, const char *field) {
    const char *at = strstr(header, job_format(where.job, "'%s'", field));
    at = at ? at + strlen(field) + 2 : "";
    at += strspn(at, SPACE);
    if (*at != ':')
        fail_malformed(where, field);
    return at + 1 + strspn(at + 1, SPACE);
}

static const char *fault_of_type(char kind, size_t width) {
    bool is_word = width == 1 || width == 2 || width == 4 || width == 8;
    switch (kind) {
    case 'O':
        return "the array holds pickled Python objects, which are never loaded; save a rectangular "
               "array of numbers or strings, and leave out a key whose value is None";
    case 'c':
        return "the array is complex; save a real one";
    case 'f':
        return is_word && width > 1 ? nullptr : "only floats of 16, 32 or 64 bits are read";
    case 'U':
    case 'S':
        return nullptr;
    default:
        return (kind == 'b' && width == 1) || ((kind == 'i' || kind == 'u') && is_word)
                   ? nullptr
                   : "the array's type is not float, integer, bool or string";
    }
}

static void parse_type(place where, const char *text, npy_header *h) {
    if (*text == '[')
        place_fail(where, nullptr,
                   "the array is structured; save a plain one, with fields as columns");
    if (text[0] != '\'' || !text[1] || !strchr("<>|=", text[1]) || !text[2])
        fail_malformed(where, "descr");
    h->big_endian = text[1] == '>' || (text[1] != '<' && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    h->kind = text[2];
    char *end = nullptr;
    size_t length = strtoul(text + 3, &end, 10);
    h->width = h->kind == 'U' && length <= WIDEST_TEXT ? 4 * length : length;
    const char *fault = fault_of_type(h->kind, h->width);
    if (fault)
        place_fail(where, nullptr, "%s", fault);
    if (h->width > WIDEST_TEXT)
        place_too_large(where, nullptr, "its strings are past the limit of %d bytes each",
                        WIDEST_TEXT);
    if (*end != '\'')
        fail_malformed(where, "descr");
}

static void parse_shape(place where, const char *text, npy_header *h) {
    if (*text++ != '(')
        fail_malformed(where, "shape");
    double room = 1; /* an empty axis does not excuse the others */
    for (text += strspn(text, SPACE); *text != ')'; text += strspn(text, "L, ")) {
        if (!isdigit((unsigned char)*text))
            fail_malformed(where, "shape");
        if (h->rank == 3)
            place_too_large(where, nullptr, "the array has more than 3 dimensions");
        char *end = nullptr;
        h->shape[h->rank] = strtoul(text, &end, 10);
        room *= fmax(1, (double)h->shape[h->rank++]);
        text = end;
    }
    if (room > MOST_NUMBERS)
        place_too_large(where, nullptr, "%.10g entries are past the limit of %d", room,
                        MOST_NUMBERS);
    h->count = h->shape[0] * h->shape[1] * h->shape[2];
}

/* Also gives the number of bytes before the data. */
static const char *read_text(const npy_stream *stream, size_t *offset) {
    unsigned char start[12] = {};
    if (stream->read(stream, start, 8) != 8 || memcmp(start, MAGIC, strlen(MAGIC)) != 0)
        place_fail(stream->where, nullptr, "this is not an array in NumPy's .npy format");
    if (start[6] < 1 || start[6] > 3)
        place_fail(stream->where, nullptr, "version %d of the .npy format is not known", start[6]);
    size_t length_bytes = start[6] == 1 ? 2 : 4;
    npy_read_exactly(stream, start + 8, length_bytes);
    size_t length = start[8] | start[9] << 8 | start[10] << 16 | (size_t)start[11] << 24;
    if (length > LONGEST_HEADER)
        place_too_large(stream->where, nullptr, "the array's header is past the limit of %d bytes",
                        LONGEST_HEADER);
    char *text = NEW(stream->where.job, char, length + 1);
    npy_read_exactly(stream, text, length);
    for (char *quote = strchr(text, '"'); quote; quote = strchr(quote, '"'))
        *quote = '\'';
    *offset = 8 + length_bytes + length;
    return text;
}

npy_header npy_read_header(const npy_stream *stream) {
    place where = stream->where;
    size_t offset = 0;
    const char *text = read_text(stream, &offset);
    npy_header h = {.shape = {1, 1, 1}};
    parse_type(where, find_field(where, text, "descr"), &h);
    parse_shape(where, find_field(where, text, "shape"), &h);
    const char *order = find_field(where, text, "fortran_order");
    h.fortran_order = strncmp(order, "True", 4) == 0;
    if (!h.fortran_order && strncmp(order, "False", 5) != 0)
        fail_malformed(where, "fortran_order");
    size_t needed = offset + h.count * h.width;
    if (stream->size && stream->size < needed)
        place_fail(where, nullptr, "the array is truncated: it has %zu of its %zu bytes",
                   stream->size, needed);
    return h;
}

void npy_add_to_totals(place where, const npy_header *header, npy_totals *totals) {
    double count = (double)header->count;
    if (npy_is_text(header)) {
        totals->texts += fmax(count, (double)header->shape[0] * fmax(1, (double)header->shape[1]));
        totals->text_bytes += count * (double)header->width;
    } else {
        totals->numbers += count;
    }
    if (totals->numbers > MOST_NUMBERS)
        place_too_large(where, nullptr, "with this array the file is past the limit of %d numbers",
                        MOST_NUMBERS);
    if (totals->texts > MOST_TEXTS || totals->text_bytes > MOST_TEXT_BYTES)
        place_too_large(where, nullptr,
                        "with this array the file is past the limit of %d strings or %d MB",
                        MOST_TEXTS, MOST_TEXT_BYTES / 1000000);
}

void npy_require_memory(job *job, const char *source, npy_totals totals) {
    job_require_memory(job, 8 * totals.numbers + 64 * totals.texts + 2 * totals.text_bytes, source);
}
