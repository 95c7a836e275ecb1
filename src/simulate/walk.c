#include "simulate/walk.h"

/* ---- The table ---- */

static bool differ_only_in_next(const sample *a, const sample *b) {
    return !memcmp(a, b, offsetof(sample, next));
}

/* Turns each choice, whose label is an outcome or else a start state, into a move. */
static void make_moves(job *job, const moves *all, const alias_table *table, size_t slots,
                       walk *w) {
    uint32_t *shared = NEW(job, uint32_t, all->count), count = 0;
    for (size_t k = 1; k < all->count; k++)
        shared[k] = count += !differ_only_in_next(all->samples + k - 1, all->samples + k);
    sample *samples = NEW(job, sample, count + 1);
    for (size_t k = 0; k < all->count; k++)
        samples[shared[k]] = all->samples[k];
    for (size_t slot = 0; slot < slots; slot++)
        for (int side = 0; side < 2; side++) {
            uint32_t label = choice_label(table->slots[slot][side]);
            move taken = 2 * slot <= w->start.mask
                             ? (move){.next = label}
                             : (move){all->samples[label].next, shared[label]};
            w->restarts |= taken.next == RESTART;
            memcpy(&table->slots[slot][side], &taken, sizeof taken);
        }
    job_free(job, shared);
    w->samples = samples;
    w->choices = *table->slots;
}

static walk_row row_of(choice leading) {
    return (walk_row){2 * choice_first_slot(leading), 2 * (UINT64_MAX >> leading % 64)};
}

walk walk_of(job *job, const moves *all) {
    const model *m = all->problem->model;
    size_t span = problem_follows_weights(all->problem) ? 1 : m->actions; /* pairs in a row */
    size_t count = model_pairs(m) / span;
    alias_builder *builder = alias_begin(job, count + 1, all->count + all->states);
    for (size_t state = 0; state < all->states; state++)
        alias_add(builder, all->start[state], state, 0);
    alias_end_row(builder, count);
    for (size_t row = 0; row < count; row++) {
        for (size_t k = m->first[row * span]; k < m->first[(row + 1) * span]; k++)
            alias_add(builder, all->probability[k], k, 0);
        if (!all->iid || row + 1 == count)
            alias_end_row(builder, row);
    }
    alias_table table = alias_finish(builder);
    walk_row *rows = NEW(job, walk_row, count);
    walk w = {.rows = rows,
              .start = row_of(table.rows[count]),
              .cuts = table.cuts,
              .rests = table.rests,
              .states = all->problem->chain->state_count + all->problem->chain->transient_count,
              .iid = all->iid,
              .narrow = true};
    for (size_t row = 0; row < count; row++) {
        rows[row] = row_of(table.rows[all->iid ? count - 1 : row]);
        w.narrow &= rows[row].mask <= UINT16_MAX;
    }
    make_moves(job, all, &table, (rows[count - 1].first + rows[count - 1].mask) / 2 + 1, &w);
    job_free(job, table.rows);
    return w;
}

/* ---- The tape ---- */

enum { SHORTEST_TRACK = 16, CHUNK = 128 };

static void draw_one_track(tape *t, const walk *shared, generator *g) {
    const walk w = *shared;
    uint64_t words[TRACK_LENGTH];
    size_t length = t->mark.length;
    random_words(g, words, length);
    walk_row row = w.rows[t->mark.origin];
    for (size_t i = 0; i < length; i++) {
        t->tracks[0][i] = walk_step(&w, row, words[i] >> 32, (uint16_t)words[i], g);
        if (!w.iid)
            row = w.rows[t->tracks[0][i].next];
    }
}

/* Side by side, each track's loads hide the latency of the others'. */
ALWAYS_INLINE void draw_side_by_side(tape *t, walk w, bool restarts, generator *g) {
    w.restarts = restarts;
    union {
        uint64_t words[CHUNK * TRACKS / 2];
        struct {
            uint16_t place, coin;
        } dice[CHUNK][TRACKS];
    } random;
    size_t states[TRACKS];
    for (size_t k = 0; k < TRACKS; k++)
        states[k] = t->mark.origin;
    for (size_t first = 0; first < t->mark.length; first += CHUNK) {
        random_words(g, random.words, CHUNK * TRACKS / 2);
        for (size_t i = 0; i < CHUNK; i++)
#pragma GCC unroll 8
            for (size_t k = 0; k < TRACKS; k++) {
                move taken = walk_step(&w, w.rows[states[k]], random.dice[i][k].place,
                                       random.dice[i][k].coin, g);
                memcpy(&t->tracks[k][first + i], &taken, sizeof taken);
                states[k] = taken.next;
            }
    }
}

NOT_INLINED void draw_all_tracks(tape *t, const walk *w, generator *g) {
    if (w->restarts)
        draw_side_by_side(t, *w, true, g);
    else
        draw_side_by_side(t, *w, false, g);
}

void tape_redraw(tape *t, const walk *w, generator *g) {
    if (!t->mark.tracks)
        return;
    memcpy(g->pool->state, t->mark.random, sizeof t->mark.random);
    g->left = 0;
    (t->mark.tracks > 1 ? draw_all_tracks : draw_one_track)(t, w, g);
}

/* Tapes lengthen as a run goes on, so that a short one wastes little. A track takes about as many
 * steps to find a given state as there are states. */
static void draw_next_tape(tape *t, const walk *w, uint32_t state, generator *g) {
    uint64_t drawn = t->mark.drawn + t->mark.length;
    uint32_t length = SHORTEST_TRACK;
    while (length < TRACK_LENGTH && length < drawn / 8)
        length *= 2;
    bool several = w->narrow && length >= CHUNK && (w->iid || length >= 2 * w->states);
    t->mark = (tape_mark){
        .drawn = drawn, .origin = state, .length = length, .tracks = several ? TRACKS : 1};
    memcpy(t->mark.random, g->pool->state, sizeof t->mark.random);
    tape_redraw(t, w, g);
}

/* From its first visit to `state` on, a track is a fresh trajectory from there. */
static uint32_t place_of_first_visit(const tape *t, uint32_t state) {
    const move *track = t->tracks[t->mark.track];
    uint32_t place = 0;
    for (uint32_t here = t->mark.origin; here != state && place < t->mark.length;)
        here = track[place++].next;
    return place;
}

const move *tape_ahead(tape *t, const walk *w, uint32_t state, generator *g, size_t *count) {
    tape_mark *mark = &t->mark;
    while (mark->place == mark->length)
        if (++mark->track < mark->tracks)
            mark->place = w->iid ? 0 : place_of_first_visit(t, state);
        else
            draw_next_tape(t, w, state, g);
    *count = mark->length - mark->place;
    return t->tracks[mark->track] + mark->place;
}
