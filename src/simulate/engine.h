/* What a rule needs to be simulated. It writes one inlined `sample_update`, and ENGINE_LOOP
 * compiles the engine's loops around it. */
#pragma once

#include "simulate/learner.h"
#include "simulate/step_sizes.h"
#include "simulate/tape.h"

typedef struct window window;

enum { GROUP_SIZE = 4 }; /* runs that go side by side */

/* An available pair that may be its state's greedy one, and where its moves are. */
typedef struct guess {
    walk_row row;
    size_t pair;
} guess;

/* A run's whole state. runner.c lists the fields that a checkpoint saves. */
typedef struct run {
    uint64_t step; /* steps taken, with the one that overflowed */
    bool overflowed;
    uint32_t state;   /* while going step by step */
    choice drawn;     /* under global skipping, leads to the row of the next draw */
    uint64_t reached; /* under global skipping, the steps that precede `drawn` */
    double earned;
    scalars scalars;
    generator random;
    double *weights; /* followed by one that stays zero */
    int64_t *visits; /* for each row of the features, under a local clock */
    window *window;  /* for an n-step rule */
    tape *tape;      /* under a fixed behaviour */
    /* For a behaviour that follows the weights. None of these changes a result. */
    guess *likely;    /* for each state */
    uint32_t *listed; /* scratch, for each action */
    double *values;   /* likewise, rounded up to a multiple of four */
} run;

/* A 16-bit coin below the cut explores, and one at the cut does with probability `rest`. */
typedef struct exploration {
    uint32_t cut;
    double rest;
    double temperature; /* 0 for epsilon-greedy */
} exploration;

/* What all the runs of a simulation share. */
typedef struct engine {
    learner learner;
    walk walk;
    exploration exploration;
    const step_sizes *steps;
} engine;

enum { BLOCK_SIZE = STEP_BATCH };
typedef struct block {
    size_t count;
    const sample *samples;
    const move *moves[GROUP_SIZE]; /* for each run */
    const double *steps;
} block;

/* Stops after a step at which a run overflows, and marks that run. Returns the steps taken. */
typedef size_t block_loop(const engine *e, run *r, const block *b);

typedef struct rule_loops {
    block_loop *alone, *group; /* for one run, and (unless nullptr) GROUP_SIZE consecutive ones */
    /* For a control rule: draws its own moves, and goes by the visits if there are no `steps`. */
    block_loop *following;
} rule_loops;

enum { PLAIN_LOOPS, AVX2_LOOPS, AVX512_LOOPS };

typedef struct sampled_rule {
    const rule_loops *(*loop_for)(const learner *l); /* an array, by the names above */
    /* Whether the update leaves everything as it is, whatever the weights. nullptr if it never
     * does. Only for rules whose rows are states. */
    bool (*is_idle)(const problem *p, const sample *s);
    const void *(*prepare)(job *job, const problem *p); /* may be nullptr */
} sampled_rule;
