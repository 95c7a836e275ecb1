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
    segment parts[SEGMENTS]; /* of the octave from 1 to 2 */
    for (int i = 0; i < SEGMENTS; i++) {
        double centre = 1 + (i + 0.5) / SEGMENTS;
        parts[i] = (segment){pow(centre, -b), 1 / centre};
    }
    int first = ilogb(s->offset + 1), last = ilogb(s->offset + 0x1p52);
    segment *next = steps->segments = NEW(job, segment, (size_t)(last - first + 1) * SEGMENTS);
    steps->first_segment = segment_number(ldexp(1, first));
    for (int e = first; e <= last; e++) {
        segment octave = {steps->scale * pow(ldexp(1, e), -b), ldexp(1, -e)};
        for (int i = 0; i < SEGMENTS; i++)
            *next++ = (segment){octave.step * parts[i].step, octave.inverse * parts[i].inverse};
    }
    return steps;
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
    uint64_t places[STEP_BATCH];
    for (size_t i = 0; i < count; i++)
        places[i] = segment_number(offset + real_of(n[i])) - steps->first_segment;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        around[i] = steps->segments[places[i]];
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
