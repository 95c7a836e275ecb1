/* Jumping over idle steps, exactly in distribution. docs/simulation.md has the arguments. */
#pragma once

#include "simulate/engine.h"
#include "simulate/poisson.h"

/* In the tables below, a label is an outcome, or has the bit IDLE. Under a global clock the rest of
 * such a label is a number of idle steps; under a local one, it is an idle outcome or NO_STEP. The
 * start row's labels are states. */
static const uint32_t IDLE = 1U << 31, NO_STEP = UINT32_MAX;
enum { START_ROW, FORGET_ROW, FRESH_ROW, RARE_ROW, FORGOTTEN_ROW, FIRST_STATE_ROW };

/* ---- By forgetting (forgetting.c) ----
 *
 * Whatever the state, a step is `special` with one probability. Otherwise it is idle and forgets:
 * it leads to a state drawn from `forgotten`. For independent samples every idle step forgets, and
 * `forgotten` is the state that it visits. */
typedef struct idle_split {
    double special;
    double *forgotten; /* for each state; NULL if no step forgets */
    double *weight;    /* for each outcome, its probability as a special step */
    bool *idle;        /* for each outcome */
} idle_split;

idle_split split_idle_steps(job *job, const moves *all, const bool *idle);

/* A state's row draws its special step, and FRESH_ROW one from a forgotten state. A step leads to
 * FORGET_ROW if the next forgets. Under a global clock, that row draws the gap up to FRESH_ROW. */
alias_table forgetting_table(job *job, const moves *all, const idle_split *split, bool local);

/* ---- By doubling (doubling.c): any idle kernel on few states, under a global clock ---- */

enum { DOUBLING_MAX_STATES = 1000 };
alias_table doubling_table(job *job, const moves *all, const bool *idle);
size_t reachable_states(const moves *all);
double active_share(job *job, const moves *all, const bool *idle); /* a rough estimate */

/* ---- Running ---- */

typedef struct skipper {
    alias_table table;
    bool by_forgetting;
    /* Under a local clock: */
    bool iid;
    size_t states;
    idle_split split;
    poisson_table poisson;
    ziggurat layers;
} skipper;

/* A block of them under a global clock, up to the step `until`. */
typedef struct active_steps {
    const skipper *skipper;
    uint64_t until;
    size_t count;
    const sample *samples[BLOCK_SIZE];
    int64_t times[BLOCK_SIZE];
    sample restarted[BLOCK_SIZE];
} active_steps;

void skip_globally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                   uint64_t target);

/* Goes most of the way to `target`. Returns false, and does nothing, if that is too near. `looked`
 * is scratch, with an entry for each state. */
bool skip_locally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                  double *looked, uint64_t target);
