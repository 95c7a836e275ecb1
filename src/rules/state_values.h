/* The sample updates of rules that learn state values, tabular or linear.
 *
 * With features or a trace, a step's change stays pending, as a multiple of the stored trace. The
 * next step's products then need not wait for it, and a table's step touches only its own entries.
 */
#pragma once

#include "simulate/loops.h"
#include "simulate/pending.h"

enum { OLDEST_TRACE = 256 };

ALWAYS_INLINE lanes features_at(const learner *l, size_t state, size_t i) {
    return lanes_at(l->wide, l->features + state * l->width + i);
}

/* gamma y - x */
ALWAYS_INLINE lanes difference_at(const learner *l, sample s, size_t i) {
    return plus_scaled(negated(features_at(l, s.row, i)), s.discount, features_at(l, s.next, i));
}

ALWAYS_INLINE double table_gain(const double *values, sample s) {
    return fma(s.discount, values[s.next], -values[s.row]);
}

typedef struct gain_terms {
    lanes stored, pending;
} gain_terms;

/* Adds to the sums, or begins them; then makes the pending change and moves the trace on. */
ALWAYS_INLINE void pass_features(learner *l, sample s, double emphasis, size_t i, bool begins,
                                 gain_terms *sums) {
    double *weights = l->weights + i, *trace = second_vector(l) + i;
    lanes d = difference_at(l, s, i), x = scaled(emphasis, features_at(l, s.row, i));
    lanes w = lanes_at(l->wide, weights), z = lanes_at(l->wide, trace);
    sums->stored = begins ? times(w, d) : fused(w, d, sums->stored);
    sums->pending = begins ? times(z, d) : fused(z, d, sums->pending);
    put_lanes(weights, plus_scaled(w, l->scalars.pending, z));
    put_lanes(trace, l->lambda != 0 ? plus_scaled(x, l->scalars.second_scale, z) : x);
}

/* Begins a step, which `follow` must end. Returns the TD error, but for J. What is pending enters
 * last, so that little waits for it. */
ALWAYS_INLINE double error_of(learner *l, sample s, double emphasis) {
    if (l->tabular) {
        double error = s.reward + table_gain(l->weights, s);
        return l->lambda != 0 ? error + l->scalars.pending * table_gain(second_vector(l), s)
                              : error;
    }
    gain_terms sums;
    pass_features(l, s, emphasis, 0, true, &sums);
    for (size_t i = LANES; i < l->width; i += LANES)
        pass_features(l, s, emphasis, i, false, &sums);
    two_doubles gains = sums_of(sums.stored, sums.pending);
    return gains[0] + fma(l->scalars.pending, gains[1], s.reward);
}

/* The decay goes into the trace's scale. A small one would cost the stored weights their digits. */
ALWAYS_INLINE bool follow_table_trace(learner *l, sample s, double emphasis, double step,
                                      double error) {
    scalars *now = &l->scalars;
    double *trace = second_vector(l), added = emphasis / now->second_scale;
    trace[s.row] += added;
    l->weights[s.row] -= added * now->pending;
    now->trace_bound += added;
    now->pending += error * (step * s.ratio * now->second_scale);
    now->second_scale *= s.ratio * s.discount * l->lambda;
    double change = now->pending * now->trace_bound;
    if (!RARELY(!(now->second_scale > 0x1p-14 && now->second_scale < 0x1p100 &&
                  is_smaller(change, 1e200))))
        return true;
    now->trace_bound = settle_trace(l->weights, trace, l->count, now->pending, now->second_scale,
                                    now->trace_bound);
    now->pending = 0;
    now->second_scale = 1;
    return finite_after(l, change);
}

/* A change that might overflow is made at once. Now and then so is any, to round away entries of
 * the trace that would become subnormal, on which arithmetic is slow. */
ALWAYS_INLINE bool follow_features(learner *l, sample s, double emphasis, double step,
                                   double error) {
    scalars *now = &l->scalars;
    double bound = emphasis;
    if (l->lambda != 0) {
        bound = now->trace_bound = now->second_scale * now->trace_bound + emphasis;
        now->second_scale = s.ratio * s.discount * l->lambda;
    }
    now->pending = error * (step * s.ratio);
    double change = now->pending * (bound * l->largest_feature);
    if (!RARELY(!is_smaller(change, 1e200) || (l->lambda != 0 && ++now->trace_age == OLDEST_TRACE)))
        return true;
    double *trace = second_vector(l), grain = 1e-200 * l->largest_feature;
    add_row(l, l->weights, now->pending, trace);
    for (size_t i = 0; i < l->width; i += LANES)
        put_lanes(trace + i, shifted(-grain, shifted(grain, lanes_at(l->wide, trace + i))));
    now->pending = 0;
    now->trace_age = 0;
    return finite_after(l, change);
}

/* z = ratio (gamma lambda z + emphasis x), and weights += step error z. Returns whether they are
 * finite. */
ALWAYS_INLINE bool follow(learner *l, sample s, double emphasis, double step, double error) {
    if (!l->tabular)
        return follow_features(l, s, emphasis, step, error);
    if (l->lambda != 0)
        return follow_table_trace(l, s, emphasis, step, error);
    return is_finite(l->weights[s.row] += error * (step * s.ratio * emphasis));
}

/* Defines `name`_loop_for, for a rule that may or may not have `traces`. */
#define STATE_VALUE_LOOPS(name, update, traces)                                                    \
    ENGINE_LOOP(name##_table, update, .tabular = true, .no_trace = true)                           \
    ENGINE_LOOP(name##_traced_table, update, .tabular = true)                                      \
    ENGINE_LOOP(name##_short, update, .short_rows = true)                                          \
    ENGINE_LOOP(name##_linear, update, .rows = true)                                               \
    static const rule_loops *name##_loop_for(const learner *l) {                                   \
        if (l->tabular)                                                                            \
            return (traces) && l->lambda != 0 ? name##_traced_table : name##_table;                \
        return l->width == LANES ? name##_short : name##_linear;                                   \
    }
