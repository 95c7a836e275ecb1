#include "base/words.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 63 };

static int plain(char letter) {
    return letter == '_' || letter == ' ' ? '-' : tolower((unsigned char)letter);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* Levenshtein's distance, one row at a time. */
static size_t edit_distance(const char *typed, const char *known) {
    size_t row[LONGEST_WORD + 1];
    size_t length = strnlen(known, LONGEST_WORD);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; typed[i] && i <= LONGEST_WORD; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (plain(typed[i]) != plain(known[j - 1]));
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

int word_index(const char *typed, const char *const *known, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strlen(typed) == strlen(known[i]) && edit_distance(typed, known[i]) == 0)
            return (int)i;
    return -1;
}

const char *nearest_word(const char *typed, const char *const *known, size_t count) {
    const char *nearest = known[0];
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        bool abbreviates = strlen(typed) >= 3 && strncmp(typed, known[i], strlen(typed)) == 0;
        size_t distance = abbreviates ? 1 : edit_distance(typed, known[i]);
        if (distance < shortest) {
            shortest = distance;
            nearest = known[i];
        }
    }
    return nearest;
}

const char *rlstab_nearest_word(const char *typed, const char *const *known, size_t count) {
    return nearest_word(typed, known, count);
}

const char *join_words(job *job, const char *const *words, size_t count) {
    const char *joined = words[0];
    for (size_t i = 1; i < count; i++)
        joined = job_format(job, "%s%s%s", joined, i + 1 < count ? ", " : " or ", words[i]);
    return joined;
}
