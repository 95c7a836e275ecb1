#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

/* Of the character that starts here, or 0 if none does. */
static size_t character_size(const char *text, size_t room) {
    static const uint32_t LEAST[] = {[2] = 0x80, 0x800, 0x10000}; /* that needs so many bytes */
    const unsigned char *byte = (const unsigned char *)text;
    if (*byte < 0x80)
        return 1;
    size_t size = *byte >= 0xF8 ? 0 : *byte >= 0xF0 ? 4 : *byte >= 0xE0 ? 3 : *byte >= 0xC0 ? 2 : 0;
    if (!size || size > room)
        return 0;
    uint32_t code = *byte & (0x7F >> size);
    for (size_t i = 1; i < size; i++) {
        if (byte[i] >> 6 != 2)
            return 0;
        code = code << 6 | (byte[i] & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= LEAST[size] && code <= 0x10FFFF && !is_surrogate ? size : 0;
}

static size_t valid_start(const char *text, size_t size) {
    size_t done = 0;
    for (size_t next = 0; done < size && (next = character_size(text + done, size - done));)
        done += next;
    return done;
}

bool is_utf8(const char *text, size_t size) { return valid_start(text, size) == size; }

void mend_utf8(char *text) {
    const char *end = text + strlen(text);
    while ((text += valid_start(text, (size_t)(end - text))) < end)
        *text++ = '?';
}
