/* Trajectories, step by step. */
#pragma once

#include "simulate/moves.h"

/* One step: a sample, but for its `next`, which many moves then share. */
typedef struct move {
    uint32_t next;
    uint32_t offset; /* of the sample, in bytes */
} move;

ALWAYS_INLINE move move_of(size_t next, size_t sample_index) {
    return (move){next, sample_index * sizeof(sample)};
}

typedef union walk_row {
    struct {
        uint32_t first, mask; /* both doubled, to count choices and not slots */
    };
    uint64_t word;
} walk_row;

/* An alias table whose choices are moves. */
typedef struct walk {
    const sample *samples;
    const walk_row *rows;      /* by state */
    const walk_row *pair_rows; /* only if the behaviour follows the weights */
    walk_row start;
    const uint64_t *choices; /* moves, two for each slot */
    const uint16_t *cuts;
    const double *rests;
    size_t states;      /* that a run can reach */
    bool iid, restarts; /* `restarts`: some move ends in RESTART */
    bool narrow;        /* 16 bits pick a slot in every row */
    bool even;          /* the states' rows are equally wide, and `stride` apart */
    uint32_t stride;
} walk;

enum { MOST_TRACKED_STATES = 1 << 14 }; /* past it, nothing gains from `even` rows */

walk walk_of(job *job, const moves *all);

ALWAYS_INLINE bool walk_breaks_tie(double rest, generator *g) { return random_uniform(g) >= rest; }

ALWAYS_INLINE move walk_pick(const walk *w, walk_row row, uint32_t place, uint64_t coin,
                             generator *g) {
    size_t first = row.first + (place & row.mask);
    uint64_t cut = *(const uint16_t *)((const char *)w->cuts + first);
    uint64_t picked = w->choices[first + 1];
    if (RARELY(replace_if_below(coin, cut, &picked, w->choices[first])))
        picked = w->choices[first + walk_breaks_tie(w->rests[first / 2], g)];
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
    sample s = *(const sample *)((const char *)samples + taken.offset);
    s.next = taken.next;
    return s;
}
