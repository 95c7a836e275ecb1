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
    size_t actions;
    bool control;
    bool tabular, linear, rows, blocks; /* the last two are kinds of linear */
    bool short_rows;                    /* rows of one `lanes` */
    bool all_available, no_decay, no_rate, no_trace;
    bool wide;
} shape;

ALWAYS_INLINE learner learner_for(const engine *e, const run *r, shape known) {
    const learner *l = &e->learner;
    bool rows = known.rows || known.short_rows;
    size_t short_room = known.control ? LANES : second_offset(LANES) + LANES;
    return (learner){.weights = r->weights,
                     .scalars = r->scalars,
                     .count = known.short_rows ? LANES : l->count,
                     .width = known.short_rows ? LANES : l->width,
                     .actions = known.actions ? known.actions : l->actions,
                     .room = known.short_rows ? short_room : l->room,
                     .eta = known.no_rate ? 0 : l->eta,
                     .lambda = known.no_trace ? 0 : l->lambda,
                     .regularization = known.no_decay ? 0 : l->regularization,
                     .features = l->features,
                     .largest_feature = l->largest_feature,
                     .tabular =
                         known.tabular || (!known.linear && !rows && !known.blocks && l->tabular),
                     .blocks = known.blocks || (!known.tabular && !rows && l->blocks),
                     .wide = known.wide,
                     .penalty = known.all_available ? nullptr : l->penalty,
                     .prepared = l->prepared};
}

INLINED_IF_OPTIMISED backup backup_for(const learner *l, sample s, shape known) {
    return known.control ? backup_of(l, s) : (backup){};
}

ALWAYS_INLINE void copy_room(const learner *l, double *to, const double *from) {
#pragma GCC unroll 4
    for (size_t i = 0; i < l->room; i += LANES)
        put_lanes(to + i, lanes_at(l->wide, from + i));
}

INLINED_IF_OPTIMISED size_t update_alone(const engine *e, run *r, block b, shape known,
                                         sample_update *update) {
    known.wide &= !known.short_rows; /* halves are summed sooner */
    learner l = learner_for(e, r, known);
    /* A few weights fit in registers, where the next step finds them sooner. */
    four_doubles held[6];
    if (known.short_rows)
        copy_room(&l, l.weights = (double *)held, r->weights);
    for (size_t i = 0; i < b.count; i++) {
        sample s = sample_of(b.samples, b.moves[0][i]);
        if (RARELY(!update(&l, s, b.steps[i], backup_for(&l, s, known)))) {
            r->overflowed = true;
            b.count = i + 1;
        }
    }
    if (known.short_rows)
        copy_room(&l, r->weights, l.weights);
    r->scalars = l.scalars;
    return b.count;
}

/* The runs take turns, so that each one's work hides the latency of the others'. Compilers keep
 * named variables in registers, and would not an array. */
static_assert(GROUP_SIZE == 4, "EACH_RUN lists them");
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
 * check is then a branch that is seldom missed. To explore is to draw from the state's own row. */
INLINED_IF_OPTIMISED size_t follow_weights(const engine *e, run *r, block b, shape known,
                                           sample_update *update) {
    learner l = learner_for(e, r, known);
    const walk w = e->walk;
    const guess *likely = r->likely;
    const uint32_t cut = e->exploration.cut;
    const bool is_soft = e->exploration.temperature > 0;
    generator random = r->random;
    size_t state = r->state;
    double earned = r->earned;
    for (size_t i = 0; i < b.count; i++) {
        uint64_t bits = random_bits(&random);
        uint16_t coin = bits >> 16;
        walk_row row = likely[state].row;
        if (RARELY(replace_if_below(coin, cut, &row.word, w.rows[state].word)) || RARELY(is_soft) ||
            RARELY(!is_only_greedy(&l, state, likely[state].pair, r->values))) {
            r->random.left = random.left;
            row = choose_row(e, r, l.scalars.scale, state, coin);
            random.left = r->random.left;
        }
        sample s = sample_of(w.samples, walk_step(&w, row, bits >> 32, bits, &random));
        state = s.next;
        earned += s.reward;
        double step = b.steps ? b.steps[i] : step_size_at(e->steps, (double)++r->visits[s.row]);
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

#define LOOP(function, target, loop, update, ...)                                                  \
    target static size_t function(const engine *e, run *r, const block *b) {                       \
        return loop(e, r, *b, (shape){__VA_ARGS__}, update);                                       \
    }

/* Where there are other widths, the plain loops serve old processors only, and take no groups. */
#ifdef HAS_VECTOR_WIDTHS
#define AT_EACH_WIDTH(name, loop, ...)                                                             \
    LOOP(name##_##loop##_plain, [[maybe_unused]], loop, name##_update, __VA_ARGS__)                \
    LOOP(name##_##loop##_avx2, __attribute__((target("avx2,fma"))), loop, name##_update,           \
         __VA_ARGS__)                                                                              \
    LOOP(name##_##loop##_avx512, __attribute__((target("avx512vl,avx512dq,fma"))), loop,           \
         name##_update, .wide = true, __VA_ARGS__)
#define LOOPS_BY_WIDTH(name, following)                                                            \
    {name##_update_alone_plain, nullptr, following(name, plain)},                                  \
        {name##_update_alone_avx2, name##_update_group_avx2, following(name, avx2)}, {             \
        name##_update_alone_avx512, name##_update_group_avx512, following(name, avx512)            \
    }
#else
#define AT_EACH_WIDTH(name, loop, ...)                                                             \
    LOOP(name##_##loop##_plain, , loop, name##_update, __VA_ARGS__)
#define LOOPS_BY_WIDTH(name, following)                                                            \
    {name##_update_alone_plain, name##_update_group_plain, following(name, plain)}
#endif
#define FOLLOWING(name, width) name##_follow_weights_##width
#define NOT_FOLLOWING(name, width) nullptr

#define LOOPS_AROUND(name, update, ...)                                                            \
    INLINED_IF_OPTIMISED bool name##_update(learner *l, sample s, double step,                     \
                                            [[maybe_unused]] backup b) {                           \
        return update;                                                                             \
    }                                                                                              \
    AT_EACH_WIDTH(name, update_alone, __VA_ARGS__)                                                 \
    AT_EACH_WIDTH(name, update_group, __VA_ARGS__)

/* Both define the array of rule_loops `name`. `update` is an expression in the arguments of a
 * sample_update, and what follows it initialises a `shape`. */
#define ENGINE_LOOP(name, update, ...)                                                             \
    LOOPS_AROUND(name, update, __VA_ARGS__)                                                        \
    static const rule_loops name[] = {LOOPS_BY_WIDTH(name, NOT_FOLLOWING)};

#define CONTROL_LOOP(name, update, ...)                                                            \
    LOOPS_AROUND(name, update, .control = true, __VA_ARGS__)                                       \
    AT_EACH_WIDTH(name, follow_weights, .control = true, __VA_ARGS__)                              \
    static const rule_loops name[] = {LOOPS_BY_WIDTH(name, FOLLOWING)};
