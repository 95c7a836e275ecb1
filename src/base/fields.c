#include "base/fields.h"

#include <endian.h>
#include <string.h>

enum { WORD = 8, CHUNK = 512 };

static void move_in_memory(fields *f, void *bytes, size_t size) {
    if (f->memory && f->loads)
        memcpy(bytes, f->memory + f->size, size);
    else if (f->memory)
        memcpy(f->memory + f->size, bytes, size);
    f->size += size;
}

fields fields_measured() { return (fields){move_in_memory}; }

fields fields_saved_to(void *memory) { return (fields){move_in_memory, false, memory}; }

fields fields_loaded_from(const void *memory) {
    return (fields){move_in_memory, true, (char *)memory};
}

uint64_t pass_word(fields *f, uint64_t word) {
    pass_array(f, &word, 1);
    return word;
}

void pass_array(fields *f, void *items, size_t count) {
    uint64_t words[CHUNK];
    for (size_t done = 0, size = 0; done < count; done += size) {
        char *place = (char *)items + done * WORD;
        size = count - done < CHUNK ? count - done : CHUNK;
        memcpy(words, place, size * WORD);
        for (size_t i = 0; i < size; i++)
            words[i] = htole64(words[i]);
        f->move(f, words, size * WORD);
        for (size_t i = 0; i < size; i++)
            words[i] = le64toh(words[i]);
        if (f->loads)
            memcpy(place, words, size * WORD);
    }
}
