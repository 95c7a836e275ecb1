/* Eight doubles side by side. Each lane's arithmetic and the order of sums are fixed, so that every
 * processor gives the same bits. */
#pragma once

#include "base/inlining.h"

#include <math.h>

enum { LANES = 8 };

#define DOUBLES_IN_VECTOR(n)                                                                       \
    __attribute__((vector_size((n) * sizeof(double)), aligned(8), may_alias))
typedef double eight_doubles DOUBLES_IN_VECTOR(8);
typedef double four_doubles DOUBLES_IN_VECTOR(4);
typedef double two_doubles DOUBLES_IN_VECTOR(2);

/* GCC keeps a vector that is wider than the registers in memory. So lanes come both whole and in
 * halves; `wide` is a constant that says which counts, and the other is dead code. */
typedef struct lanes {
    eight_doubles whole;
    four_doubles low, high;
    bool wide;
} lanes;

ALWAYS_INLINE lanes lanes_at(bool wide, const double *entries) {
    const four_doubles *halves = (const four_doubles *)entries;
    return (lanes){*(const eight_doubles *)entries, halves[0], halves[1], wide};
}

ALWAYS_INLINE void put_lanes(double *entries, lanes a) {
    if (a.wide) {
        *(eight_doubles *)entries = a.whole;
    } else {
        ((four_doubles *)entries)[0] = a.low;
        ((four_doubles *)entries)[1] = a.high;
    }
}

ALWAYS_INLINE lanes times(lanes a, lanes b) {
    return (lanes){a.whole * b.whole, a.low * b.low, a.high * b.high, a.wide};
}

ALWAYS_INLINE lanes scaled(double factor, lanes a) {
    return (lanes){factor * a.whole, factor * a.low, factor * a.high, a.wide};
}

ALWAYS_INLINE lanes negated(lanes a) { return (lanes){-a.whole, -a.low, -a.high, a.wide}; }

ALWAYS_INLINE lanes shifted(double term, lanes a) {
    return (lanes){term + a.whole, term + a.low, term + a.high, a.wide};
}

/* a b + c with one rounding. Compilers make one instruction of each vector's worth. */
ALWAYS_INLINE lanes fused(lanes a, lanes b, lanes c) {
#define LANE(part, i) fma(a.part[i], b.part[i], c.part[i])
#define FOUR(part, i) LANE(part, i), LANE(part, (i) + 1), LANE(part, (i) + 2), LANE(part, (i) + 3)
    return (lanes){{FOUR(whole, 0), FOUR(whole, 4)}, {FOUR(low, 0)}, {FOUR(high, 0)}, a.wide};
#undef FOUR
#undef LANE
}

/* a + x b */
ALWAYS_INLINE lanes plus_scaled(lanes a, double x, lanes b) {
    return fused(b, (lanes){{x, x, x, x, x, x, x, x}, {x, x, x, x}, {x, x, x, x}}, a);
}

#define PICK __builtin_shufflevector

/* Adds the high half to the low. */
ALWAYS_INLINE lanes folded(lanes a) {
    if (a.wide)
        a.low = PICK(a.whole, a.whole, 0, 1, 2, 3) + PICK(a.whole, a.whole, 4, 5, 6, 7);
    else
        a.low += a.high;
    return a;
}

/* The sum of a's lanes and that of b's, for the work of one. */
ALWAYS_INLINE two_doubles sums_of(lanes a, lanes b) {
    four_doubles x = folded(a).low, y = folded(b).low;
    four_doubles both = PICK(x, y, 0, 4, 2, 6) + PICK(x, y, 1, 5, 3, 7);
    return PICK(both, both, 0, 1) + PICK(both, both, 2, 3);
}

ALWAYS_INLINE double sum_of(lanes a) {
    four_doubles x = folded(a).low, pairs = x + PICK(x, x, 1, 0, 3, 2);
    return pairs[0] + pairs[2];
}
#undef PICK
