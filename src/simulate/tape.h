/* Under a fixed behaviour a trajectory does not depend on the weights, so it is drawn ahead onto a
 * tape. docs/simulation.md has the argument for its tracks. */
#pragma once

#include "simulate/walk.h"

enum { TRACKS = 8, REEL_LENGTH = 1024 };

/* All that it takes to draw a tape again, and to find the place on it. */
typedef struct tape_mark {
    uint64_t random[4][STREAMS];
    uint64_t drawn; /* steps before this tape, which decide its length */
    uint32_t origin, length, tracks;
    uint32_t track, place; /* of the next move */
} tape_mark;

typedef struct tape {
    tape_mark mark; /* zeroed for a blank tape */
    /* Each track goes on from reel to reel. They are spaced, lest they share the cache's sets. */
    move reels[][TRACKS][REEL_LENGTH + 8];
} tape;

tape *tape_new(job *job, const walk *w);

/* The next `*count` moves, at least one, of a run that is in `state`. The caller advances
 * `mark.place` past those that it takes. Until the tape is blanked, only this may use `g`. */
const move *tape_ahead(tape *t, const walk *w, uint32_t state, generator *g, size_t *count);
bool tape_mark_is_possible(const tape_mark *mark, const walk *w); /* but for its origin */
void tape_redraw(tape *t, const walk *w, generator *g);           /* from its mark alone */
