/* One entry of a matrix, in whichever field. A result may be one of the operands. */
#pragma once

#include "algebra/matrix.h"
#include "base/exact.h"

#include <math.h>

void *scalars_new(algebra algebra, size_t count); /* zeros */
/* sum += entries[0] + ... + entries[count - 1] */
void scalars_add_up(algebra algebra, void *sum, const void *entries, size_t count);
/* sum += a[0] b[0] + ... + a[count - 1] b[count - 1] */
void scalars_add_products(algebra algebra, void *sum, const void *a, const void *b, size_t count);
/* Entry by entry: x = a, x = factor a, x += factor a, and x = a + b or a - b. */
void scalars_set(algebra algebra, void *x, const void *a, size_t count);
void scalars_scale(algebra algebra, void *x, const void *factor, const void *a, size_t count);
void scalars_add_scaled(algebra algebra, void *x, const void *factor, const void *a, size_t count);
void scalars_combine(algebra algebra, void *x, const void *a, const void *b, bool subtracts,
                     size_t count);

static inline void *scalar_at(algebra algebra, const void *scalars, size_t index) {
    size_t size = algebra.field == DOUBLES ? sizeof(double)
                  : algebra.field == BALLS ? sizeof(arb_struct)
                                           : sizeof(fmpq);
    return (char *)scalars + index * size;
}

void scalar_set_rational(algebra algebra, void *x, const fmpq_t exact); /* rounded or enclosed */
void scalar_set_exactly(algebra algebra, void *x, number exact); /* for balls and rationals */

static inline void scalar_set_number(algebra algebra, void *x, number exact) {
    if (algebra.field == DOUBLES)
        *(double *)x = exact.value;
    else
        scalar_set_exactly(algebra, x, exact);
}

static inline void scalar_set(algebra algebra, void *x, const void *a) {
    if (algebra.field == DOUBLES)
        *(double *)x = *(const double *)a;
    else if (algebra.field == BALLS)
        arb_set(x, a);
    else
        fmpq_set(x, a);
}

/* For a ball: exactly zero. */
static inline bool scalar_is_zero(algebra algebra, const void *a) {
    return algebra.field == DOUBLES ? *(const double *)a == 0
           : algebra.field == BALLS ? arb_is_zero(a)
                                    : fmpq_is_zero(a);
}

static inline bool scalar_is_one(algebra algebra, const void *a) {
    return algebra.field == DOUBLES ? *(const double *)a == 1
           : algebra.field == BALLS ? arb_is_one(a)
                                    : fmpq_is_one(a);
}

/* x = max(x, a), for doubles and balls. A NaN stays. */
static inline void scalar_keep_larger(algebra algebra, void *x, const void *a) {
    if (algebra.field == BALLS)
        arb_max(x, x, a, algebra.precision);
    else if (isnan(*(const double *)a) || *(const double *)a > *(double *)x)
        *(double *)x = *(const double *)a;
}

#define DEFINE_OPERATION(name, statement)                                                          \
    static inline void scalar_##name(algebra algebra, void *x, const void *a, const void *b) {     \
        if (algebra.field == DOUBLES)                                                              \
            *(double *)x statement;                                                                \
        else if (algebra.field == BALLS)                                                           \
            arb_##name(x, a, b, algebra.precision);                                                \
        else                                                                                       \
            fmpq_##name(x, a, b);                                                                  \
    }
/* clang-format off */
DEFINE_OPERATION(add, = *(const double *)a + *(const double *)b)
DEFINE_OPERATION(sub, = *(const double *)a - *(const double *)b)
DEFINE_OPERATION(mul, = *(const double *)a * *(const double *)b)
DEFINE_OPERATION(div, = *(const double *)a / *(const double *)b) /* b is not zero */
DEFINE_OPERATION(addmul, += *(const double *)a * *(const double *)b)
/* clang-format on */
#undef DEFINE_OPERATION
