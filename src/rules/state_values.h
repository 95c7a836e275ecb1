/* The sample updates of rules that learn state values, tabular or linear. */
#pragma once

#include "simulate/loops.h"
#include "simulate/pending.h"

/* With d = gamma y - x: <weights, d>, <other, d> and <other, x>. What is unused costs nothing. */
typedef struct products {
    double gain, other_gain, other_here;
} products;

ALWAYS_INLINE products products_with(const learner *l, sample s, const double *other) {
    const double *w = l->weights;
    if (l->tabular)
        return (products){s.discount * w[s.next] - w[s.row],
                          s.discount * other[s.next] - other[s.row], other[s.row]};
    const double *x = features_of_state(l, s.row), *y = features_of_state(l, s.next);
    lanes d = s.discount * LANES_AT(y) - LANES_AT(x);
    lanes sums[] = {LANES_AT(w) * d, LANES_AT(other) * d, LANES_AT(other) * LANES_AT(x)};
#pragma GCC unroll 2
    for (size_t i = LANES; i < l->width; i += LANES) {
        d = s.discount * LANES_AT(y + i) - LANES_AT(x + i);
        sums[0] += LANES_AT(w + i) * d;
        sums[1] += LANES_AT(other + i) * d;
        sums[2] += LANES_AT(other + i) * LANES_AT(x + i);
    }
    return (products){sum_of(sums), sum_of(sums + 1), sum_of(sums + 2)};
}

/* The TD error, but for J. The pending change enters last, so that little waits for it. */
ALWAYS_INLINE double error_of(const learner *l, sample s) {
    if (!defers_changes(l))
        return s.reward + products_with(l, s, l->weights).gain;
    products p = products_with(l, s, pending_direction(l));
    return (s.reward + p.gain) + l->scalars.pending * p.other_gain;
}

/* z = ratio (z + emphasis x), weights += size z, and z decays for the next step. Only the entries
 * of x are touched: the decay goes into the trace's scale, and the change stays pending. */
ALWAYS_INLINE bool follow_trace(learner *l, sample s, double emphasis, double size) {
    scalars *now = &l->scalars;
    double *trace = second_vector(l), added = emphasis / now->second_scale;
    if (l->tabular) {
        trace[s.row] += added;
        l->weights[s.row] -= added * now->pending;
    } else {
        add_to_both(trace, added, l->weights, -added * now->pending, features_of_state(l, s.row),
                    l->width);
    }
    now->trace_bound += l->tabular ? added : added * l->largest_feature;
    now->pending += size * (s.ratio * now->second_scale);
    now->second_scale *= s.ratio * s.discount * l->lambda;
    /* A small scale would cost the stored weights their digits. */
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

/* weights += size ratio emphasis x, or likewise along the trace. Returns whether they are finite.
 */
ALWAYS_INLINE bool follow(learner *l, sample s, double emphasis, double size) {
    if (l->lambda != 0)
        return follow_trace(l, s, emphasis, size);
    double change = size * (s.ratio * emphasis);
    if (l->tabular)
        return is_finite(l->weights[s.row] += change);
    if (defers_changes(l)) {
        add_multiple(l->weights, l->scalars.pending, pending_direction(l), l->width);
        l->scalars.pending_row = s.row;
        l->scalars.pending = change;
        if (!RARELY(!is_smaller(change * l->largest_feature, 1e200)))
            return true;
        l->scalars.pending = 0;
    }
    add_multiple(l->weights, change, features_of_state(l, s.row), l->width);
    return finite_after(l, change * l->largest_feature);
}

/* Defines `name`_loop_for, for a rule that may or may not have `traces`. */
#define STATE_VALUE_LOOPS(name, update, traces)                                                    \
    ENGINE_LOOP(name##_table, update, .tabular = true, .no_trace = true)                           \
    ENGINE_LOOP(name##_traced_table, update, .tabular = true)                                      \
    ENGINE_LOOP(name##_short, update, .rows = true, .width = 2 * LANES)                            \
    ENGINE_LOOP(name##_linear, update, .rows = true)                                               \
    static const rule_loops *name##_loop_for(const learner *l) {                                   \
        if (l->tabular)                                                                            \
            return (traces) && l->lambda != 0 ? name##_traced_table : name##_table;                \
        return l->width == 2 * LANES ? name##_short : name##_linear;                               \
    }
