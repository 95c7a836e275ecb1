#include "io/document.h"

#include "io/json.h"

/* No JSON starts with either. The readers check the rest of the signature. */
enum { ZIP_FIRST_BYTE = 'P', NPY_FIRST_BYTE = 0x93 };

value *document_read(job *job, const char *path, array_keys keys) {
    input file = input_open(job, path);
    if (file.first_byte == ZIP_FIRST_BYTE)
        return npz_read(job, file, keys);
    if (file.first_byte == NPY_FIRST_BYTE)
        return npy_read(job, file, keys.bare);
    bytes text = input_read(job, file, LARGEST_JSON);
    value *document = json_parse(job, text, file.label);
    job_free(job, text.data);
    return document;
}
