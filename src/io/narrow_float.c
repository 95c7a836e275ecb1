/* Take the power of ten, 10^p, at which the reals that round to the float span 1 to 10 units. They
 * hold at most one multiple of 10, which is then the shortest decimal; else it is the whole number
 * among them that is nearest to the float. */
#include "io/narrow_float.h"

#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAST_EXACT_POWER = 22,   /* of ten, in a double */
    LAST_EXACT_SCALING = 11, /* 26 bits times 5^11 fit in a double */
    TEXT_SIZE = 140
};
static const long double WIDE_POWERS[] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L,
    1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L,
    1e24L, 1e25L, 1e26L, 1e27L, 1e28L, 1e29L, 1e30L, 1e31L, 1e32L, 1e33L, 1e34L, 1e35L,
    1e36L, 1e37L, 1e38L, 1e39L, 1e40L, 1e41L, 1e42L, 1e43L, 1e44L, 1e45L};
static const double POWERS[] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
    1e32, 1e33, 1e34, 1e35, 1e36, 1e37, 1e38, 1e39, 1e40, 1e41, 1e42, 1e43, 1e44, 1e45};

typedef struct scale {
    int power;
    double factor; /* about 10^power */
} scale;

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static scale scale_of(int power) {
    return (scale){power, power < 0 ? 1 / POWERS[-power] : POWERS[power]};
}

static int compare_exactly(double units, int power, double real) {
    char left[TEXT_SIZE], right[TEXT_SIZE];
    snprintf(left, sizeof left, "%.1fe%d", units, -power);
    snprintf(right, sizeof right, "%.120e", real);
    return number_compare((number){1, left}, (number){1, right});
}

/* The sign of units / 10^power - real. The product below is off by less than 1e-7. */
static inline int compare(double units, scale s, double real) {
    double excess = units - real * s.factor;
    if (fabs(excess) < 1e-6 && (s.power < 0 || s.power > LAST_EXACT_SCALING))
        return compare_exactly(units, s.power, real);
    return (excess > 0) - (excess < 0);
}

/* The double nearest to units / 10^power. */
static double nearest_double(int64_t units, int power) {
    if (abs(power) <= LAST_EXACT_POWER)
        return power < 0 ? (double)units * POWERS[-power] : (double)units / POWERS[power];
    long double wide = power < 0 ? units * WIDE_POWERS[-power] : units / WIDE_POWERS[power];
    long double error = 2 * LDBL_EPSILON * wide;
    if ((double)(wide - error) == (double)(wide + error))
        return (double)wide;
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%lde%d", (long)units, -power);
    return strtod(text, NULL);
}

/* For significand * 2^exponent > 0. A `lopsided` one is half as far from the float below it. */
static inline double shortest(uint32_t significand, int exponent, bool lopsided) {
    double gap = power_of_two(exponent), real = significand * gap;
    double low = real - gap * (lopsided ? 0.25 : 0.5), high = real + gap * 0.5;
    /* -floor(log10(gap)); the 64 keeps what is truncated positive. */
    scale s = scale_of(64 - (int)(exponent * (M_LN2 / M_LN10) + 64));
    if ((high - low) * s.factor < 1)
        s = scale_of(s.power + 1);
    int margin = (int)(significand & 1); /* the ends round to an even significand */
    int64_t below = (int64_t)(real * s.factor), ten_below = below / 10 * 10;
    int side = compare((double)below + 0.5, s, real);
    bool rounds_up = (side < (int)(below & 1)) | (compare((double)below, s, low) < margin);
    int64_t units = below + rounds_up;
    units = compare((double)ten_below, s, low) >= margin ? ten_below : units;
    units = compare((double)ten_below + 10, s, high) <= -margin ? ten_below + 10 : units;
    return nearest_double(units, s.power);
}

static inline double decimal_of(uint32_t bits, int exponent_bits, int fraction_bits) {
    uint32_t one = UINT32_C(1) << fraction_bits, fraction = bits & (one - 1);
    int top = (1 << exponent_bits) - 1, biased = (int)(bits >> fraction_bits) & top;
    double sign = bits >> (exponent_bits + fraction_bits) ? -1 : 1;
    if (biased == top)
        return fraction ? NAN : sign * INFINITY;
    if (!biased && !fraction)
        return 0;
    return sign * shortest(biased ? one + fraction : fraction,
                           (biased ? biased : 1) - top / 2 - fraction_bits,
                           !fraction && biased > 1);
}

double decimal_of_float32(uint32_t bits) { return decimal_of(bits, 8, 23); }

double decimal_of_float16(uint16_t bits) { return decimal_of(bits, 5, 10); }
