/* Exact conversions between binary and decimal, many times as fast as printf and strtod. */
#pragma once

#include <stdint.h>

typedef struct decimal {
    uint64_t digits;
    int exponent; /* of ten */
} decimal;

/* The shortest decimal, and the nearest such, that rounds to the finite float with these bits. The
 * sign bit is passed over, and the digits may end in zeros. */
decimal decimal_of_bits(uint64_t bits, int exponent_bits, int fraction_bits);
decimal decimal_of_double(double value); /* likewise, but with no zero at the end */

decimal decimal_trimmed(decimal d); /* with no zero at the end */
double decimal_nearest(decimal d);
