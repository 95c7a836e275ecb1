/* Jumping over idle steps, exactly in distribution. docs/simulation.md has the arguments. */
#pragma once

#include "simulate/engine.h"
#include "simulate/poisson.h"

/* In the tables below, a label is a place in the skipper's `samples`, or has the bit IDLE. Under a
 * global clock the rest of such a label is a number of idle steps; under a local one, it is an idle
 * sample's place or NO_STEP. The start row's labels are states. */
static const uint32_t IDLE = 1U << 31, NO_STEP = UINT32_MAX;
enum { START_ROW, FORGET_ROW, FRESH_ROW, RARE_ROW, FORGOTTEN_ROW, FIRST_STATE_ROW };

/* ---- By forgetting (forgetting.c) ----
 *
 * Whatever the state, a step is `special` with one probability. Otherwise it is idle and forgets:
 * it leads to a state drawn from `forgotten`. For independent samples every idle step forgets, and
 * `forgotten` is the state that it visits. */
typedef struct idle_split {
    double special;
    double *forgotten; /* for each state; nullptr if no step forgets */
    double *weight;    /* for each outcome, its probability as a special step */
    bool *idle;        /* for each outcome */
} idle_split;

idle_split split_idle_steps(job *job, const moves *all, const bool *idle);

/* A state's row draws its special step, and FRESH_ROW one from a forgotten state. A step leads to
 * FORGET_ROW if the next forgets. Under a global clock, that row draws the gap up to FRESH_ROW. */
typedef struct skipper skipper;
skipper *forgetting_skipper(job *job, const moves *all, idle_split split, bool local);

/* ---- By doubling (doubling.c): any idle kernel on few states, under a global clock ---- */

enum { DOUBLING_MAX_STATES = 1000 };
alias_table doubling_table(job *job, const moves *all, const bool *idle);
size_t reachable_states(const moves *all);
double active_share(job *job, const moves *all, const bool *idle); /* a rough estimate */

/* ---- Running ---- */

struct skipper {
    alias_table table;
    const sample *samples;
    quick_row gaps, fresh; /* FORGET_ROW and FRESH_ROW, by forgetting */
    bool quick;            /* under a global clock: one word serves a draw from both */
    /* Under a local clock: */
    bool iid;
    size_t states, active_count; /* the active samples come first */
    idle_split split;
    poisson_table poisson;
};

/* The move of the sample at `place`. If that ends in RESTART, it draws a start state. */
ALWAYS_INLINE move skipper_move(const skipper *s, uint32_t place, choice *drawn, generator *g) {
    move taken = move_of(s->samples[place].next, place);
    if (RARELY(taken.next == RESTART)) {
        *drawn = alias_draw(&s->table, *drawn, g);
        taken.next = choice_label(*drawn);
    }
    return taken;
}

/* Whether a run can have stopped at this draw, under a global clock. */
bool draw_is_possible(const skipper *s, choice drawn);
void skip_globally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                   uint64_t target);

/* A state's fillers (skip_local.c), as far as they are drawn. */
typedef struct filler_count {
    double rate, time;
    int64_t fillers;
} filler_count;

/* Goes most of the way to `target`. Returns false, and does nothing, if that is too near. `counts`
 * is scratch, with an entry for each state. */
bool skip_locally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                  filler_count *counts, uint64_t target);
