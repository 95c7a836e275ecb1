/* Numbers as the user wrote them: a double for speed, and the exact value on demand. */
#pragma once

#include "base/job.h"

/* `text` is nullptr where the exact value is the double's shortest decimal. `value` is the nearest
 * double, and zero only if the number is. */
typedef struct number {
    double value;
    const char *text;
} number;

typedef struct numbers {
    size_t count;
    double *value;
    const char **text; /* nullptr if no entry has any */
} numbers;

static inline number numbers_at(const numbers *list, size_t index) {
    return (number){list->value[index], list->text ? list->text[index] : nullptr};
}

numbers numbers_new(job *job, size_t count);
void numbers_set_text(job *job, numbers *list, size_t index, const char *text); /* copies it */

static inline void numbers_set(job *job, numbers *list, size_t index, number entry) {
    list->value[index] = entry.value;
    if (entry.text || list->text)
        numbers_set_text(job, list, index, entry.text);
}

/* Reads "0.25", "1e11" or "1/4". Gives nullptr, or the reason, to follow the quoted text in a
 * message. `parsed->text` points into `text`. */
const char *number_parse(const char *text, number *parsed);

enum { SHORTEST_SIZE = 32 };
/* The shortest decimal that reads back as the finite `value`. Returns `buffer`. */
char *shortest_decimal(double value, char buffer[SHORTEST_SIZE]);
const char *number_text(job *job, number exact);
/* Exact: negative, zero or positive as a is below, at or above b. */
int number_compare(number a, number b);
