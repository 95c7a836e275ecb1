/* Policy iteration breaks down at a policy with several recurrent classes. So this takes long
 * implicit steps of the ODE, each of which is a discounted problem:
 *
 *     (1 + pull) x' = drive - rate + pull x + gain max(choices x'). */
#include "switching/relative_values.h"

#include "switching/fixed_point.h"

#include <math.h>

enum { MOST_STEPS = 24 };
static const double FIRST_PULL = 1e-4, LEAST_PULL = 1e-11;
static const double SETTLED = 1e-14, ACCEPTED = 1e-11; /* a residual, over the size of the terms */

/* Makes x the next point, less the middle of its change, and returns half that change's range. */
static double move_to(const double *next, size_t size, double *x, double *middle) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < size; i++) {
        least = fmin(least, next[i] - x[i]);
        most = fmax(most, next[i] - x[i]);
    }
    *middle = least / 2 + most / 2;
    for (size_t i = 0; i < size; i++)
        x[i] = next[i] - *middle;
    return most / 2 - least / 2;
}

double *relative_values(job *job, const family *f, const double *drive, double *rate) {
    algebra doubles = family_algebra(f);
    double *x = NEW(job, double, f->size), *source = NEW(job, double, f->size);
    const double *offset = NEW(job, double, f->choices->rows);
    double pull = FIRST_PULL, residual = INFINITY, scale = 0;
    *rate = 0;
    for (int step = 0; step < MOST_STEPS && residual > SETTLED * scale; step++) {
        job_mark_t mark = job_mark(job);
        family discounted = *f;
        discounted.base =
            matrix_scale(matrix_of_number(doubles, (number){1 + pull, nullptr}), f->base);
        pull = (1 + pull) - 1;
        for (size_t i = 0; i < f->size; i++)
            source[i] = drive[i] - *rate + pull * x[i];
        const double *next = family_fixed_point(job, &discounted, source, offset);
        if (!next)
            break;
        /* At x', the equation holds with rate + pull (x' - x) in each row. */
        double middle = 0;
        residual = pull * move_to(next, f->size, x, &middle);
        *rate += pull * middle;
        scale = largest_magnitude(drive, f->size) + largest_magnitude(x, f->size);
        pull = fmax(pull / 4, LEAST_PULL);
        job_release(job, mark);
    }
    return residual <= ACCEPTED * scale ? x : nullptr;
}
