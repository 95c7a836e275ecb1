/* What the graph of a model says about a run: where it goes, and which classes it has. */
#pragma once

#include "model/model.h"

/* Class c has the states members[first[c]] to members[first[c + 1] - 1], in rising order. */
typedef struct classes {
    size_t count;
    size_t *first;
    uint32_t *members;
} classes;

typedef struct chain {
    const model *model;
    bool *reachable; /* for each state: a run may be there at some time */
    bool *visited;   /* for each state: it is in one of the classes `closed` */
    classes closed;  /* the behaviour's closed classes that `start` reaches; one with `sampling` */
    /* The states that a run keeps visiting, and the pairs that it keeps taking, in rising order. */
    uint32_t *states, *pairs;
    size_t state_count, pair_count;
    size_t transient_count; /* reachable, yet not visited */
} chain;

chain *chain_new(job *job, const model *m);
bool *chain_sampled_pairs(job *job, const chain *c);    /* marks `pairs` among all of the model's */
void chain_require_one_class(job *job, const chain *c); /* else there is no one distribution */
size_t chain_period(job *job, const chain *c);          /* of the first closed class */
/* The first reachable pair that the target takes and the behaviour never does, or SIZE_MAX. */
size_t chain_uncovered_pair(const chain *c);
bool chain_follows_target(const chain *c); /* the two policies agree in every visited state */
/* That, on a trajectory: so the samples have the target's stationary distribution. */
bool chain_is_on_policy(const chain *c);
bool chain_target_always_ends(job *job, const chain *c); /* its episodes, from each visited state */
/* The closed classes of the target's chain over `stride` steps among the visited states, restarts
 * included. A class that can leave for a state that is never sampled is not closed. */
classes chain_target_classes(job *job, const chain *c, size_t stride);
const char *classes_label(job *job, const model *m, const classes *list); /* "{0, 1} and {2}" */
void put_classes(value *parent, const char *key, const model *m, const classes *list);
