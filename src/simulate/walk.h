/* Trajectories, step by step. Under a fixed behaviour they do not depend on the weights, so they
 * are drawn ahead onto a tape. docs/simulation.md has the argument for its tracks. */
#pragma once

#include "simulate/moves.h"

/* One step: a sample, but for its `next`, which many moves then share. */
typedef struct move {
    uint32_t next, sample;
} move;

typedef struct walk_row {
    uint32_t first, mask; /* both doubled, to count choices and not slots */
} walk_row;

/* An alias table whose choices are moves. */
typedef struct walk {
    const sample *samples;
    const walk_row *rows; /* by state, or by pair if the behaviour follows the weights */
    walk_row start;
    const uint64_t *choices; /* moves, two for each slot */
    const uint16_t *cuts;
    const double *rests;
    size_t states;      /* that a run can reach */
    bool iid, restarts; /* `restarts`: some move ends in RESTART */
    bool narrow;        /* 16 bits pick a slot in every row */
} walk;

walk walk_of(job *job, const moves *all);

ALWAYS_INLINE move walk_pick(const walk *w, walk_row row, uint32_t place, uint64_t coin,
                             generator *g) {
    size_t first = row.first + (place & row.mask);
    uint64_t cut = *(const uint16_t *)((const char *)w->cuts + first);
    uint64_t picked = select_below(coin, cut, w->choices[first], w->choices[first + 1]);
    if (RARELY(coin == cut))
        picked = w->choices[first + (random_uniform(g) >= w->rests[first / 2])];
    move taken;
    memcpy(&taken, &picked, sizeof taken);
    return taken;
}

ALWAYS_INLINE uint32_t walk_start(const walk *w, generator *g) {
    uint64_t bits = random_bits(g);
    return walk_pick(w, w->start, bits >> 32, (uint16_t)bits, g).next;
}

ALWAYS_INLINE move walk_step(const walk *w, walk_row row, uint32_t place, uint16_t coin,
                             generator *g) {
    move taken = walk_pick(w, row, place, coin, g);
    if (w->restarts && RARELY(taken.next == RESTART))
        taken.next = walk_start(w, g);
    return taken;
}

ALWAYS_INLINE sample sample_of(const sample *samples, move taken) {
    sample s = samples[taken.sample];
    s.next = taken.next;
    return s;
}

enum { TRACKS = 6, TRACK_LENGTH = 1024 };

/* All that it takes to draw a tape again, and to find the place on it. */
typedef struct tape_mark {
    uint64_t random[4][STREAMS];
    uint64_t drawn; /* steps before this tape, which decide its length */
    uint32_t origin, length, tracks;
    uint32_t track, place; /* of the next move */
} tape_mark;

typedef struct tape {
    tape_mark mark;                        /* zeroed for a blank tape */
    move tracks[TRACKS][TRACK_LENGTH + 8]; /* spaced, lest they share the cache's sets */
} tape;

/* The next `*count` moves, at least one, of a run that is in `state`. The caller advances
 * `mark.place` past those that it takes. Until the tape is blanked, only this may use `g`. */
const move *tape_ahead(tape *t, const walk *w, uint32_t state, generator *g, size_t *count);
void tape_redraw(tape *t, const walk *w, generator *g); /* from its mark alone */
