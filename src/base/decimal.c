#include "base/decimal.h"

#include <gmp.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 wide;

enum { LAST_POWER = 27, LAST_POWER_IN_DOUBLE = 22 };
/* clang-format off */
static const uint64_t POWERS_OF_FIVE[LAST_POWER + 1] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125,
    95367431640625, 476837158203125, 2384185791015625, 11920928955078125, 59604644775390625,
    298023223876953125, 1490116119384765625, 7450580596923828125};
/* clang-format on */

static uint64_t scaled_far(uint64_t x, int twos, int fives) {
    mpz_t above, below;
    mpz_inits(above, below, nullptr);
    mpz_ui_pow_ui(above, 5, fives > 0 ? fives : 0);
    mpz_ui_pow_ui(below, 5, fives < 0 ? -fives : 0);
    mpz_mul_ui(above, above, x);
    mpz_mul_2exp(twos > 0 ? above : below, twos > 0 ? above : below, abs(twos));
    mpz_tdiv_qr(above, below, above, below);
    uint64_t whole = mpz_get_ui(above) | (mpz_sgn(below) != 0);
    mpz_clears(above, below, nullptr);
    return whole;
}

/* x 2^twos 5^fives or, if that is not whole, the odd number beside it, which compares alike with
 * every even one. */
static inline uint64_t scaled(uint64_t x, int twos, int fives) {
    if (fives < 0 || fives > LAST_POWER || twos > 0 || twos <= -64)
        return scaled_far(x, twos, fives);
    wide product = (wide)x * POWERS_OF_FIVE[fives];
    return (uint64_t)(product >> -twos) | (((uint64_t)product & ~(UINT64_MAX << -twos)) != 0);
}

/* Take the power of ten at which the reals that round to significand 2^exponent span 1 to 10 units.
 * They hold at most one multiple of 10, which is then the shortest decimal; else it is the nearest
 * whole number among them. A `lopsided` float is half as far from the one below it. */
static inline decimal shortest(uint64_t significand, int exponent, bool lopsided) {
    /* -floor(log10(span)); the 400 keeps what is truncated positive. */
    int power = 400 - (int)((exponent + (lopsided ? log2(0.75) : 0)) * (M_LN2 / M_LN10) + 400);
    uint64_t is_open = significand & 1; /* the ends round to an even significand */
    /* These three are in quarters of a unit. */
    uint64_t low = scaled(4 * significand - 2 + lopsided, exponent + power, power) + is_open;
    uint64_t middle = scaled(4 * significand, exponent + power, power);
    uint64_t high = scaled(4 * significand + 2, exponent + power, power) - is_open;
    uint64_t below = middle / 4, ten_below = below / 10 * 10;
    uint64_t units = below + ((middle + (below & 1) > 4 * below + 2) | (4 * below < low));
    units = 4 * ten_below >= low ? ten_below : units;
    units = 4 * (ten_below + 10) <= high ? ten_below + 10 : units;
    return (decimal){units, -power};
}

decimal decimal_of_bits(uint64_t bits, int exponent_bits, int fraction_bits) {
    uint64_t one = UINT64_C(1) << fraction_bits, fraction = bits & (one - 1);
    int top = (1 << exponent_bits) - 1, biased = (int)((bits >> fraction_bits) & (uint64_t)top);
    if (!biased && !fraction)
        return (decimal){0, 0};
    return shortest(biased ? one + fraction : fraction,
                    (biased ? biased : 1) - top / 2 - fraction_bits, !fraction && biased > 1);
}

decimal decimal_of_double(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return decimal_trimmed(decimal_of_bits(bits, 11, 52));
}

decimal decimal_trimmed(decimal d) {
    for (; d.digits && d.digits % 10000 == 0; d.digits /= 10000)
        d.exponent += 4;
    for (; d.digits && d.digits % 10 == 0; d.digits /= 10)
        d.exponent++;
    return d;
}

/* The quotient has at least 63 bits, and its last one stands for any remainder. */
static double nearest_quotient(uint64_t digits, int power) {
    uint64_t divisor = POWERS_OF_FIVE[power];
    int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(divisor);
    wide dividend = (wide)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    return ldexp((double)(quotient | ((wide)quotient * divisor != dividend)), -shift - power);
}

double decimal_nearest(decimal d) {
    int power = abs(d.exponent);
    if (d.digits < UINT64_C(1) << 53 && power <= LAST_POWER_IN_DOUBLE) {
        double scale = (double)(int64_t)POWERS_OF_FIVE[power] * (1 << power);
        return d.exponent < 0 ? (double)(int64_t)d.digits / scale
                              : (double)(int64_t)d.digits * scale;
    }
    if (d.digits && d.exponent <= 0 && power <= LAST_POWER)
        return nearest_quotient(d.digits, power);
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", d.digits, d.exponent);
    return strtod(text, nullptr);
}
