/* Arithmetic on weights for the rules' sample updates. Sums have a fixed order at any vector width.
 */
#pragma once

#include "simulate/engine.h"

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));
typedef double half_lanes __attribute__((vector_size(LANES / 2 * sizeof(double))));
#define LANES_AT(entries) (*(lanes *)(entries))

ALWAYS_INLINE double larger(double a, double b) { return a > b ? a : b; }

ALWAYS_INLINE half_lanes folded(const lanes *terms) {
    return (half_lanes){(*terms)[0], (*terms)[1]} + (half_lanes){(*terms)[2], (*terms)[3]};
}

ALWAYS_INLINE double sum_of(const lanes *terms) {
    half_lanes sums = folded(terms);
    return sums[0] + sums[1];
}

/* As four calls of sum_of, with fewer shuffles. */
ALWAYS_INLINE void sums_of_four(const lanes *terms, double *sums) {
#pragma GCC unroll 2
    for (size_t k = 0; k < 4; k += 2) {
        half_lanes a = folded(terms + k), b = folded(terms + k + 1);
        half_lanes both = (half_lanes){a[0], b[0]} + (half_lanes){a[1], b[1]};
        sums[k] = both[0];
        sums[k + 1] = both[1];
    }
}

/* Several dot products in one pass, which hides each one's latency. `count` must be a constant. */
enum { MOST_DOTS = 5 };
ALWAYS_INLINE void dot_terms(size_t count, const double *const *x, const double *const *weights,
                             size_t width, lanes *sums) {
#pragma GCC unroll 5
    for (size_t k = 0; k < count; k++)
        sums[k] = LANES_AT(x[k]) * LANES_AT(weights[k]);
#pragma GCC unroll 2
    for (size_t i = LANES; i < width; i += LANES)
#pragma GCC unroll 5
        for (size_t k = 0; k < count; k++)
            sums[k] += LANES_AT(x[k] + i) * LANES_AT(weights[k] + i);
}

ALWAYS_INLINE void dots(size_t count, const double *const *x, const double *const *weights,
                        size_t width, double *results) {
    lanes sums[MOST_DOTS];
    dot_terms(count, x, weights, width, sums);
#pragma GCC unroll 5
    for (size_t k = 0; k < count; k++)
        results[k] = sum_of(&sums[k]);
}

ALWAYS_INLINE void add_multiple(double *weights, double factor, const double *x, size_t width) {
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i += LANES)
        LANES_AT(weights + i) += factor * LANES_AT(x + i);
}

ALWAYS_INLINE void add_to_both(double *first, double first_factor, double *second,
                               double second_factor, const double *x, size_t width) {
#pragma GCC unroll 2
    for (size_t i = 0; i < width; i += LANES) {
        lanes entries = LANES_AT(x + i);
        LANES_AT(first + i) += first_factor * entries;
        LANES_AT(second + i) += second_factor * entries;
    }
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

/* As integers, which leaves the floating-point units to the update. False for NaN. */
ALWAYS_INLINE bool is_smaller(double x, double limit) {
    return bits_of(x) << 1 < bits_of(limit) << 1;
}
ALWAYS_INLINE bool is_finite(double x) { return is_smaller(x, INFINITY); }

/* Reads up to the next multiple of LANES. */
ALWAYS_INLINE bool all_finite(const double *entries, size_t count) {
    lanes zeros = {0};
    for (size_t i = 0; i < count; i += LANES)
        zeros += 0 * LANES_AT(entries + i);
    return sum_of(&zeros) == 0;
}

ALWAYS_INLINE bool rate_is_finite(const learner *l) {
    return l->eta == 0 || is_finite(l->scalars.reward_rate);
}

/* A change of so small a size cannot carry a finite number past the largest. */
ALWAYS_INLINE bool finite_after(const learner *l, double change) {
    return !RARELY(!is_smaller(change, 1e290)) ||
           (all_finite(l->weights, l->room) && isfinite(l->scalars.reward_rate));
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
