#include "simulate/walk.h"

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
            move taken = 2 * slot >= w->start.first
                             ? (move){.next = label}
                             : move_of(all->samples[label].next, shared[label]);
            w->restarts |= taken.next == RESTART;
            memcpy(&table->slots[slot][side], &taken, sizeof taken);
        }
    job_free(job, shared);
    w->samples = samples;
    w->choices = *table->slots;
}

static walk_row row_of(choice leading) {
    return (walk_row){{2 * choice_first_slot(leading), 2 * (UINT64_MAX >> leading % 64)}};
}

static void add_outcomes(alias_builder *builder, const moves *all, size_t first, size_t end) {
    for (size_t k = first; k < end; k++)
        alias_add(builder, all->probability[k], k, 0);
}

/* The width of the widest state's row, or 0 if making all so wide would more than double them. */
static size_t common_width(const moves *all) {
    size_t widest = 0, total = 0;
    for (size_t state = 0; state < all->states; state++) {
        size_t count = 0;
        for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++)
            count += all->probability[k] > 0;
        total += alias_width(count);
        widest = alias_width(count) > widest ? alias_width(count) : widest;
    }
    return all->states <= MOST_TRACKED_STATES && widest * all->states <= 2 * total ? widest : 0;
}

/* The rows of the states, then those of `pairs` pairs, then the start. */
static alias_table table_of(job *job, const moves *all, size_t pairs, size_t width) {
    const model *m = all->problem->model;
    size_t states = all->states, entries = (pairs ? 2 : 1) * all->count + (1 + width) * states;
    alias_builder *builder = alias_begin(job, states + pairs + 1, entries);
    for (size_t state = 0; state < (all->iid ? 1 : states); state++) {
        add_outcomes(builder, all, moves_begin(all, state),
                     all->iid ? all->count : moves_begin(all, state + 1));
        alias_end_padded_row(builder, state, width);
    }
    for (size_t pair = 0; pair < pairs; pair++) {
        add_outcomes(builder, all, m->first[pair], m->first[pair + 1]);
        alias_end_row(builder, states + pair);
    }
    for (size_t state = 0; state < states; state++)
        alias_add(builder, all->start[state], state, 0);
    alias_end_row(builder, states + pairs);
    return alias_finish(builder);
}

walk walk_of(job *job, const moves *all) {
    size_t states = all->states;
    size_t pairs = problem_follows_weights(all->problem) ? model_pairs(all->problem->model) : 0;
    size_t width = all->iid || pairs ? 0 : common_width(all);
    alias_table table = table_of(job, all, pairs, width);
    walk_row *rows = NEW(job, walk_row, states + pairs);
    walk w = {.rows = rows,
              .pair_rows = rows + states,
              .start = row_of(table.rows[states + pairs]),
              .cuts = table.cuts,
              .rests = table.rests,
              .states = all->problem->chain->state_count + all->problem->chain->transient_count,
              .iid = all->iid,
              .narrow = true,
              .even = all->iid || width,
              .stride = 2 * width};
    for (size_t row = 0; row < states + pairs; row++) {
        rows[row] = row_of(table.rows[all->iid ? 0 : row]);
        w.narrow &= rows[row].mask <= UINT16_MAX;
    }
    make_moves(job, all, &table, (w.start.first + w.start.mask) / 2 + 1, &w);
    job_free(job, table.rows);
    return w;
}
