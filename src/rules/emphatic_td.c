/* Emphatic TD(lambda), with the same interest in every state. */
#include "rules/state_values.h"
#include "rules/td_error.h"

/* The follow-on vector is f = (I - gamma P')^-1 d, and the emphasis lambda d + (1 - lambda) f. */
static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    td_error error = state_error(algebra, p, false);
    const matrix *follow_on = accumulate_backward(
        p, &error, problem_parameter(algebra, p, OPTION_DISCOUNT), error.weights);
    const matrix *shift = matrix_scale(problem_parameter(algebra, p, OPTION_LAMBDA),
                                       matrix_subtract(error.weights, follow_on));
    return follow_error(p, &error, mean_trace(p, &error, matrix_add(follow_on, shift)));
}

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    double follow_on = l->scalars.follow_on + 1;
    double emphasis = l->lambda + (1 - l->lambda) * follow_on;
    l->scalars.follow_on = s.discount * s.ratio * follow_on;
    return follow(l, s, emphasis, step, error_of(l, s, emphasis));
}

STATE_VALUE_LOOPS(emphatic_td, update(l, s, step), true)

const rule EMPHATIC_TD = {
    .name = "emphatic-td",
    .title = "emphatic TD",
    .update = "F = gamma rho_previous F + 1; z = rho (gamma lambda z + (lambda + (1 - lambda) F) "
              "x); theta += alpha delta z.",
    .paper = "Sutton, Mahmood and White, \"An Emphatic Approach to the Problem of Off-policy "
             "Temporal-Difference Learning\"",
    .parameters = OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_LAMBDA),
    .has_emphasis = true,
    .dynamics = mean_dynamics,
    .sampled = &(const sampled_rule){.loop_for = emphatic_td_loop_for},
};
