/* Q-learning, tabular or linear, with weight decay c:
 *
 *     delta = R + gamma max_a <phi(S', a), theta> - <x, theta>;  theta += alpha (delta x - c theta)
 */
#include "rules/q_learning.h"

#include "base/exact.h"
#include "rules/td_error.h"
#include "simulate/loops.h"
#include "simulate/weights.h"

dynamics *q_learning_dynamics(algebra algebra, const problem *p) {
    td_error error = pair_error(algebra, p);
    return follow_error(p, &error, mean_trace(p, &error, error.weights));
}

/* With alpha (1 + c) <= 1, a new entry is at most (1 - alpha) M + alpha (|R| + gamma M), where M is
 * the largest entry's size. So M never passes the greater of its start and max |R| / (1 - gamma).
 */
static bool stays_bounded(const problem *p) {
    const settings *s = &p->settings;
    fmpq *step = _fmpq_vec_init(2);
    fmpq *decay = step + 1;
    rational_from_number(step, s->step_size.scale);
    rational_from_number(decay, s->regularization);
    fmpq_add_si(decay, decay, 1);
    fmpq_mul(step, step, decay);
    bool is_convex = fmpz_cmp(fmpq_numref(step), fmpq_denref(step)) <= 0;
    _fmpq_vec_clear(step, 2);
    return is_convex && problem_is_discounted_table(p);
}

/* ---- The sample update: weights = (1 - step c) weights + step delta x ---- */

/* In this order, little has to wait for the maximum. */
ALWAYS_INLINE double change_of(sample s, double step, double value, double best) {
    return fma(step * s.discount, best, step * (s.reward - value));
}

/* With reward centering the error subtracts J, which follows it. */
ALWAYS_INLINE double centred(learner *l, double change, double step) {
    if (l->eta == 0)
        return change;
    double rate = l->scalars.reward_rate; /* in this order, little waits for the last J */
    l->scalars.reward_rate = (rate + l->eta * change) - l->eta * step * rate;
    return change - step * rate;
}

ALWAYS_INLINE bool update_table(learner *l, sample s, double step, backup b) {
    double value = l->eta == 0
                       ? fma(step * s.discount, b.best, fma(step, s.reward - b.value, b.value))
                       : b.value + centred(l, change_of(s, step, b.value, b.best), step);
    l->weights[s.row] = value;
    return is_finite(value) && rate_is_finite(l);
}

/* Regularisation shrinks a scale that all the weights share. It is multiplied out only before it
 * would vanish, grow or change sign, or a stored weight would overflow. */
ALWAYS_INLINE bool update_scaled_table(learner *l, sample s, double step, backup b) {
    double *q = l->weights, scale = l->scalars.scale;
    double change = centred(l, change_of(s, step, scale * b.value, scale * b.best), step);
    double decay = 1 - step * l->regularization;
    scale *= decay;
    double stored = q[s.row] + change * (1 / scale);
    if (!RARELY(!(scale > 0x1p-800 && scale <= 1 && is_finite(stored)))) {
        q[s.row] = stored;
        l->scalars.scale = scale;
        return rate_is_finite(l);
    }
    multiply_all(q, scale, l->count);
    q[s.row] += change;
    l->scalars.scale = 1;
    return isfinite(largest_size(q, l->count)) && rate_is_finite(l);
}

ALWAYS_INLINE bool update_linear(learner *l, sample s, double step, backup b) {
    double change = centred(l, change_of(s, step, b.value, b.best), step);
    double decay = l->regularization != 0 ? 1 - step * l->regularization : 1;
    if (RARELY(decay != 1))
        multiply_all(l->weights, decay, l->count);
    add_row(l, weights_of_pair(l, s.row), change, features_of_pair(l, s.row));
    return finite_after(l, decay < -1 ? INFINITY : change * l->largest_feature) &&
           rate_is_finite(l);
}

#define PLAIN .all_available = true, .no_decay = true, .no_rate = true
CONTROL_LOOP(plain_table_of_four, update_table(l, s, step, b), .tabular = true, .actions = 4, PLAIN)
CONTROL_LOOP(table_of_two, update_table(l, s, step, b), .tabular = true, .actions = 2)
CONTROL_LOOP(table_of_four, update_table(l, s, step, b), .tabular = true, .actions = 4)
CONTROL_LOOP(any_table, update_table(l, s, step, b), .tabular = true)
CONTROL_LOOP(scaled_table, update_scaled_table(l, s, step, b), .tabular = true)
CONTROL_LOOP(plain_short_rows, update_linear(l, s, step, b), .short_rows = true, .actions = 4,
             PLAIN)
CONTROL_LOOP(rows_of_four, update_linear(l, s, step, b), .rows = true, .actions = 4)
CONTROL_LOOP(any_rows, update_linear(l, s, step, b), .rows = true)
CONTROL_LOOP(any_blocks, update_linear(l, s, step, b), .blocks = true)

static const rule_loops *loop_for(const learner *l) {
    bool plain = !l->penalty && l->regularization == 0 && l->eta == 0;
    if (l->blocks)
        return any_blocks;
    if (!l->tabular && l->actions == 4)
        return plain && l->width == LANES ? plain_short_rows : rows_of_four;
    if (!l->tabular)
        return any_rows;
    if (l->regularization != 0)
        return scaled_table;
    if (l->actions == 4)
        return plain ? plain_table_of_four : table_of_four;
    return l->actions == 2 ? table_of_two : any_table;
}

const sampled_rule Q_LEARNING_SAMPLED = {.loop_for = loop_for};

const rule Q_LEARNING = {
    .name = "q-learning",
    .title = "Q-learning",
    .parameters =
        OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_REGULARIZATION) | OPTION_BIT(OPTION_ETA),
    .control = true,
    .update = "y is the greedy action's; theta += alpha (delta x - c theta). With --eta, delta "
              "subtracts J, and J += eta alpha delta.",
    .paper = "Watkins and Dayan, \"Q-learning\"; Lee and Lim, \"A Switching System Theory of "
             "Q-Learning with Linear Function Approximation\"",
    .reward_rate = RATE_WITH_ETA,
    .dynamics = q_learning_dynamics,
    .sampled = &Q_LEARNING_SAMPLED,
    .stays_bounded = stays_bounded,
};
