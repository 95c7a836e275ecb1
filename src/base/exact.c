#include "base/exact.h"

#include "base/decimal.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE_CLEAR(name, type)                                                                   \
    static void clear_##name(void *block, size_t count) {                                          \
        for (size_t i = 0; i < count; i++)                                                         \
            name##_clear((type *)block + i);                                                       \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define DEFINE_VECTOR(name, type)                                                                  \
    DEFINE_CLEAR(name, type)                                                                       \
    type *new_##name(job *job, size_t count) {                                                     \
        type *vector = job_alloc_cleared_by(job, count, sizeof(type), clear_##name);               \
        for (size_t i = 0; i < count; i++)                                                         \
            name##_init(vector + i);                                                               \
        return vector;                                                                             \
    }

/* FLINT aborts when it runs out of memory, so the size is checked first. */
#define DEFINE_MATRIX(name, type)                                                                  \
    DEFINE_CLEAR(name, type)                                                                       \
    type *new_##name(job *job, size_t rows, size_t columns) {                                      \
        type *matrix = nullptr;                                                                    \
        job_require_memory(job, (double)rows * (double)columns * sizeof *matrix->entries,          \
                           "an exact matrix");                                                     \
        matrix = job_alloc_cleared_by(job, 1, sizeof(type), clear_##name);                         \
        name##_init(matrix, (slong)rows, (slong)columns);                                          \
        return matrix;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_VECTOR(fmpz, fmpz)
DEFINE_VECTOR(fmpq, fmpq)
DEFINE_VECTOR(arb, arb_struct)
DEFINE_VECTOR(acb, acb_struct)
DEFINE_VECTOR(fmpz_poly, fmpz_poly_struct)
DEFINE_VECTOR(fmpq_poly, fmpq_poly_struct)
DEFINE_VECTOR(arb_poly, arb_poly_struct)
DEFINE_MATRIX(fmpz_mat, fmpz_mat_struct)
DEFINE_MATRIX(fmpq_mat, fmpq_mat_struct)
DEFINE_MATRIX(arb_mat, arb_mat_struct)
DEFINE_MATRIX(acb_mat, acb_mat_struct)

/* Reads a well-formed decimal, up to a slash or the end. */
static void read_decimal(fmpq_t rational, const char *text) {
    char digits[LONGEST_NUMBER + 1];
    size_t count = 0;
    long exponent = 0;
    bool after_point = false;
    for (; *text && !strchr("eE/", *text); text++) {
        after_point |= *text == '.';
        if (*text == '-' || (*text >= '0' && *text <= '9')) {
            digits[count++] = *text;
            exponent -= after_point;
        }
    }
    digits[count] = '\0';
    if (*text == 'e' || *text == 'E')
        exponent += strtol(text + 1, nullptr, 10);

    fmpz *numerator = fmpq_numref(rational);
    fmpz *power = fmpq_denref(rational);
    if (count <= 18)
        fmpz_set_si(numerator, strtol(digits, nullptr, 10));
    else
        fmpz_set_str(numerator, digits, 10);
    fmpz_set_ui(power, 10);
    fmpz_pow_ui(power, power, (ulong)labs(exponent));
    if (exponent > 0) {
        fmpz_mul(numerator, numerator, power);
        fmpz_one(power);
    }
    fmpq_canonicalise(rational);
}

/* 2 and 5 are the only factors that can cancel. */
static void read_double(fmpq_t rational, double value) {
    decimal d = decimal_of_double(value);
    int twos = d.exponent, fives = d.exponent;
    for (; twos < 0 && d.digits % 2 == 0; twos++)
        d.digits /= 2;
    for (; fives < 0 && d.digits % 5 == 0; fives++)
        d.digits /= 5;
    fmpz *power = fmpq_denref(rational);
    fmpz_set_si(fmpq_numref(rational), value < 0 ? -(slong)d.digits : (slong)d.digits);
    fmpz_set_ui(power, 5);
    fmpz_pow_ui(power, power, (ulong)abs(fives));
    fmpz_mul_2exp(power, power, (ulong)abs(twos));
    if (d.exponent > 0) {
        fmpz_mul(fmpq_numref(rational), fmpq_numref(rational), power);
        fmpz_one(power);
    }
}

void rational_from_number(fmpq_t rational, number exact) {
    const char *text = exact.text;
    if (!text) {
        read_double(rational, exact.value);
        return;
    }
    read_decimal(rational, text);
    const char *slash = strchr(text, '/');
    if (slash) {
        fmpq_t denominator;
        fmpq_init(denominator);
        read_decimal(denominator, slash + 1);
        fmpq_div(rational, rational, denominator);
        fmpq_clear(denominator);
    }
}

double rational_nearest(const fmpq_t rational) {
    const fmpz *numerator = fmpq_numref(rational);
    const fmpz *denominator = fmpq_denref(rational);
    if (fmpz_bits(numerator) <= 53 && fmpz_bits(denominator) <= 53)
        return fmpz_get_d(numerator) / fmpz_get_d(denominator);
    /* A subnormal has fewer than 53 bits, so only the last step may round to the nearest. Before
     * that, a bit far below the others stands for any remainder. */
    arf_t cut, remainder;
    arf_init(cut);
    arf_init(remainder);
    if (arf_set_fmpq(cut, rational, 64, ARF_RND_DOWN))
        arf_mul_2exp_si(remainder, cut, -64);
    arf_add(cut, cut, remainder, 128, ARF_RND_DOWN);
    double value = arf_get_d(cut, ARF_RND_NEAR);
    arf_clear(cut);
    arf_clear(remainder);
    return value;
}

double rational_bound(const fmpq_t rational, arf_rnd_t side) {
    int outward = side == ARF_RND_CEIL ? 1 : -1;
    double bound = fmax(-DBL_MAX, fmin(DBL_MAX, rational_nearest(rational)));
    fmpq_t printed;
    fmpq_init(printed);
    while (isfinite(bound)) {
        rational_from_number(printed, (number){bound, nullptr});
        if (fmpq_cmp(printed, rational) * outward >= 0)
            break;
        bound = nextafter(bound, outward * (double)INFINITY);
    }
    fmpq_clear(printed);
    return bound;
}

char *integer_text(job *job, const fmpz_t integer) {
    return fmpz_get_str(NEW(job, char, fmpz_sizeinbase(integer, 10) + 2), 10, integer);
}

char *rational_text(job *job, const fmpq_t rational) {
    size_t size =
        fmpz_sizeinbase(fmpq_numref(rational), 10) + fmpz_sizeinbase(fmpq_denref(rational), 10) + 3;
    return fmpq_get_str(NEW(job, char, size), 10, rational);
}

number number_from_rational(job *job, const fmpq_t rational) {
    number exact = {rational_nearest(rational), nullptr};
    fmpq *shortest = new_fmpq(job, 1);
    if (isfinite(exact.value))
        rational_from_number(shortest, exact);
    if (!fmpq_equal(shortest, rational))
        exact.text = rational_text(job, rational);
    job_free(job, shortest);
    if (exact.text && strlen(exact.text) > LONGEST_NUMBER)
        job_fail(job, RLSTAB_TOO_LARGE, "a number is longer than the limit of %d characters",
                 LONGEST_NUMBER);
    return exact;
}
