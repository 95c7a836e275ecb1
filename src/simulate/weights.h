/* Arithmetic on weights for the rules' sample updates. Sums have a fixed order at any vector width.
 */
#pragma once

#include "simulate/engine.h"

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));
typedef double half_lanes __attribute__((vector_size(LANES / 2 * sizeof(double))));
#define LANES_AT(entries) (*(lanes *)(entries))

ALWAYS_INLINE double larger(double a, double b) { return a > b ? a : b; }

ALWAYS_INLINE double sum_of(const lanes *terms) {
    half_lanes halves[2];
    __builtin_memcpy(halves, terms, sizeof halves);
    half_lanes sums = halves[0] + halves[1];
    return sums[0] + sums[1];
}

/* Several dot products in one pass, which hides each one's latency. `count` must be a constant. */
enum { MOST_DOTS = 5 };
ALWAYS_INLINE void dots(size_t count, const double *const *x, const double *const *weights,
                        size_t width, double *results) {
    lanes sums[MOST_DOTS];
#pragma GCC unroll 5
    for (size_t k = 0; k < count; k++)
        sums[k] = LANES_AT(x[k]) * LANES_AT(weights[k]);
#pragma GCC unroll 2
    for (size_t i = LANES; i < width; i += LANES)
#pragma GCC unroll 5
        for (size_t k = 0; k < count; k++)
            sums[k] += LANES_AT(x[k] + i) * LANES_AT(weights[k] + i);
#pragma GCC unroll 5
    for (size_t k = 0; k < count; k++)
        results[k] = sum_of(&sums[k]);
}

ALWAYS_INLINE void add_multiple(double *weights, double factor, const double *x, size_t width) {
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i += LANES)
        LANES_AT(weights + i) += factor * LANES_AT(x + i);
}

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

/* Whether the weights are finite after `weights = decay weights + change x`, for a row x of the
 * features. It looks at them only when a running bound nears the largest double. */
ALWAYS_INLINE bool still_finite(learner *l, double decay, double change) {
    l->scalars.bound = fabs(decay) * l->scalars.bound + fabs(change) * l->largest_feature;
    if (!RARELY(!(l->scalars.bound < 1e308)))
        return true;
    l->scalars.bound = largest_size(l->weights, l->count);
    return isfinite(l->scalars.bound);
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
