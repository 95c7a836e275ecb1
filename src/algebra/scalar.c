/* Runs of entries. Each loop is small enough for the compiler to give doubles a vector form. */
#include "algebra/scalar.h"

#include "base/inlining.h"

#define AT(scalars) scalar_at(algebra, scalars, i)

enum { LONG_SUM_BITS = 10000, PARTS = 16 };
static const char LONG_SUM[] = "a sum of fractions with unrelated denominators";

void *scalars_new(algebra algebra, size_t count) {
    double digits = algebra.field == BALLS ? (double)algebra.precision / 8 : 0;
    job_require_memory(algebra.job, (double)count * (algebra.field == DOUBLES ? 8 : 64 + digits),
                       "a matrix of this problem");
    if (algebra.field == DOUBLES)
        return NEW(algebra.job, double, count);
    job_charge(algebra.job, (double)count * (algebra.field == BALLS ? 1e-7 : 3e-7),
               "building an exact matrix");
    return algebra.field == BALLS ? (void *)new_arb(algebra.job, count)
                                  : (void *)new_fmpq(algebra.job, count);
}

/* In partial sums, so that no addition waits for the last. nullptr stands for ones. */
EVERY_WIDTH static double add_doubles(double sum, const double *a, const double *b, size_t count) {
    size_t whole = count - count % PARTS;
    if (whole) {
        double parts[PARTS] = {};
        for (size_t i = 0; i < whole; i += PARTS)
            for (size_t j = 0; j < PARTS; j++)
                parts[j] += b ? a[i + j] * b[i + j] : a[i + j];
        for (size_t j = 0; j < PARTS; j++)
            sum += parts[j];
    }
    for (size_t i = whole; i < count; i++)
        sum += b ? a[i] * b[i] : a[i];
    return sum;
}

void scalars_add_up(algebra algebra, void *sum, const void *entries, size_t count) {
    if (algebra.field == DOUBLES) {
        *(double *)sum = add_doubles(*(double *)sum, entries, nullptr, count);
        return;
    }
    /* Unrelated denominators multiply, and whoever divides by the sum pays for each entry again. */
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        scalar_add(algebra, sum, sum, scalar_at(algebra, entries, i));
        double bits = algebra.field == RATIONALS ? (double)fmpq_height_bits(sum) : 0;
        if (bits > LONG_SUM_BITS) {
            seconds = 5e-13 * bits * bits * (double)count;
            job_require_budget(algebra.job, seconds, LONG_SUM);
        }
    }
    if (seconds > 0)
        job_charge(algebra.job, seconds, LONG_SUM);
}

void scalars_add_products(algebra algebra, void *sum, const void *a, const void *b, size_t count) {
    if (algebra.field == DOUBLES)
        *(double *)sum = add_doubles(*(double *)sum, a, b, count);
    else
        for (size_t i = 0; i < count; i++)
            scalar_addmul(algebra, sum, AT(a), AT(b));
}

void scalars_set(algebra algebra, void *x, const void *a, size_t count) {
    for (size_t i = 0; i < count; i++)
        scalar_set(algebra, AT(x), AT(a));
}

void scalars_scale(algebra algebra, void *restrict x, const void *factor, const void *a,
                   size_t count) {
    for (size_t i = 0; i < count; i++)
        scalar_mul(algebra, AT(x), factor, AT(a));
}

void scalars_add_scaled(algebra algebra, void *restrict x, const void *factor, const void *a,
                        size_t count) {
    for (size_t i = 0; i < count; i++)
        scalar_addmul(algebra, AT(x), factor, AT(a));
}

void scalars_combine(algebra algebra, void *x, const void *a, const void *b, bool subtracts,
                     size_t count) {
    for (size_t i = 0; i < count; i++)
        if (subtracts)
            scalar_sub(algebra, AT(x), AT(a), AT(b));
        else
            scalar_add(algebra, AT(x), AT(a), AT(b));
}

void scalar_set_rational(algebra algebra, void *x, const fmpq_t exact) {
    if (algebra.field == DOUBLES)
        *(double *)x = rational_nearest(exact);
    else if (algebra.field == BALLS)
        arb_set_fmpq(x, exact, algebra.precision);
    else
        fmpq_set(x, exact);
}

void scalar_set_exactly(algebra algebra, void *x, number exact) {
    fmpq_t rational;
    fmpq_init(rational);
    rational_from_number(rational, exact);
    scalar_set_rational(algebra, x, rational);
    fmpq_clear(rational);
}
