#include "base/exact.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

numbers numbers_new(job *job, size_t count) {
    return (numbers){count, NEW(job, double, count), NULL};
}

void numbers_set_text(job *job, numbers *list, size_t index, const char *text) {
    if (!list->text)
        list->text = NEW(job, const char *, list->count);
    list->text[index] = text ? job_copy(job, text, strlen(text) + 1, 1) : NULL;
}

/* The end of the decimal that starts `text`, or NULL. Counts its digits from the first nonzero. */
static const char *scan_decimal(const char *text, size_t *significant) {
    text += strspn(text, " ");
    text += *text == '-' || *text == '+';
    size_t digits = 0;
    bool has_point = false;
    for (*significant = 0;; text++) {
        if (*text == '.' && !has_point) {
            has_point = true;
        } else if (*text >= '0' && *text <= '9') {
            digits++;
            *significant += *significant || *text != '0';
        } else {
            break;
        }
    }
    if (!digits)
        return NULL;
    if (*text == 'e' || *text == 'E') {
        text += 1 + (text[1] == '-' || text[1] == '+');
        size_t exponent_digits = strspn(text, DIGITS);
        if (!exponent_digits)
            return NULL;
        text += exponent_digits;
    }
    return text + strspn(text, " ");
}

/* Also keeps exact arithmetic from meeting an exponent of a billion. A whole number may be as long
 * as its text. */
static bool in_range(const char *decimal, size_t significant) {
    long double wide = strtold(decimal, NULL);
    return !significant || (isfinite(wide) && wide != 0);
}

static const char OUT_OF_RANGE[] = "is outside the range of a double (about 1e-323 to 1e308)";

static const char *parse_fraction(const char *text, size_t significant, const char *denominator,
                                  number *parsed) {
    size_t denominator_digits = 0;
    const char *end = scan_decimal(denominator, &denominator_digits);
    if (!end || *end)
        return "is not a number; write it like 0.25, 1/4 or 1e-3";
    if (!denominator_digits)
        return "divides by zero";
    if (!in_range(text, significant) || !in_range(denominator, denominator_digits))
        return OUT_OF_RANGE;
    *parsed = (number){0, significant ? text : NULL};
    fmpq_t exact;
    fmpq_init(exact);
    rational_from_number(exact, *parsed);
    parsed->value = rational_nearest(exact);
    fmpq_clear(exact);
    return NULL;
}

const char *number_parse(const char *text, number *parsed) {
    size_t significant = 0;
    const char *end = scan_decimal(text, &significant);
    if (!end || (*end && *end != '/'))
        return "is not a number; write it like 0.25, 1/4 or 1e-3";
    if (strlen(text) > LONGEST_NUMBER)
        return "is longer than the limit of 4000 characters";
    if (*end == '/') {
        const char *fault = parse_fraction(text, significant, end + 1, parsed);
        if (fault)
            return fault;
    } else {
        /* A decimal this short is the shortest that reads back as its double. */
        double value = strtod(text, NULL);
        bool needs_text = significant > DBL_DIG || (significant && !isnormal(value));
        *parsed = (number){significant ? value : 0, needs_text ? text : NULL};
    }
    return isfinite(parsed->value) && (parsed->value != 0 || !significant) ? NULL : OUT_OF_RANGE;
}

static bool reads_back(char *buffer, int digits, long double printed, double value) {
    snprintf(buffer, SHORTEST_SIZE, "%.*Lg", digits, printed);
    return strtod(buffer, NULL) == value;
}

char *shortest_decimal(double value, char buffer[SHORTEST_SIZE]) {
    if (fabs(value) < 1e15 && value == (double)(long long)value) {
        snprintf(buffer, SHORTEST_SIZE, "%lld", (long long)value);
        return buffer;
    }
    int exponent = 0;
    /* The decimals that round to a power of two reach twice as far above it as below. */
    bool lopsided = fabs(frexp(value, &exponent)) == 0.5;
    for (int digits = isnormal(value) ? DBL_DIG : 1; digits < DBL_DECIMAL_DIG; digits++)
        if (reads_back(buffer, digits, value, value) ||
            (lopsided && reads_back(buffer, digits, value * (1 + 0x1p-55L), value)))
            return buffer;
    snprintf(buffer, SHORTEST_SIZE, "%.17g", value);
    return buffer;
}

const char *number_text(job *job, number exact) {
    return exact.text ? exact.text : shortest_decimal(exact.value, NEW(job, char, SHORTEST_SIZE));
}

int number_compare(number a, number b) {
    if (a.value != b.value || (!a.text && !b.text))
        return (a.value > b.value) - (a.value < b.value);
    fmpq *exact = _fmpq_vec_init(2);
    rational_from_number(exact, a);
    rational_from_number(exact + 1, b);
    int order = fmpq_cmp(exact, exact + 1);
    _fmpq_vec_clear(exact, 2);
    return order;
}
