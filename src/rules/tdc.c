/* TD with gradient correction. The other form in use is tdrc without regularisation. */
#include "rules/gradient.h"

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    return gradient_dynamics(algebra, p, true);
}

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    return gradient_update(l, s, step, true, s.ratio, 0);
}

STATE_VALUE_LOOPS(tdc, update(l, s, step), false)

const rule TDC = {
    .name = "tdc",
    .title = "TDC",
    .update =
        "theta += alpha rho (delta x - gamma <x, h> y); h += eta alpha rho (delta - <x, h>) x.",
    .paper = "Sutton and others, \"Fast Gradient-Descent Methods for Temporal-Difference Learning "
             "with Linear Function Approximation\"",
    .parameters = OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_ETA),
    .has_second_weights = true,
    .linear = {.error_x = PLUS_RHO,
               .guess_y = MINUS_RHO,
               .second_error = PLUS_RHO,
               .second_guess = MINUS_RHO},
    .dynamics = mean_dynamics,
    .sampled = &(const sampled_rule){.loop_for = tdc_loop_for},
};
