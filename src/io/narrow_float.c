#include "io/narrow_float.h"

#include "base/decimal.h"

#include <math.h>

static inline double widened(uint32_t bits, int exponent_bits, int fraction_bits) {
    uint32_t sign = UINT32_C(1) << (exponent_bits + fraction_bits), size = bits & (sign - 1);
    uint32_t infinity = sign - (UINT32_C(1) << fraction_bits);
    double real = size < infinity
                      ? decimal_nearest(decimal_of_bits(size, exponent_bits, fraction_bits))
                  : size == infinity ? INFINITY
                                     : NAN;
    return size && bits & sign ? -real : real;
}

double decimal_of_float32(uint32_t bits) { return widened(bits, 8, 23); }

double decimal_of_float16(uint16_t bits) { return widened(bits, 5, 10); }
