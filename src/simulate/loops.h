/* The engine's inner loops, which ENGINE_LOOP compiles around a rule's update. */
#pragma once

#include "simulate/skipping.h"

ALWAYS_INLINE sample draw_step(const alias_table *walk, const sample *samples, choice *drawn,
                               generator *random) {
    *drawn = alias_draw(walk, *drawn, random);
    sample s = samples[choice_label(*drawn)];
    if (RARELY(s.next == RESTART)) {
        *drawn = alias_draw(walk, *drawn, random);
        s.next = choice_label(*drawn);
    }
    return s;
}

ALWAYS_INLINE size_t walk_block(const engine *e, run *r, block b, bool local, learner *l,
                                sample_update *update) {
    const alias_table walk = e->walk;
    const sample *samples = e->samples;
    generator random = r->random;
    choice drawn = r->drawn;
    uint32_t state = r->state;
    size_t done = 0;
    for (; done < b.count; done++) {
        sample s = draw_step(&walk, samples, &drawn, &random);
        state = s.next;
        double step = local ? step_size_at(e->steps, (double)++r->visits[s.row]) : b.steps[done];
        if (RARELY(!update(l, s, step)))
            break;
    }
    r->random = random;
    r->drawn = drawn;
    if (local)
        r->state = state;
    return done;
}

/* Skips under a global clock. It draws the next block's active steps, which is integer work,
 * between this block's updates, which wait on floating point. It stays one draw ahead, so that
 * where it stops changes nothing. Returns false if an update overflows. */
ALWAYS_INLINE bool draw_ahead(const engine *e, run *r, block b, size_t *done, learner *l,
                              sample_update *update) {
    active_steps *out = b.ahead;
    const alias_table table = out->skipper->table;
    const sample *samples = e->samples;
    const fixed_row gaps = fixed_row_of(&table, table.rows[FORGET_ROW]);
    const fixed_row fresh = fixed_row_of(&table, table.rows[FRESH_ROW]);
    const choice fresh_row = table.rows[FRESH_ROW];
    const choice usual_row =
        out->skipper->by_forgetting && is_narrow(&fresh) ? table.rows[FORGET_ROW] : NO_ROW;
    const uint64_t until = out->until;
    generator random = r->random;
    choice drawn = r->drawn;
    uint64_t time = r->reached;
    size_t count = 0;
    while (count < BLOCK_SIZE && time < until) {
        if (RARELY(choice_label(drawn) & IDLE)) {
            time += choice_label(drawn) - IDLE;
        } else {
            if (!RARELY(count >= b.count) &&
                RARELY(!update(l, *b.samples[count], b.steps[count]))) {
                *done = count;
                return false;
            }
            const sample *taken = &samples[choice_label(drawn)];
            if (RARELY(!same_row(drawn, usual_row)) && taken->next == RESTART) {
                drawn = alias_draw(&table, drawn, &random);
                out->restarted[count] = *taken;
                out->restarted[count].next = choice_label(drawn);
                taken = &out->restarted[count];
            }
            out->samples[count] = taken;
            out->times[count++] = (int64_t)++time;
        }
        if (RARELY(!same_row(drawn, usual_row))) {
            drawn = alias_draw(&table, drawn, &random);
            continue;
        }
        /* A gap and then a fresh step come from fixed rows, so no draw waits for another. */
        uint64_t bits = random_bits(&random);
        drawn = fixed_pick(&gaps, bits, &random);
        if (RARELY(!same_row(drawn, fresh_row)))
            continue;
        time += choice_label(drawn) - IDLE;
        drawn = fixed_pick(&fresh, bits >> 32, &random);
    }
    r->random = random;
    r->drawn = drawn;
    r->reached = time;
    out->count = count;
    *done = count < b.count ? count : b.count;
    return true;
}

ALWAYS_INLINE size_t run_block(const engine *e, run *r, block b, sample_update *update) {
    learner l = e->learner;
    l.weights = r->weights;
    l.scalars = r->scalars;
    size_t done = 0;
    bool finite = !b.ahead || draw_ahead(e, r, b, &done, &l, update);
    if (b.samples)
        while (finite && done < b.count && !RARELY(!update(&l, *b.samples[done], b.steps[done])))
            done++;
    else if (b.steps)
        done = walk_block(e, r, b, false, &l, update);
    else
        done = walk_block(e, r, b, true, &l, update);
    r->scalars = l.scalars;
    return done;
}

/* Defines the block_loop `name`, which for Clang 14 must be unique in the library. `update` is an
 * expression in the arguments of a sample_update. */
#define ENGINE_LOOP(name, update)                                                                  \
    ALWAYS_INLINE bool name##_update(learner *l, sample s, double step) { return update; }         \
    EVERY_WIDTH static size_t name##_at_width(const engine *e, run *r, block b) {                  \
        return run_block(e, r, b, name##_update);                                                  \
    }                                                                                              \
    static size_t name(const engine *e, run *r, block b) { return name##_at_width(e, r, b); }
