/* TD with regularised corrections. */
#include "rules/gradient.h"

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    return gradient_dynamics(algebra, p, true);
}

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    return gradient_update(l, s, step, true, 1, l->regularization);
}

STATE_VALUE_LOOPS(tdrc, update(l, s, step), false)

const rule TDRC = {
    .name = "tdrc",
    .title = "TDRC",
    .update = "theta += alpha rho (delta x - gamma <x, h> y); h += eta alpha ((rho delta - <x, h>) "
              "x - c h).",
    .paper = "Ghiassian and others, \"Gradient Temporal-Difference Learning with Regularized "
             "Corrections\"",
    .parameters =
        OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_ETA) | OPTION_BIT(OPTION_REGULARIZATION),
    .usual_regularization = 1,
    .has_second_weights = true,
    .linear = {.error_x = PLUS_RHO,
               .guess_y = MINUS_RHO,
               .second_error = PLUS_RHO,
               .second_guess = MINUS_ONE},
    .dynamics = mean_dynamics,
    .sampled = &(const sampled_rule){.loop_for = tdrc_loop_for},
};
