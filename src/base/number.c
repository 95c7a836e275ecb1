#include "base/decimal.h"
#include "base/exact.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_DIGITS = 19, FAR_EXPONENT = 100000 };

numbers numbers_new(job *job, size_t count) {
    return (numbers){count, NEW(job, double, count), nullptr};
}

void numbers_set_text(job *job, numbers *list, size_t index, const char *text) {
    if (!list->text)
        list->text = NEW(job, const char *, list->count);
    list->text[index] = text ? job_copy(job, text, strlen(text) + 1, 1) : nullptr;
}

/* A decimal in a text. */
typedef struct scanned {
    const char *end;    /* nullptr if there is none */
    size_t significant; /* digits, from the first that is not zero */
    bool is_negative;
    decimal size; /* exact up to WORD_DIGITS of them, unless far outside a double's range */
} scanned;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *past_spaces(const char *text) {
    while (*text == ' ')
        text++;
    return text;
}

static inline const char *scan_digits(const char *text, scanned *found) {
    while (!found->significant && *text == '0')
        text++;
    for (; is_digit(*text); text++, found->significant++)
        found->size.digits = 10 * found->size.digits + (uint64_t)(*text - '0');
    return text;
}

static const char *scan_exponent(const char *text, int *exponent) {
    int sign = *text == '-' ? -1 : 1, size = 0;
    text += *text == '-' || *text == '+';
    if (!is_digit(*text))
        return nullptr;
    for (; is_digit(*text); text++)
        size = size < FAR_EXPONENT ? 10 * size + (*text - '0') : size;
    *exponent += sign * size;
    return text;
}

static inline scanned scan_decimal(const char *text) {
    text = past_spaces(text);
    scanned found = {.is_negative = *text == '-'};
    text += *text == '-' || *text == '+';
    if (!is_digit(text[*text == '.']))
        return found;
    text = scan_digits(text, &found);
    if (*text == '.') {
        const char *point = text;
        text = scan_digits(point + 1, &found);
        found.size.exponent = text - point < FAR_EXPONENT ? (int)(point + 1 - text) : 0;
    }
    if (*text == 'e' || *text == 'E')
        text = scan_exponent(text + 1, &found.size.exponent);
    found.end = text ? past_spaces(text) : nullptr;
    return found;
}

/* Also keeps exact arithmetic from meeting an exponent of a billion. A whole number may be as long
 * as its text. */
static bool in_range(const char *text, size_t significant) {
    long double wide = strtold(text, nullptr);
    return !significant || (isfinite(wide) && wide != 0);
}

static const char OUT_OF_RANGE[] = "is outside the range of a double (about 1e-323 to 1e308)";

static const char *parse_fraction(const char *text, size_t significant, const char *denominator,
                                  number *parsed) {
    scanned below = scan_decimal(denominator);
    if (!below.end || *below.end)
        return "is not a number; write it like 0.25, 1/4 or 1e-3";
    if (!below.significant)
        return "divides by zero";
    if (!in_range(text, significant) || !in_range(denominator, below.significant))
        return OUT_OF_RANGE;
    *parsed = (number){0, significant ? text : nullptr};
    fmpq_t exact;
    fmpq_init(exact);
    rational_from_number(exact, *parsed);
    parsed->value = rational_nearest(exact);
    fmpq_clear(exact);
    return nullptr;
}

static bool is_shortest(scanned found, double value) {
    if (found.significant > WORD_DIGITS || !isfinite(value))
        return false;
    if (found.significant <= DBL_DIG && isnormal(value)) /* no two of these round alike */
        return true;
    decimal given = decimal_trimmed(found.size), shortest = decimal_of_double(value);
    return given.digits == shortest.digits && given.exponent == shortest.exponent;
}

static number number_of_decimal(const char *text, scanned found) {
    if (!found.significant)
        return (number){0, nullptr};
    double value = found.significant > WORD_DIGITS
                       ? strtod(text, nullptr)
                       : (found.is_negative ? -1 : 1) * decimal_nearest(found.size);
    return (number){value, is_shortest(found, value) ? nullptr : text};
}

const char *number_parse(const char *text, number *parsed) {
    scanned found = scan_decimal(text);
    if (!found.end || (*found.end && *found.end != '/'))
        return "is not a number; write it like 0.25, 1/4 or 1e-3";
    if ((*found.end ? strlen(text) : (size_t)(found.end - text)) > LONGEST_NUMBER)
        return "is longer than the limit of 4000 characters";
    if (*found.end == '/') {
        const char *fault = parse_fraction(text, found.significant, found.end + 1, parsed);
        if (fault)
            return fault;
    } else {
        *parsed = number_of_decimal(text, found);
    }
    return isfinite(parsed->value) && (parsed->value != 0 || !found.significant) ? nullptr
                                                                                 : OUT_OF_RANGE;
}

/* Writes at least `least` digits that end at `end`, and returns their start. */
static char *digits_before(char *end, uint64_t digits, int least) {
    char *start = end;
    for (; digits >= 100; digits /= 100) { /* in pairs, which halves the chain of divisions */
        *--start = (char)('0' + digits % 100 % 10);
        *--start = (char)('0' + digits % 100 / 10);
    }
    for (; digits || end - start < least; digits /= 10)
        *--start = (char)('0' + digits % 10);
    return start;
}

/* Laid out as by printf's %.15g, or with the precision that the digits need. */
char *shortest_decimal(double value, char buffer[SHORTEST_SIZE]) {
    bool is_whole = fabs(value) < 1e15 && value == (double)(int64_t)value;
    decimal d = is_whole ? (decimal){(uint64_t)fabs(value), 0} : decimal_of_double(value);
    char room[SHORTEST_SIZE], *end = room + sizeof room, *out = buffer;
    int count = (int)(end - digits_before(end, d.digits, 1)), leading = count + d.exponent - 1;
    bool is_plain = leading >= -4 && d.exponent <= 0;
    int decimals = is_plain ? -d.exponent : count - 1;
    for (; count <= decimals; count++)
        end[-count - 1] = '0';
    if (value < 0)
        *out++ = '-';
    out = mempcpy(out, end - count, (size_t)(count - decimals));
    if (decimals) {
        *out++ = '.';
        out = mempcpy(out, end - decimals, (size_t)decimals);
    }
    if (!is_plain) {
        const char *exponent = digits_before(end, (uint64_t)abs(leading), 2);
        out = mempcpy(stpcpy(out, leading < 0 ? "e-" : "e+"), exponent, (size_t)(end - exponent));
    }
    *out = '\0';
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
