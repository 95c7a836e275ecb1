/* What the gradient rules share: second weights h, which regress the TD error on the features. */
#pragma once

#include "rules/state_values.h"
#include "rules/td_error.h"

/* With `corrects`, theta follows delta x - gamma <x, h> y; else <x, h> (x - gamma y). */
dynamics *gradient_dynamics(algebra algebra, const problem *p, bool corrects);

/* `own_ratio` multiplies <x, h> in h's update, which changes the noise and not the mean. */
ALWAYS_INLINE bool gradient_update(learner *l, sample s, double step, bool corrects,
                                   double own_ratio, bool tabular) {
    double *h = second_vector(l);
    double delta = error_of(l, s, tabular), guess = value_of(l, h, s.row, tabular);
    double size = step * s.ratio, rate = l->eta * step;
    double change = add_features(l, l->weights, size * (corrects ? delta : guess), s.row, tabular) +
                    add_features(l, l->weights, -size * s.discount * guess, s.next, tabular);
    if (l->regularization != 0) {
        double decay = 1 - rate * l->regularization;
        multiply_all(h, decay, l->count);
        change = fabs(decay) > 1 ? INFINITY : change;
    }
    return finite_after(l, change + add_features(l, h, rate * (s.ratio * delta - own_ratio * guess),
                                                 s.row, tabular));
}
