/* The engine's inner loops, which ENGINE_LOOP and CONTROL_LOOP compile around a rule's update. */
#pragma once

#include "simulate/action_values.h"
#include "simulate/exploration.h"

/* Without optimisation, a copy of the update in every loop would only make the build slow. */
#ifdef __OPTIMIZE__
#define INLINED_IF_OPTIMISED ALWAYS_INLINE
#else
#define INLINED_IF_OPTIMISED static inline
#endif

/* Returns false if a weight or J is no longer finite. Only a control rule gets a backup. */
typedef bool sample_update(learner *l, sample s, double step, backup b);

/* What a loop may take for granted, so that the compiler does. Zero promises nothing. */
typedef struct shape {
    size_t actions, width;
    bool control;
    bool tabular, linear, rows, blocks; /* the last two are kinds of linear */
    bool all_available, no_decay, no_rate, no_trace;
} shape;

ALWAYS_INLINE learner learner_for(const engine *e, const run *r, shape known) {
    learner l = e->learner;
    l.weights = r->weights;
    l.scalars = r->scalars;
    l.actions = known.actions ? known.actions : l.actions;
    l.width = known.width ? known.width : l.width;
    l.tabular = known.tabular || (!known.linear && !known.rows && !known.blocks && l.tabular);
    l.blocks = known.blocks || (!known.tabular && !known.rows && l.blocks);
    l.penalty = known.all_available ? NULL : l.penalty;
    l.regularization = known.no_decay ? 0 : l.regularization;
    l.eta = known.no_rate ? 0 : l.eta;
    l.lambda = known.no_trace ? 0 : l.lambda;
    return l;
}

INLINED_IF_OPTIMISED backup backup_for(const learner *l, sample s, shape known) {
    return known.control ? backup_of(l, s) : (backup){0};
}

INLINED_IF_OPTIMISED size_t update_alone(const engine *e, run *r, block b, shape known,
                                         sample_update *update) {
    learner l = learner_for(e, r, known);
    /* A few weights fit in registers, where the next step finds them sooner. */
    lanes held[2] = {0};
    bool holds = known.control && known.rows && known.width == 2 * LANES;
    if (holds) {
        held[0] = LANES_AT(r->weights);
        held[1] = LANES_AT(r->weights + LANES);
        l.weights = (double *)held;
        l.count = l.room = known.width;
    }
    for (size_t i = 0; i < b.count; i++) {
        sample s = sample_of(b.samples, b.moves[0][i]);
        if (RARELY(!update(&l, s, b.steps[i], backup_for(&l, s, known)))) {
            r->overflowed = true;
            b.count = i + 1;
        }
    }
    if (holds) {
        LANES_AT(r->weights) = held[0];
        LANES_AT(r->weights + LANES) = held[1];
    }
    r->scalars = l.scalars;
    return b.count;
}

/* The runs take turns, so that each one's work hides the latency of the others'. Compilers keep
 * named variables in registers, and would not an array. */
_Static_assert(GROUP_SIZE == 4, "EACH_RUN lists them");
#define EACH_RUN(act) act(0) act(1) act(2) act(3)
#define BEGIN_RUN(k) learner l##k = learner_for(e, runs + (k), known);
#define LOOK(k) backup b##k = backup_for(&l##k, sample_of(b.samples, b.moves[k][i]), known);
#define UPDATE(k)                                                                                  \
    if (RARELY(!update(&l##k, sample_of(b.samples, b.moves[k][i]), step, b##k))) {                 \
        runs[k].overflowed = true;                                                                 \
        b.count = i + 1;                                                                           \
    }
#define END_RUN(k) runs[k].scalars = l##k.scalars;

INLINED_IF_OPTIMISED size_t update_group(const engine *e, run *runs, block b, shape known,
                                         sample_update *update) {
    EACH_RUN(BEGIN_RUN)
    for (size_t i = 0; i < b.count; i++) {
        double step = b.steps[i];
        EACH_RUN(LOOK)
        EACH_RUN(UPDATE)
    }
    EACH_RUN(END_RUN)
    return b.count;
}

/* The state's last greedy action is taken on trust, so that the walk runs ahead of the values. The
 * check is then a branch that is seldom missed. */
INLINED_IF_OPTIMISED size_t follow_weights(const engine *e, run *r, block b, shape known,
                                           sample_update *update) {
    learner l = learner_for(e, r, known);
    const walk w = e->walk;
    const uint32_t *likely = r->likely, cut = e->exploration.cut;
    generator random = r->random;
    uint32_t state = r->state;
    double earned = r->earned;
    for (size_t i = 0; i < b.count; i++) {
        uint64_t bits = random_bits(&random);
        uint16_t coin = bits >> 16;
        size_t action = likely[state];
        if (RARELY(coin <= cut) || RARELY(!is_only_greedy(&l, state, action, r->values))) {
            r->random.left = random.left;
            action = choose_action(e, r, l.scalars.scale, state, coin);
            random.left = r->random.left;
        }
        size_t pair = state * l.actions + action;
        sample s = sample_of(w.samples, walk_step(&w, w.rows[pair], bits >> 32, bits, &random));
        s.row = pair;
        state = s.next;
        earned += s.reward;
        double step = b.steps ? b.steps[i] : step_size_at(e->steps, (double)++r->visits[pair]);
        if (RARELY(!update(&l, s, step, backup_for(&l, s, known)))) {
            r->overflowed = true;
            b.count = i + 1;
        }
    }
    r->random = random;
    r->state = state;
    r->earned = earned;
    r->scalars = l.scalars;
    return b.count;
}

/* Clang 14 needs the names of clones to be unique in the library, and takes no pointer to one. */
#define LOOP_AROUND(name, loop, ...)                                                               \
    EVERY_WIDTH static size_t name##_##loop##_at_width(const engine *e, run *r, const block *b) {  \
        return loop(e, r, *b, (shape){__VA_ARGS__}, name##_update);                                \
    }                                                                                              \
    static inline size_t name##_##loop(const engine *e, run *r, const block *b) {                  \
        return name##_##loop##_at_width(e, r, b);                                                  \
    }

#define LOOPS_AROUND(name, update, ...)                                                            \
    INLINED_IF_OPTIMISED bool name##_update(learner *l, sample s, double step, backup b) {         \
        (void)b;                                                                                   \
        return update;                                                                             \
    }                                                                                              \
    LOOP_AROUND(name, update_alone, __VA_ARGS__)                                                   \
    LOOP_AROUND(name, update_group, __VA_ARGS__)

/* Both define the rule_loops `name`. `update` is an expression in the arguments of a sample_update,
 * and what follows it initialises a `shape`. */
#define ENGINE_LOOP(name, update, ...)                                                             \
    LOOPS_AROUND(name, update, __VA_ARGS__)                                                        \
    static const rule_loops name[] = {{name##_update_alone, name##_update_group}};

#define CONTROL_LOOP(name, update, ...)                                                            \
    LOOPS_AROUND(name, update, .control = true, __VA_ARGS__)                                       \
    LOOP_AROUND(name, follow_weights, .control = true, __VA_ARGS__)                                \
    static const rule_loops name[] = {                                                             \
        {name##_update_alone, name##_update_group, name##_follow_weights}};
