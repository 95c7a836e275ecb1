/* What the gradient rules share: second weights h, which regress the TD error on the features. */
#pragma once

#include "rules/state_values.h"
#include "rules/td_error.h"

/* With `corrects`, theta follows delta x - gamma <x, h> y; else <x, h> (x - gamma y). */
dynamics *gradient_dynamics(algebra algebra, const problem *p, bool corrects);

/* weights += here x - there y, and h = decay h + change x. */
typedef struct gradient_step {
    double here, there, decay, change;
} gradient_step;

/* h's decay goes into its scale, which is multiplied out before it would vanish or grow. */
ALWAYS_INLINE bool step_table(learner *l, sample s, gradient_step g, bool decays) {
    double *w = l->weights, *h = second_vector(l), scale = l->scalars.second_scale * g.decay;
    w[s.row] += g.here;
    w[s.next] -= g.there;
    double size = fabs(g.here) + fabs(g.there) + fabs(g.change);
    if (decays && RARELY(!(scale > 0x1p-100 && scale <= 1 && size < 1e200))) {
        multiply_all(h, scale, l->count);
        size = fabs(scale) > 1 ? INFINITY : size;
        scale = 1;
    }
    h[s.row] += decays ? g.change * (1 / scale) : g.change;
    l->scalars.second_scale = scale;
    return finite_after(l, size);
}

ALWAYS_INLINE bool step_features(learner *l, sample s, gradient_step g) {
    double *w = l->weights, *h = second_vector(l);
#pragma GCC unroll 2
    for (size_t i = 0; i < l->width; i += LANES) {
        lanes x = features_at(l, s.row, i), y = features_at(l, s.next, i);
        put_lanes(w + i,
                  plus_scaled(plus_scaled(lanes_at(l->wide, w + i), -g.there, y), g.here, x));
        put_lanes(h + i, plus_scaled(scaled(g.decay, lanes_at(l->wide, h + i)), g.change, x));
    }
    double size = (fabs(g.here) + fabs(g.there) + fabs(g.change)) * l->largest_feature;
    return finite_after(l, g.decay < -1 ? INFINITY : size);
}

/* <weights, gamma y - x> and <h, x>, before h's scale. */
ALWAYS_INLINE two_doubles gain_and_guess(const learner *l, sample s) {
    const double *w = l->weights, *h = second_vector(l);
    if (l->tabular)
        return (two_doubles){table_gain(w, s), h[s.row]};
    lanes gain = times(lanes_at(l->wide, w), difference_at(l, s, 0));
    lanes guess = times(lanes_at(l->wide, h), features_at(l, s.row, 0));
    for (size_t i = LANES; i < l->width; i += LANES) {
        gain = fused(lanes_at(l->wide, w + i), difference_at(l, s, i), gain);
        guess = fused(lanes_at(l->wide, h + i), features_at(l, s.row, i), guess);
    }
    return sums_of(gain, guess);
}

/* `own_ratio` multiplies <x, h> in h's update, which changes the noise and not the mean. */
ALWAYS_INLINE bool gradient_update(learner *l, sample s, double step, bool corrects,
                                   double own_ratio, double regularization) {
    two_doubles both = gain_and_guess(l, s);
    bool decays = regularization != 0;
    double delta = s.reward + both[0], size = step * s.ratio, rate = l->eta * step;
    double guess = decays && l->tabular ? l->scalars.second_scale * both[1] : both[1];
    gradient_step g = {.here = size * (corrects ? delta : guess),
                       .there = size * s.discount * guess,
                       .decay = decays ? 1 - rate * regularization : 1,
                       .change = fma(rate * s.ratio, delta, -rate * own_ratio * guess)};
    return l->tabular ? step_table(l, s, g, decays) : step_features(l, s, g);
}
