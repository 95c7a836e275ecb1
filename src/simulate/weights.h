/* Plain arithmetic on arrays of weights, which may be huge or not finite. */
#pragma once

#include "base/inlining.h"

#include <math.h>

ALWAYS_INLINE double larger(double a, double b) { return a > b ? a : b; }

ALWAYS_INLINE void multiply_all(double *weights, double factor, size_t count) {
    for (size_t i = 0; i < count; i++)
        weights[i] *= factor;
}

static inline void copy_rows(double *to, size_t to_width, const double *from, size_t from_width,
                             size_t rows) {
    size_t width = to_width < from_width ? to_width : from_width;
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_width, from + row * from_width, width * sizeof(double));
}

/* Infinite if any entry is not finite. */
static inline double largest_size(const double *entries, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(entries[i]) <= largest))
            largest = isnan(entries[i]) ? INFINITY : fabs(entries[i]);
    return largest;
}

/* The Euclidean distance to the vector whose entries are all `centre`, with no square that could
 * overflow or vanish. */
static inline double norm_around(double centre, const double *entries, size_t count) {
    double unit = fmax(largest_size(entries, count), fabs(centre)), sum = 0;
    if (unit == 0 || !isfinite(unit))
        return unit;
    unit = ldexp(1, ilogb(unit));
    for (size_t i = 0; i < count; i++) {
        double entry = entries[i] / unit - centre / unit;
        sum += entry * entry;
    }
    return unit * sqrt(sum);
}
