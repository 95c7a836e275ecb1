/* What a rule needs to be simulated. It writes one inlined `sample_update`, and ENGINE_LOOP
 * compiles the engine's loops around it. */
#pragma once

#include "simulate/step_sizes.h"
#include "simulate/walk.h"

/* What a rule keeps besides its weights. */
typedef struct scalars {
    double reward_rate;  /* over a sample, so n J for an n-step rule */
    double scale;        /* the weights are this times the stored ones; it starts at 1 */
    double follow_on;    /* emphatic TD's F, less this step's 1 */
    double second_scale; /* as `scale`, for the second vector */
    double trace_bound;  /* on the size of each stored entry of the trace */
    double pending;      /* see pending.h */
    size_t pending_row;
} scalars;

typedef struct window window;

enum { GROUP_SIZE = 4 }; /* runs that go side by side */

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
    uint32_t *likely; /* for each state, an available action that may be the greedy one */
    uint32_t *listed; /* scratch, for each action */
    double *values;   /* likewise, rounded up to a multiple of four */
} run;

/* Rows of features, and the blocks of weights that they multiply, are padded with zeros to a
 * multiple of this. */
enum { LANES = 4 };

/* All that an update reads and writes. The loops hold a copy, so that it lives in registers. */
typedef struct learner {
    double *weights;
    scalars scalars;
    size_t count, width, actions;       /* as in feature_map and the model, but padded */
    size_t room;                        /* the weights, and after them any second vector */
    double eta, lambda, regularization; /* eta is 0 for a rule with no use for it */
    const double *features;             /* rows of `width`; NULL if tabular */
    double largest_feature;
    bool tabular, blocks;  /* `blocks`: one row for a state, and weights for each action */
    const double *penalty; /* for each pair, 0 or -inf if unavailable; NULL if all are available */
    const void *prepared;  /* the rule's own tables; see sampled_rule */
} learner;

/* A trace, or the second weights h. It follows the weights and their spare zero. */
static inline size_t second_offset(const learner *l) { return (l->count / LANES + 1) * LANES; }
static inline double *second_vector(const learner *l) { return l->weights + second_offset(l); }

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
    block_loop *alone, *group; /* for one run, and for GROUP_SIZE consecutive ones */
    /* For a control rule: draws its own moves, and goes by the visits if there are no `steps`. */
    block_loop *following;
} rule_loops;

typedef struct sampled_rule {
    const rule_loops *(*loop_for)(const learner *l);
    /* Whether the update leaves everything as it is, whatever the weights. NULL if it never does.
     * Only for rules whose rows are states. */
    bool (*is_idle)(const problem *p, const sample *s);
    const void *(*prepare)(job *job, const problem *p); /* may be NULL */
} sampled_rule;
