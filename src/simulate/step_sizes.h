/* A schedule's steps without pow(). Each octave of x = offset + n is cut into segments. Around a
 * segment's centre c, x^-b = c^-b (1 + r)^-b with |r| <= 1/512, and six terms of the binomial
 * series reach rounding error. A step depends on n alone, however it is asked for. */
#pragma once

#include "base/inlining.h"
#include "rules/schedule.h"

#include <math.h>
#include <string.h>

enum { MANTISSA_BITS = 52, SEGMENT_BITS = 8, SEGMENTS = 1 << SEGMENT_BITS };
enum { SERIES_TERMS = 6 };

typedef struct segment {
    double step, inverse; /* c^-b and 1 / c */
} segment;

typedef struct step_sizes {
    double scale, offset, exponent;
    bool by_series; /* false for an exponent too steep for it */
    double series[SERIES_TERMS];
    segment *segments; /* for n from 1 to 2^52 */
    uint64_t first_segment;
} step_sizes;

step_sizes *step_sizes_new(job *job, const schedule *s);

ALWAYS_INLINE uint64_t segment_number(double x) {
    return bits_of(x) >> (MANTISSA_BITS - SEGMENT_BITS);
}

ALWAYS_INLINE segment segment_around(const step_sizes *steps, double x) {
    return steps->segments[segment_number(x) - steps->first_segment];
}

ALWAYS_INLINE double step_in_segment(const double *c, segment around, double x) {
    double r = x * around.inverse - 1, r2 = r * r;
    return around.step * (1 + (r * c[1] + r2 * ((c[2] + r * c[3]) + r2 * (c[4] + r * c[5]))));
}

ALWAYS_INLINE double step_size_at(const step_sizes *steps, double n) {
    double x = steps->offset + n;
    if (RARELY(!steps->by_series))
        return steps->scale * pow(x, -steps->exponent);
    return step_in_segment(steps->series, segment_around(steps, x), x);
}

/* step_size_at for up to STEP_BATCH values of n that rise, in vectors. */
enum { STEP_BATCH = 256 };
void step_sizes_at(const step_sizes *steps, const int64_t *n, double *sizes, size_t count);
/* The same in any order. */
void step_sizes_scattered(const step_sizes *steps, const int64_t *n, double *sizes, size_t count);
/* The same for n = first, first + 1, ... */
void step_sizes_from(const step_sizes *steps, uint64_t first, double *sizes, size_t count);
