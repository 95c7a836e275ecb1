/* Action values, for the control rules' updates and for a behaviour that follows them. */
#pragma once

#include "simulate/learner.h"
#include "simulate/moves.h"

/* With `blocks`, a state has one row of features and each action its own block of weights. */
ALWAYS_INLINE const double *features_of_pair(const learner *l, uint32_t pair) {
    return l->features + (l->blocks ? pair / (uint32_t)l->actions : pair) * l->width;
}

ALWAYS_INLINE double *weights_of_pair(const learner *l, uint32_t pair) {
    return l->weights + (l->blocks ? pair % (uint32_t)l->actions * l->width : 0);
}

/* In a table, before its `scale`. Minus infinity for an unavailable action. */
ALWAYS_INLINE double stored_value(const learner *l, size_t pair) {
    return l->penalty ? l->weights[pair] + l->penalty[pair] : l->weights[pair];
}

/* From features: the state's four actions from `first` on, with the last one repeated if need be.
 * Returns the value of `pair`, which shares the pass and costs nothing if unused. */
ALWAYS_INLINE double four_values(const learner *l, size_t state, size_t first, uint32_t pair,
                                 double *values) {
    const double *rows[5] = {[4] = features_of_pair(l, pair)};
    const double *weights[5] = {[4] = weights_of_pair(l, pair)};
    size_t action[4];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
        action[k] = first + k < l->actions ? first + k : l->actions - 1;
        rows[k] = l->features + (l->blocks ? state : state * l->actions + action[k]) * l->width;
        weights[k] = l->weights + (l->blocks ? action[k] * l->width : 0);
    }
#define TERMS(k, i) lanes_at(l->wide, rows[k] + (i)), lanes_at(l->wide, weights[k] + (i))
    lanes a = times(TERMS(0, 0)), b = times(TERMS(1, 0)), c = times(TERMS(2, 0)),
          d = times(TERMS(3, 0)), own = times(TERMS(4, 0));
    for (size_t i = LANES; i < l->width; i += LANES) {
        a = fused(TERMS(0, i), a);
        b = fused(TERMS(1, i), b);
        c = fused(TERMS(2, i), c);
        d = fused(TERMS(3, i), d);
        own = fused(TERMS(4, i), own);
    }
#undef TERMS
    two_doubles low = sums_of(a, b), high = sums_of(c, d);
    values[0] = low[0], values[1] = low[1], values[2] = high[0], values[3] = high[1];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++)
        if (RARELY(l->penalty) && l->penalty[state * l->actions + action[k]] != 0)
            values[k] = -INFINITY;
    return sum_of(own);
}

/* Of values[i] + penalty[i], taken in pairs to shorten the wait. */
ALWAYS_INLINE double largest_entry(const double *values, const double *penalty, bool penalised,
                                   size_t count) {
#define ENTRY(i) (penalised ? values[i] + penalty[i] : values[i])
    double best = count % 2 ? ENTRY(0) : larger(ENTRY(0), ENTRY(1));
    for (size_t i = 2 - count % 2; i < count; i += 2)
        best = larger(best, larger(ENTRY(i), ENTRY(i + 1)));
    return best;
#undef ENTRY
}

typedef struct backup {
    double value, best; /* of the sample's pair, and of its next state */
} backup;

ALWAYS_INLINE backup backup_of(const learner *l, sample s) {
    backup b = {};
    if (l->tabular) {
        size_t first = s.next * l->actions;
        const double *next = l->weights + first;
        /* With this test inside the maximum, compilers would make a branch of that too. */
        b.value = l->weights[s.row];
        b.best = l->penalty ? largest_entry(next, l->penalty + first, true, l->actions)
                            : largest_entry(next, nullptr, false, l->actions);
        return b;
    }
    for (size_t first = 0; first < l->actions; first += 4) {
        double values[4];
        b.value = four_values(l, s.next, first, s.row, values);
        double most = larger(larger(values[0], values[1]), larger(values[2], values[3]));
        b.best = first ? larger(b.best, most) : most;
    }
    return b;
}

/* Whether the pair's value is above all the others of its state. A table's scale is positive. */
ALWAYS_INLINE bool is_only_greedy(const learner *l, size_t state, size_t pair, double *scratch) {
    size_t first = state * l->actions, action = pair - first;
    for (size_t k = 0; !l->tabular && k < l->actions; k += 4)
        four_values(l, state, k, 0, scratch + k);
#define VALUE(k) (l->tabular ? stored_value(l, first + (k)) : scratch[k])
    size_t lower = 0;
    for (size_t other = 0; other < l->actions; other++)
        lower += VALUE(action) > VALUE(other);
#undef VALUE
    return lower == l->actions - 1;
}
