#include "io/document.h"

#include "io/json.h"
#include "io/transition_table.h"

#include <string.h>

/* No UTF-8 starts with it. The readers check the rest of a signature. */
enum { NPY_FIRST_BYTE = 0x93 };

/* "PK" and a control character, where a table may start with "Probability". */
static bool is_archive(input file) {
    if (file.first_byte != 'P')
        return false;
    unsigned char start[3] = {};
    for (size_t count = fread(start, 1, sizeof start, file.stream); count > 0; count--)
        ungetc(start[count - 1], file.stream);
    return start[1] == 'K' && start[2] < '\t';
}

static bool is_json(bytes text) {
    const char *start = without_byte_order_mark(text).data;
    start += strspn(start, " \t\r\n");
    return *start == '{' || *start == '[' || *start == '/';
}

value *document_read(job *job, const char *path, array_keys keys, bool takes_table) {
    input file = input_open(job, path);
    if (is_archive(file))
        return npz_read(job, file, keys);
    if (file.first_byte == NPY_FIRST_BYTE)
        return npy_read(job, file, keys.bare);
    bytes text = input_read(job, file, LARGEST_JSON);
    if (takes_table && !is_json(text)) {
        csv_table table = table_parse(job, text, file.label);
        return transitions_document(&table);
    }
    value *document = json_parse(job, text, file.label);
    job_free(job, text.data);
    return document;
}
