/* Average-cost TD(lambda), on-policy, whose J follows the rewards and not the error. */
#include "algebra/scalar.h"
#include "rules/state_values.h"
#include "rules/td_error.h"

#include <math.h>

/* The coordinates at which every visited state has the value 1. A state's features are its entries
 * at the pivots times basis', so the values at x are those entries times basis' basis x. */
static const matrix *exact_constant(job *job, const problem *p) {
    feature_span span = feature_span_with_unit((algebra){job, RATIONALS, 0}, &p->features,
                                               p->chain->states, p->chain->state_count);
    if (matrix_stored(span.basis) == span.rank) /* it only picks weights */
        return span.unit;
    return matrix_solve(matrix_multiply(matrix_transpose(span.basis), span.basis), span.unit);
}

static void judge_modulo_constant(algebra algebra, const problem *p, dynamics *mean) {
    const fmpq *exact = exact_constant(algebra.job, p)->entries;
    matrix *direction = matrix_zeros(algebra, mean->size, 1);
    size_t largest = 0;
    for (size_t i = 0; i < mean->size - mean->further; i++) {
        scalar_set_rational(algebra, matrix_entry(direction, i), exact + i);
        if (fabs(rational_nearest(exact + i)) > fabs(rational_nearest(exact + largest)))
            largest = i;
    }
    judge_modulo(mean, direction, largest);
}

/* A constant added to all values changes no error. Under the stationary distribution the errors
 * average out along it; under other weights the values would drift that way for ever. */
static bool errors_average_out(const problem *p) {
    return !problem_has_local_weights(p) && !p->model->sampling.count;
}

static bool has_free_constant(job *job, const problem *p) {
    return errors_average_out(p) && feature_span_with_unit((algebra){job, DOUBLES, 0}, &p->features,
                                                           p->chain->states, p->chain->state_count)
                                        .unit;
}

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    td_error error = state_error(algebra, p, false);
    const matrix *trace = mean_trace(p, &error, error.weights);
    dynamics *mean = follow_uncentred(p, &error, trace);
    const matrix *average = matrix_transpose(error.weights);
    const matrix *row =
        matrix_beside(matrix_empty(algebra, 1, mean->size), matrix_row_sums(average));
    add_reward_rate(p, mean, trace, matrix_multiply(average, error.reward), row, nullptr);
    if (error.unit && errors_average_out(p))
        judge_modulo_constant(algebra, p, mean);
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
    .has_free_constant = has_free_constant,
};
