/* What a rule needs to be simulated. It writes one inlined `sample_update`, and ENGINE_LOOP
 * compiles the engine's loops around it. */
#pragma once

#include "simulate/moves.h"
#include "simulate/step_sizes.h"

/* What a rule keeps besides its weights. */
typedef struct scalars {
    double reward_rate; /* over a sample, so n J for an n-step rule */
    double scale;       /* the weights are this times the stored ones; it starts at 1 */
    double bound;       /* on the size of every weight, for a rule that cares to keep it */
    double follow_on;   /* emphatic TD's F, less this step's 1 */
    double trace_bound; /* on the size of each entry of the trace */
} scalars;

typedef struct window window;

enum { GROUP_SIZE = 4 }; /* runs that go side by side */

/* A run's whole state. What precedes `random` is saved as it lies. */
typedef struct run {
    uint64_t step; /* steps taken, with the one that overflowed */
    bool overflowed;
    uint32_t state;   /* while going step by step */
    choice drawn;     /* leads to the row of the next draw */
    uint64_t reached; /* under global skipping, the steps that precede `drawn` */
    double earned;
    scalars scalars;
    generator random;
    double *weights; /* followed by one that stays zero */
    int64_t *visits; /* for each row of the features, under a local clock */
    window *window;  /* for an n-step rule */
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
    const double *penalty; /* for each pair, 0 or -inf if unavailable; NULL if all are available */
    const void *prepared;  /* the rule's own tables; see sampled_rule */
} learner;

/* A trace, or the second weights h. It follows the weights and their spare zero. */
static inline size_t second_offset(const learner *l) { return (l->count / LANES + 1) * LANES; }
static inline double *second_vector(const learner *l) { return l->weights + second_offset(l); }

/* Returns false if a weight or J is no longer finite. */
typedef bool sample_update(learner *l, sample s, double step);

/* What all the runs of a simulation share. */
typedef struct engine {
    learner learner;
    const sample *samples;
    alias_table walk;
    const step_sizes *steps;
} engine;

enum { BLOCK_SIZE = STEP_BATCH };
typedef struct block {
    size_t count;
    const sample *const *samples; /* NULL to draw them step by step */
    const double *steps;          /* NULL, with drawn samples, to go by the visits */
} block;

/* Returns how many of the block's updates came before an overflow: all, if there is none. */
typedef size_t block_loop(const engine *e, run *r, block b);

typedef struct sampled_rule {
    block_loop *(*loop_for)(const learner *l);
    /* Whether the update leaves everything as it is, whatever the weights. NULL if it never does.
     * Only for rules whose rows are states. */
    bool (*is_idle)(const problem *p, const sample *s);
    const void *(*prepare)(job *job, const problem *p); /* may be NULL */
} sampled_rule;
