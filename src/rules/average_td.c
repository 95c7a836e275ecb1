/* Average-cost TD(lambda), on-policy, whose J follows the rewards and not the error. */
#include "rules/state_values.h"
#include "rules/td_error.h"

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    td_error error = state_error(algebra, p, false);
    const matrix *trace = mean_trace(p, &error, error.weights);
    dynamics *mean = follow_uncentred(p, &error, trace);
    const matrix *average = matrix_transpose(error.weights);
    const matrix *row =
        matrix_beside(matrix_empty(algebra, 1, mean->size), matrix_row_sums(average));
    add_reward_rate(p, mean, trace, matrix_multiply(average, error.reward), row, NULL);
    /* A constant added to all values changes no error. Under the stationary distribution the errors
     * average out along it; under other weights the values would drift that way for ever. */
    if (error.unit && !problem_has_local_weights(p) && !p->model->sampling.count)
        judge_modulo(mean, matrix_stack(error.unit, matrix_empty(algebra, 1, 1)),
                     error.unit_anchor);
    return mean;
}

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    double rate = l->scalars.reward_rate;
    l->scalars.reward_rate += l->eta * step * (s.reward - rate);
    s.reward -= rate;
    return follow(l, s, 1, step, error_of(l, s, 1)) && rate_is_finite(l);
}

STATE_VALUE_LOOPS(average_td, update(l, s, step), true)

const rule AVERAGE_TD = {
    .name = "average-td",
    .title = "average-reward TD",
    .update = "On-policy, with gamma = 1; delta subtracts J. z = lambda z + x; theta += alpha "
              "delta z; J += eta alpha (R - J).",
    .paper = "Tsitsiklis and Van Roy, \"Average cost temporal-difference learning\"",
    .parameters = OPTION_BIT(OPTION_LAMBDA) | OPTION_BIT(OPTION_ETA),
    .reward_rate = RATE_ALWAYS,
    .on_policy_only = true,
    .linear = {.error_x = PLUS_ONE, .second_guess = MINUS_ONE},
    .dynamics = mean_dynamics,
    .sampled = &(const sampled_rule){.loop_for = average_td_loop_for},
};
