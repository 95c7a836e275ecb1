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

EVERY_WIDTH static void fill_in_segment(const step_sizes *steps, const double *n, double *sizes, size_t count) {
    double offset = steps->offset, series[SERIES_TERMS];
    memcpy(series, steps->series, sizeof series);
    segment around = segment_around(steps, offset + n[0]);
    for (size_t i = 0; i < count; i++)
        sizes[i] = step_in_segment(series, around, offset + n[i]);
}

EVERY_WIDTH static void fill_across_segments(const step_sizes *steps, const double *n, double *sizes, size_t count) {
    double offset = steps->offset, series[SERIES_TERMS];
    memcpy(series, steps->series, sizeof series);
    segment around[STEP_BATCH];
    for (size_t i = 0; i < count; i++)
        around[i] = segment_around(steps, offset + n[i]);
    for (size_t i = 0; i < count; i++)
        sizes[i] = step_in_segment(series, around[i], offset + n[i]);
}

void step_sizes_scattered(const step_sizes *steps, const double *n, double *sizes, size_t count) {
    if (steps->by_series)
        fill_across_segments(steps, n, sizes, count);
    else
        for (size_t i = 0; i < count; i++)
            sizes[i] = step_size_at(steps, n[i]);
}

void step_sizes_at(const step_sizes *steps, const double *n, double *sizes, size_t count) {
    if (count && steps->by_series &&
        segment_number(steps->offset + n[0]) == segment_number(steps->offset + n[count - 1]))
        fill_in_segment(steps, n, sizes, count);
    else
        step_sizes_scattered(steps, n, sizes, count);
}

EVERY_WIDTH static void count_from(double first, double *sizes, int count) {
    for (int i = 0; i < count; i++)
        sizes[i] = first + i;
}

void step_sizes_from(const step_sizes *steps, uint64_t first, double *sizes, size_t count) {
    count_from((double)first, sizes, (int)count);
    step_sizes_at(steps, sizes, sizes, count);
}
