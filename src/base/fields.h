/* Saved fields, each 8 bytes and little-endian. One list of them serves to measure, save and load.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct fields {
    void (*move)(struct fields *f, void *bytes, size_t size); /* out, or in if `loads` */
    bool loads;
    char *memory;
    size_t size; /* of the memory passed so far */
} fields;

fields fields_measured();
fields fields_saved_to(void *memory);
fields fields_loaded_from(const void *memory);

uint64_t pass_word(fields *f, uint64_t word);          /* gives it back, or the one loaded */
void pass_array(fields *f, void *items, size_t count); /* of doubles or 64-bit integers */
