/* Climbing from many starts. Each start depends only on the seed and its index, so the outcome is
 * the same on any number of threads, unless time runs out. */
#pragma once

#include "base/job.h"
#include "simulate/random.h"

typedef struct landscape {
    size_t count;                /* of variables */
    const double *lower, *upper; /* of each */
    double enough;               /* a climb stops at this height */
    size_t most_steps;
    const void *data;
    void (*draw_start)(const void *data, size_t start, generator *random, double *x);
    /* The height at x, and its gradient. Memory from `job` lasts for the call. */
    double (*height)(job *job, const void *data, size_t start, const double *x, double *gradient);
} landscape;

typedef struct summit {
    double height;
    double *x;
} summit;

enum { STARTS_A_ROUND = 8 };

/* Where the starts of one round end. */
summit *climb_round(job *job, const landscape *land, uint64_t seed, size_t round);
double random_normal(generator *random);
