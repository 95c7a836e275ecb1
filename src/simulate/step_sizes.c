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

EVERY_WIDTH static void replace_in_segment(const step_sizes *steps, double *restrict list,
                                           size_t count) {
    segment around = segment_around(steps, steps->offset + list[0]);
    for (size_t i = 0; i < count; i++)
        list[i] = step_in_segment(steps->series, around, steps->offset + list[i]);
}

void step_sizes_replace(const step_sizes *steps, double *list, size_t count) {
    if (count && steps->by_series &&
        segment_number(steps->offset + list[0]) == segment_number(steps->offset + list[count - 1]))
        replace_in_segment(steps, list, count);
    else
        for (size_t i = 0; i < count; i++)
            list[i] = step_size_at(steps, list[i]);
}

EVERY_WIDTH static void count_from(double first, double *list, int count) {
    for (int i = 0; i < count; i++)
        list[i] = first + i;
}

void step_sizes_from(const step_sizes *steps, uint64_t first, double *list, size_t count) {
    count_from((double)first, list, (int)count);
    step_sizes_replace(steps, list, count);
}
