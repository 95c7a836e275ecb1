#include "simulate/tape.h"

enum { SHORTEST_TRACK = 16, CHUNK = 128 };

/* A track takes about as many steps to find a given state as there are states. */
static bool takes_tracks(const walk *w, size_t length) {
    return w->narrow && length >= CHUNK && (w->iid || length >= 2 * w->states);
}

static size_t longest_track(const walk *w) {
    size_t length = REEL_LENGTH;
    while (!w->iid && length < 8 * w->states && length < 2 * (size_t)MOST_TRACKED_STATES)
        length *= 2;
    return takes_tracks(w, length) ? length : REEL_LENGTH;
}

tape *tape_new(job *job, const walk *w) {
    return job_alloc(job, 1,
                     sizeof(tape) + longest_track(w) / REEL_LENGTH * sizeof((tape *)0)->reels[0]);
}

ALWAYS_INLINE move *move_at(tape *t, size_t track, size_t place) {
    return &t->reels[place / REEL_LENGTH][track][place % REEL_LENGTH];
}

static void draw_one_track(tape *t, const walk *shared, generator *g) {
    const walk w = *shared;
    uint64_t words[REEL_LENGTH];
    walk_row row = w.rows[t->mark.origin];
    for (size_t first = 0; first < t->mark.length; first += REEL_LENGTH) {
        size_t count = t->mark.length < REEL_LENGTH ? t->mark.length : REEL_LENGTH;
        move *out = move_at(t, 0, first);
        random_words(g, words, count);
        for (size_t i = 0; i < count; i++) {
            out[i] = walk_step(&w, row, words[i] >> 32, (uint16_t)words[i], g);
            if (!w.iid)
                row = w.rows[out[i].next];
        }
    }
}

typedef union dice {
    uint64_t words[CHUNK * TRACKS / 2];
    struct {
        uint16_t place, coin;
    } throws[CHUNK][TRACKS];
} dice;

/* Side by side, each track's loads hide the latency of the others'. */
ALWAYS_INLINE void draw_side_by_side(tape *t, walk w, bool restarts, bool even, generator *g) {
    w.restarts = restarts;
    dice random;
    uint32_t states[TRACKS];
    for (size_t k = 0; k < TRACKS; k++)
        states[k] = t->mark.origin;
    const uint32_t mask = w.rows->mask;
    for (size_t first = 0; first < t->mark.length; first += CHUNK) {
        random_words(g, random.words, CHUNK * TRACKS / 2);
        move(*out)[REEL_LENGTH + 8] = (void *)move_at(t, 0, first);
        for (size_t i = 0; i < CHUNK; i++)
#pragma GCC unroll 8
            for (size_t k = 0; k < TRACKS; k++) {
                walk_row row = even ? (walk_row){{states[k] * w.stride, mask}} : w.rows[states[k]];
                move taken =
                    walk_step(&w, row, random.throws[i][k].place, random.throws[i][k].coin, g);
                memcpy(&out[k][i], &taken, sizeof taken);
                states[k] = taken.next;
            }
    }
}

NOT_INLINED void draw_all_tracks(tape *t, const walk *w, generator *g) {
    if (w->restarts && w->even)
        draw_side_by_side(t, *w, true, true, g);
    else if (w->restarts)
        draw_side_by_side(t, *w, true, false, g);
    else if (w->even)
        draw_side_by_side(t, *w, false, true, g);
    else
        draw_side_by_side(t, *w, false, false, g);
}

void tape_redraw(tape *t, const walk *w, generator *g) {
    if (!t->mark.tracks)
        return;
    memcpy(g->pool->state, t->mark.random, sizeof t->mark.random);
    g->left = 0;
    (t->mark.tracks > 1 ? draw_all_tracks : draw_one_track)(t, w, g);
}

/* Tapes lengthen as a run goes on, so that a short one wastes little. */
static tape_mark mark_after(const walk *w, uint64_t drawn, uint32_t state) {
    uint32_t length = SHORTEST_TRACK;
    while (length < longest_track(w) && length < drawn / 8)
        length *= 2;
    return (tape_mark){.drawn = drawn,
                       .origin = state,
                       .length = length,
                       .tracks = takes_tracks(w, length) ? TRACKS : 1};
}

bool tape_mark_is_possible(const tape_mark *mark, const walk *w) {
    if (!mark->tracks)
        return !mark->length && !mark->track && !mark->place;
    tape_mark planned = mark_after(w, mark->drawn, mark->origin);
    return w->rows && mark->length == planned.length && mark->tracks == planned.tracks &&
           mark->track < mark->tracks && mark->place <= mark->length &&
           streams_are_alive(mark->random);
}

static void draw_next_tape(tape *t, const walk *w, uint32_t state, generator *g) {
    t->mark = mark_after(w, t->mark.drawn + t->mark.length, state);
    memcpy(t->mark.random, g->pool->state, sizeof t->mark.random);
    tape_redraw(t, w, g);
}

/* From its first visit to `state` on, a track is a fresh trajectory from there. */
static uint32_t place_of_first_visit(tape *t, uint32_t state) {
    uint32_t place = 0;
    for (uint32_t here = t->mark.origin; here != state && place < t->mark.length;)
        here = move_at(t, t->mark.track, place++)->next;
    return place;
}

const move *tape_ahead(tape *t, const walk *w, uint32_t state, generator *g, size_t *count) {
    tape_mark *mark = &t->mark;
    while (mark->place == mark->length)
        if (++mark->track < mark->tracks)
            mark->place = w->iid ? 0 : place_of_first_visit(t, state);
        else
            draw_next_tape(t, w, state, g);
    size_t left = mark->length - mark->place, on_reel = REEL_LENGTH - mark->place % REEL_LENGTH;
    *count = left < on_reel ? left : on_reel;
    return move_at(t, mark->track, mark->place);
}
