/* Sampled runs of a problem: the tables that all seeds share, and the way to advance one run. */
#pragma once

#include "simulate/skipping.h"

/* Where every run starts. */
typedef struct starting_point {
    const double *weights;
    double reward_rate;
} starting_point;

typedef struct simulation {
    const problem *problem;
    engine engine;
    block_loop *loop;
    bool local;             /* steps go by the visits */
    const skipper *skipper; /* NULL to go step by step */
    const char *obstacle;   /* why `--skipping on` could not be followed, if so */
    uint64_t stride;        /* about how many steps fit between two reports of progress */
    double *constant_steps; /* a block of them; NULL for a schedule */
} simulation;

simulation *simulation_new(job *job, const problem *p);
/* Picks the fastest way that the options allow, and fills `skipper`, `obstacle` and `stride`. */
void choose_skipping(job *job, simulation *sim, const moves *all);

/* A run with its scratch, which one thread uses for seed after seed. */
typedef struct runner {
    const simulation *simulation;
    run run;
    filler_count *scratch;
} runner;

runner *runner_new(job *job, const simulation *sim);
void runner_start(runner *r, uint64_t seed, starting_point from);
/* Goes on to step `target`, or to an overflow. Only under local skipping do the targets on the way
 * change a run's bits. */
void runner_advance(job *job, runner *r, uint64_t target);
void runner_weights(const runner *r, double *weights);
double runner_reward_rate(const runner *r);

static inline bool simulation_skips_locally(const simulation *sim) {
    return sim->skipper && sim->local;
}
