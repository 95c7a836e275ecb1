/* The sample updates of rules that learn state values, tabular or linear. `tabular` is a constant
 * in each compiled loop. */
#pragma once

#include "simulate/loops.h"
#include "simulate/weights.h"

ALWAYS_INLINE double value_of(const learner *l, const double *weights, size_t state, bool tabular) {
    if (tabular)
        return weights[state];
    const double *x = l->features + state * l->width;
    double value = 0;
    dots(1, &x, &weights, l->width, &value);
    return value;
}

/* weights += factor x(state). Returns a bound on the change in any entry. */
ALWAYS_INLINE double add_features(const learner *l, double *weights, double factor, size_t state,
                                  bool tabular) {
    if (tabular)
        weights[state] += factor;
    else
        add_multiple(weights, factor, l->features + state * l->width, l->width);
    return fabs(factor) * (tabular ? 1 : l->largest_feature);
}

/* J is zero for a rule that has none. */
ALWAYS_INLINE double error_of(const learner *l, sample s, bool tabular) {
    return s.reward - l->scalars.reward_rate +
           s.discount * value_of(l, l->weights, s.next, tabular) -
           value_of(l, l->weights, s.row, tabular);
}

/* z = ratio (z + emphasis x), weights += size z, and z decays for the next step. */
ALWAYS_INLINE double follow_trace(learner *l, sample s, double emphasis, double size,
                                  bool tabular) {
    double *restrict trace = second_vector(l), *restrict weights = l->weights;
    double bound =
        s.ratio * (l->scalars.trace_bound + add_features(l, trace, emphasis, s.row, tabular));
    double gain = size * s.ratio, decay = s.ratio * s.discount * l->lambda;
    /* Arithmetic on subnormal numbers is slow, and a state long unvisited would reach them. */
    for (size_t i = 0; i < l->count; i++) {
        weights[i] += gain * trace[i];
        trace[i] = fabs(trace[i]) > 1e-200 * bound ? decay * trace[i] : 0;
    }
    l->scalars.trace_bound = bound * s.discount * l->lambda;
    return fabs(size) * bound;
}

/* Defines `name`_loop_for from an update whose last argument is `tabular`. */
#define STATE_VALUE_LOOPS(name, update)                                                            \
    ENGINE_LOOP(name##_table, update(l, s, step, true))                                            \
    ENGINE_LOOP(name##_linear, update(l, s, step, false))                                          \
    static const rule_loops *name##_loop_for(const learner *l) {                                   \
        return l->features ? name##_linear : name##_table;                                         \
    }
