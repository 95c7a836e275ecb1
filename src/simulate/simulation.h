/* Sampled runs of a problem: the tables that all seeds share, and the way to advance runs. */
#pragma once

#include "simulate/skipping.h"

/* Where every run starts. */
typedef struct starting_point {
    const double *weights;
    double reward_rate;
} starting_point;

/* What the caller will ask of the runs. */
typedef struct observing {
    bool any_step; /* to stop at other steps than simulation_next_stop's: bars local skipping */
    bool rewards;  /* `earned`, which stays NaN if idle steps are skipped */
} observing;

typedef struct simulation {
    const problem *problem;
    observing observing;
    engine engine;
    const rule_loops *loops;
    bool follows;           /* the behaviour follows the weights */
    bool local;             /* steps go by the visits */
    const skipper *skipper; /* nullptr to go step by step */
    const char *obstacle;   /* why `--skipping on` could not be followed, if so */
    uint64_t stride;        /* about how many steps fit between two reports of progress */
    double *constant_steps; /* a block of them; nullptr for a schedule */
} simulation;

simulation *simulation_new(job *job, const problem *p, observing wishes);
/* Picks the fastest way that the options allow, and fills `skipper`, `obstacle` and `stride`. */
void choose_skipping(job *job, simulation *sim, const moves *all);

/* The first step after `step` of ten for each power of ten: 100, 125, 160, 200, 250, 315, ... */
uint64_t next_log_spaced_step(uint64_t step);
/* The first after `step` that is log-spaced or a multiple of the stride. */
uint64_t simulation_next_stop(const simulation *sim, uint64_t step);

static inline bool simulation_skips_locally(const simulation *sim) {
    return sim->skipper && sim->local;
}

/* A group of runs with their scratch, which one thread uses for seed after seed. A whole group
 * goes fastest. A run's bits depend neither on its group nor on the targets on its way. */
typedef struct runner runner;

runner *runner_new(job *job, const simulation *sim);
/* Member i has the seed first_seed + i. `count` is at most GROUP_SIZE. */
void runner_start(runner *r, uint64_t first_seed, size_t count, starting_point from);
/* Takes each member on to step `target`, or to its overflow. Without `any_step`, a target must be
 * one of simulation_next_stop's, or the runs' last. */
void runner_advance(job *job, runner *r, uint64_t target);

typedef struct run_status {
    uint64_t step; /* steps taken, with the one that overflowed */
    bool overflowed;
    double reward_rate; /* J */
    double earned;      /* the sum of those steps' rewards */
} run_status;

run_status runner_status(const runner *r, size_t member);
void runner_weights(const runner *r, size_t member, double *weights);

/* A run's whole state as plain bytes, with no pointer and no need for alignment. It may be restored
 * into any member of a started group of an equal simulation.
 * runner_restore gives false for bytes that are no state of a run that goes on from `step`. */
size_t runner_state_size(const runner *r);
void runner_save(const runner *r, size_t member, void *bytes);
bool runner_restore(runner *r, size_t member, uint64_t step, const void *bytes);
