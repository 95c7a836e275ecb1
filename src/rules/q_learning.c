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
    return step * (s.reward - value) + step * s.discount * best;
}

/* With reward centering the error subtracts J, which follows it. */
ALWAYS_INLINE double centred(learner *l, double change, double step) {
    if (!RARELY(l->eta != 0))
        return change;
    change -= step * l->scalars.reward_rate;
    l->scalars.reward_rate += l->eta * change;
    return isfinite(l->scalars.reward_rate) ? change : l->scalars.reward_rate;
}

/* Every action is available, c = 0 and there is no J. */
ALWAYS_INLINE bool update_plain_table(learner *l, sample s, double step, size_t actions) {
    double *q = l->weights;
    const double *next = q + s.next * actions;
    double best = next[0];
    for (size_t action = 1; action < actions; action++)
        best = larger(best, next[action]);
    q[s.row] += change_of(s, step, q[s.row], best);
    return isfinite(q[s.row]);
}

/* Regularisation shrinks a scale that all the weights share. It is multiplied out only before it
 * would vanish or grow, or a stored weight would overflow. */
ALWAYS_INLINE bool update_table(learner *l, sample s, double step) {
    double *q = l->weights, scale = l->scalars.scale, best = -INFINITY;
    for (size_t pair = s.next * l->actions; pair < (s.next + 1U) * l->actions; pair++)
        best = larger(best, scale * q[pair] + (l->penalty ? l->penalty[pair] : 0));
    double change = centred(l, change_of(s, step, scale * q[s.row], best), step);
    double decay = 1 - step * l->regularization;
    scale *= decay;
    double stored = q[s.row] + change * (1 / scale);
    if (!RARELY(!(fabs(scale) > 0x1p-800 && fabs(scale) <= 1 && isfinite(stored)))) {
        q[s.row] = stored;
        l->scalars.scale = scale;
        return true;
    }
    multiply_all(q, scale, l->count);
    q[s.row] += change;
    l->scalars.scale = 1;
    return isfinite(largest_size(q, l->count));
}

/* With `blocks`, a state has one row of features and each action its own block of weights. Actions
 * are valued four at a time, the last one repeated if need be, beside the pair that was taken. */
ALWAYS_INLINE bool update_linear(learner *l, sample s, double step, size_t width, bool few_actions,
                                 bool blocks) {
    size_t actions = l->actions, first_pair = s.next * actions;
    const double *x = l->features + (blocks ? s.row / (uint32_t)actions : s.row) * width;
    const double *y = l->features + (blocks ? s.next : first_pair) * width;
    double *own = l->weights + (blocks ? s.row % (uint32_t)actions * width : 0);
    double best = 0, values[MOST_DOTS] = {0};
    for (size_t first = 0; first < (few_actions ? 1 : actions); first += 4) {
        const double *rows[MOST_DOTS] = {[4] = x}, *weights[MOST_DOTS] = {[4] = own};
        size_t action[4];
        for (size_t k = 0; k < 4; k++) {
            action[k] = first + k < actions ? first + k : actions - 1;
            rows[k] = y + (blocks ? 0 : action[k] * width);
            weights[k] = l->weights + (blocks ? action[k] * width : 0);
        }
        dots(MOST_DOTS, rows, weights, width, values);
        for (size_t k = 0; k < 4; k++)
            if (RARELY(l->penalty) && l->penalty[first_pair + action[k]] != 0)
                values[k] = -INFINITY;
        double most = larger(larger(values[0], values[1]), larger(values[2], values[3]));
        best = first ? larger(best, most) : most;
    }
    double change = centred(l, change_of(s, step, values[4], best), step);
    double decay = 1 - step * l->regularization;
    if (RARELY(l->regularization != 0))
        multiply_all(l->weights, decay, l->count);
    add_multiple(own, change, x, width);
    return still_finite(l, decay, change);
}

ENGINE_LOOP(two_actions_loop, update_plain_table(l, s, step, 2))
ENGINE_LOOP(four_actions_loop, update_plain_table(l, s, step, 4))
ENGINE_LOOP(plain_table_loop, update_plain_table(l, s, step, l->actions))
ENGINE_LOOP(table_loop, update_table(l, s, step))
ENGINE_LOOP(state_features_loop, update_linear(l, s, step, l->width, false, true))
ENGINE_LOOP(many_actions_loop, update_linear(l, s, step, l->width, false, false))
ENGINE_LOOP(one_vector_loop, update_linear(l, s, step, LANES, true, false))
ENGINE_LOOP(two_vectors_loop, update_linear(l, s, step, 2 * LANES, true, false))
ENGINE_LOOP(wide_loop, update_linear(l, s, step, l->width, true, false))

static block_loop *loop_for(const learner *l) {
    if (l->features && l->width < l->count)
        return state_features_loop;
    if (l->features && l->actions > 4)
        return many_actions_loop;
    if (l->features)
        return l->width == LANES       ? one_vector_loop
               : l->width == 2 * LANES ? two_vectors_loop
                                       : wide_loop;
    if (l->penalty || l->regularization != 0 || l->eta != 0)
        return table_loop;
    return l->actions == 2   ? two_actions_loop
           : l->actions == 4 ? four_actions_loop
                             : plain_table_loop;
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
