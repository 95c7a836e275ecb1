/* The engine's inner loops, which ENGINE_LOOP compiles around a rule's update. */
#pragma once

#include "simulate/engine.h"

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
        r->earned += s.reward;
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

ALWAYS_INLINE size_t run_block(const engine *e, run *r, block b, sample_update *update) {
    learner l = e->learner;
    l.weights = r->weights;
    l.scalars = r->scalars;
    size_t done = 0;
    if (b.samples)
        while (done < b.count && !RARELY(!update(&l, *b.samples[done], b.steps[done])))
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
