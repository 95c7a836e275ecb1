/* What can happen in one step of a run, and how likely it is. */
#pragma once

#include "rules/problem.h"
#include "simulate/alias.h"

/* In place of the next state, where an episode ends and there are several start states. */
enum { RESTART = INT32_MAX };

/* One step, as a rule sees it. By then a RESTART has become a state. */
typedef struct sample {
    double reward;
    double ratio;    /* of the target's probability for the action to the behaviour's */
    double discount; /* 0 if the step ends an episode, unless the rule has J */
    uint32_t row;    /* the pair for a control rule, the outcome for a custom one, else the state */
    uint32_t next;   /* where the run goes on, so a start state after an episode's end */
} sample;

/* Indexed by the model's outcomes. Those of state s run from moves_begin(s) to that of s + 1. */
typedef struct moves {
    const problem *problem;
    size_t count, states;
    bool iid;
    sample *samples;
    double *probability; /* given the state; for independent samples, outright */
    double *start;       /* for each state */
} moves;

moves moves_of(job *job, const problem *p);

static inline size_t moves_begin(const moves *all, size_t state) {
    const model *m = all->problem->model;
    return m->first[state * m->actions];
}
