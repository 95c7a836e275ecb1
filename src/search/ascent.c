#include "search/ascent.h"

#include <string.h>

static const double FIRST_STRIDE = 0.1, LONGEST_STRIDE = 1, LEAST_GAIN = 1e-6;
enum { PATIENCE = 40 };

double random_normal(generator *random) {
    double radius = sqrt(-2 * log1p(-random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

/* Riedmiller and Braun's Rprop: each variable has its own stride, which grows while its slope keeps
 * its sign. Ignoring the slope's size lets a logarithm run quickly to its bound. */
static void stride_uphill(const landscape *land, double *x, double *stride, double *slope,
                          double *previous) {
    for (size_t k = 0; k < land->count; k++) {
        if (slope[k] * previous[k] < 0) {
            stride[k] /= 2;
            slope[k] = 0;
        } else if (slope[k] * previous[k] > 0) {
            stride[k] = fmin(1.2 * stride[k], LONGEST_STRIDE);
        }
        x[k] += stride[k] * ((slope[k] > 0) - (slope[k] < 0));
        x[k] = fmin(fmax(x[k], land->lower[k]), land->upper[k]);
        previous[k] = slope[k];
    }
}

typedef struct round_of_climbs {
    const landscape *land;
    uint64_t seed;
    size_t first_start;
    summit *summits;
} round_of_climbs;

static void climb(job *job, size_t index, void *data) {
    const round_of_climbs *r = data;
    const landscape *land = r->land;
    size_t count = land->count, start = r->first_start + index;
    double *x = NEW(job, double, 4 * count);
    double *stride = x + count, *slope = stride + count, *previous = slope + count;
    generator random =
        generator_of_seed(NEW(job, random_pool, 1), r->seed * UINT64_C(0x9E3779B97F4A7C15) + start);
    land->draw_start(land->data, start, &random, x);
    for (size_t k = 0; k < count; k++) {
        x[k] = fmin(fmax(x[k], land->lower[k]), land->upper[k]);
        stride[k] = FIRST_STRIDE;
    }
    summit *best = r->summits + index;
    double to_beat = -INFINITY;
    for (size_t step = 0, last_gain = 0; step < land->most_steps && step < last_gain + PATIENCE;
         step++) {
        job_mark_t mark = job_mark(job);
        double height = land->height(job, land->data, start, x, slope);
        job_release(job, mark);
        if (height > best->height) {
            best->height = height;
            memcpy(best->x, x, count * sizeof *x);
        }
        if (height > to_beat) {
            to_beat = height + LEAST_GAIN * fabs(height);
            last_gain = step;
        }
        if (height >= land->enough || job_time_left(job) == 0)
            return;
        stride_uphill(land, x, stride, slope, previous);
    }
}

summit *climb_round(job *job, const landscape *land, uint64_t seed, size_t round) {
    round_of_climbs r = {land, seed, round * STARTS_A_ROUND, NEW(job, summit, STARTS_A_ROUND)};
    for (size_t i = 0; i < STARTS_A_ROUND; i++)
        r.summits[i] = (summit){-INFINITY, NEW(job, double, land->count)};
    job_parallel(job, STARTS_A_ROUND, climb, &r);
    job_poll(job);
    return r.summits;
}
