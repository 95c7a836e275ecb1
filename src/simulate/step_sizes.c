#include "simulate/step_sizes.h"

step_sizes *step_sizes_new(job *job, const schedule *s) {
    step_sizes *steps = NEW(job, step_sizes, 1);
    double b = s->exponent.value;
    steps->scale = s->scale.value;
    steps->offset = s->offset;
    steps->exponent = b;
    steps->by_series = b <= 2;
    steps->series[0] = 1;
    for (int k = 1; k < SERIES_TERMS; k++)
        steps->series[k] = steps->series[k - 1] * (1 - b - k) / k;
    for (int i = 0; i < SEGMENTS; i++) {
        double centre = 1 + (i + 0.5) / SEGMENTS;
        steps->segments[i] = (segment){pow(centre, -b), 1 / centre};
    }
    const int bias = OCTAVES / 2 - 1;
    for (int e = ilogb(s->offset + 1); e <= ilogb(s->offset + 0x1p64); e++)
        steps->octaves[e + bias] = (segment){steps->scale * pow(ldexp(1, e), -b), ldexp(1, -e)};
    return steps;
}

/* Exact below 2^52. Unlike a cast, it has a vector form. */
ALWAYS_INLINE double real_of(int64_t n) {
    union {
        int64_t bits;
        double real;
    } shifted = {.real = 0x1p52};
    shifted.bits |= n;
    return shifted.real - 0x1p52;
}

EVERY_WIDTH static void fill_in_segment(const step_sizes *steps, const int64_t *n, double *sizes,
                                        size_t count) {
    double offset = steps->offset, series[SERIES_TERMS];
    memcpy(series, steps->series, sizeof series);
    segment around = segment_around(steps, offset + real_of(n[0]));
    for (size_t i = 0; i < count; i++)
        sizes[i] = step_in_segment(series, around, offset + real_of(n[i]));
}

EVERY_WIDTH static void fill_across_segments(const step_sizes *steps, const int64_t *n,
                                             double *sizes, size_t count) {
    double offset = steps->offset, series[SERIES_TERMS];
    memcpy(series, steps->series, sizeof series);
    segment around[STEP_BATCH];
    for (size_t i = 0; i < count; i++)
        around[i] = segment_around(steps, offset + real_of(n[i]));
    for (size_t i = 0; i < count; i++)
        sizes[i] = step_in_segment(series, around[i], offset + real_of(n[i]));
}

void step_sizes_scattered(const step_sizes *steps, const int64_t *n, double *sizes, size_t count) {
    if (steps->by_series)
        fill_across_segments(steps, n, sizes, count);
    else
        for (size_t i = 0; i < count; i++)
            sizes[i] = step_size_at(steps, real_of(n[i]));
}

void step_sizes_at(const step_sizes *steps, const int64_t *n, double *sizes, size_t count) {
    if (count && steps->by_series &&
        segment_number(steps->offset + real_of(n[0])) ==
            segment_number(steps->offset + real_of(n[count - 1])))
        fill_in_segment(steps, n, sizes, count);
    else
        step_sizes_scattered(steps, n, sizes, count);
}

void step_sizes_from(const step_sizes *steps, uint64_t first, double *sizes, size_t count) {
    int64_t n[STEP_BATCH];
    for (size_t i = 0; i < STEP_BATCH; i++)
        n[i] = (int64_t)(first + i);
    step_sizes_at(steps, n, sizes, count);
}
