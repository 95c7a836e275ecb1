/* Arithmetic on weights for the rules' sample updates. Sums have a fixed order at any vector width.
 */
#pragma once

#include "simulate/engine.h"

enum { LANES = 4 };
typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

ALWAYS_INLINE double dot(const double *x, const double *weights, size_t width) {
    size_t i = 0;
    double sum = 0;
    if (width >= LANES) {
        lanes sums = *(const lanes *)x * *(const lanes *)weights;
        for (i = LANES; i + LANES <= width; i += LANES)
            sums += *(const lanes *)(x + i) * *(const lanes *)(weights + i);
        sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
    for (; i < width; i++)
        sum += x[i] * weights[i];
    return sum;
}

ALWAYS_INLINE void add_multiple(double *weights, double factor, const double *x, size_t width) {
    size_t i = 0;
    for (; i + LANES <= width; i += LANES)
        *(lanes *)(weights + i) += factor * *(const lanes *)(x + i);
    for (; i < width; i++)
        weights[i] += factor * x[i];
}

ALWAYS_INLINE void multiply_all(double *weights, double factor, size_t count) {
    for (size_t i = 0; i < count; i++)
        weights[i] *= factor;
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
