/* What a rule's sample update works on. */
#pragma once

#include "simulate/lanes.h"
#include "simulate/weights.h"

/* What a rule keeps besides its weights. */
typedef struct scalars {
    double reward_rate;  /* over a sample, so n J for an n-step rule */
    double scale;        /* the weights are this times the stored ones; it starts at 1 */
    double follow_on;    /* emphatic TD's F, less this step's 1 */
    double second_scale; /* as `scale`, for the second vector */
    double trace_bound;  /* on the size of each stored entry of the trace, over largest_feature */
    double pending;      /* the weights still lack this multiple of the stored trace */
    uint64_t trace_age;  /* steps since it was settled */
} scalars;

/* All that an update reads and writes. The loops hold a copy, so that it lives in registers. Rows
 * of features, and the blocks of weights that they multiply, are padded with zeros to whole lanes.
 */
typedef struct learner {
    double *weights;
    scalars scalars;
    size_t count, width, actions;       /* as in feature_map and the model, but padded */
    size_t room;                        /* the weights, and after them any second vector */
    double eta, lambda, regularization; /* eta is 0 for a rule with no use for it */
    const double *features;             /* rows of `width`; nullptr if tabular */
    double largest_feature;
    bool tabular, blocks; /* `blocks`: one row for a state, and weights for each action */
    bool wide;            /* as in `lanes` */
    const double
        *penalty; /* for each pair, 0 or -inf if unavailable; nullptr if all are available */
    const void *prepared; /* the rule's own tables; see sampled_rule */
} learner;

/* A trace, or the second weights h. It follows the weights and their spare zero. */
ALWAYS_INLINE size_t second_offset(size_t count) { return (count / LANES + 1) * LANES; }
ALWAYS_INLINE double *second_vector(const learner *l) {
    return l->weights + second_offset(l->count);
}

ALWAYS_INLINE double dot_product(const learner *l, const double *x, const double *y) {
    lanes sum = times(lanes_at(l->wide, x), lanes_at(l->wide, y));
    for (size_t i = LANES; i < l->width; i += LANES)
        sum = fused(lanes_at(l->wide, x + i), lanes_at(l->wide, y + i), sum);
    return sum_of(sum);
}

ALWAYS_INLINE void add_row(const learner *l, double *weights, double factor, const double *x) {
#pragma GCC unroll 2
    for (size_t i = 0; i < l->width; i += LANES)
        put_lanes(weights + i,
                  plus_scaled(lanes_at(l->wide, weights + i), factor, lanes_at(l->wide, x + i)));
}

/* As integers, which leaves the floating-point units to the update. False for NaN. */
ALWAYS_INLINE bool is_smaller(double x, double limit) {
    return bits_of(x) << 1 < bits_of(limit) << 1;
}
ALWAYS_INLINE bool is_finite(double x) { return is_smaller(x, INFINITY); }

ALWAYS_INLINE bool rate_is_finite(const learner *l) {
    return l->eta == 0 || is_finite(l->scalars.reward_rate);
}

ALWAYS_INLINE bool everything_is_finite(const learner *l) {
    lanes zeros = scaled(0, lanes_at(l->wide, l->weights));
    for (size_t i = LANES; i < l->room; i += LANES)
        zeros = plus_scaled(zeros, 0, lanes_at(l->wide, l->weights + i));
    return sum_of(zeros) == 0 && isfinite(l->scalars.reward_rate);
}

/* A change of so small a size cannot carry a finite number past the largest. */
ALWAYS_INLINE bool finite_after(const learner *l, double change) {
    return !RARELY(!is_smaller(change, 1e290)) || everything_is_finite(l);
}
