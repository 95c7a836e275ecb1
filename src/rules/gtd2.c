/* GTD2, which descends the projected Bellman error along the second weights. */
#include "rules/gradient.h"

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    return gradient_dynamics(algebra, p, false);
}

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    return gradient_update(l, s, step, false, 1, 0);
}

STATE_VALUE_LOOPS(gtd2, update(l, s, step), false)

const rule GTD2 = {
    .name = "gtd2",
    .title = "GTD2",
    .update = "theta += alpha rho <x, h> (x - gamma y); h += eta alpha (rho delta - <x, h>) x.",
    .paper = "Sutton and others, \"Fast Gradient-Descent Methods for Temporal-Difference Learning "
             "with Linear Function Approximation\"",
    .parameters = OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_ETA),
    .has_second_weights = true,
    .linear = {.guess_x = PLUS_RHO,
               .guess_y = MINUS_RHO,
               .second_error = PLUS_RHO,
               .second_guess = MINUS_ONE},
    .dynamics = mean_dynamics,
    .sampled = &(const sampled_rule){.loop_for = gtd2_loop_for},
};
