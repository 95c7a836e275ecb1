/* Differential Q-learning, tabular or linear:
 *
 *     delta = R - J + max_a <phi(S', a), theta> - <x, theta>
 *     theta += alpha delta x;  J += eta alpha delta
 *
 * A table conserves J - eta e'Q, which leaves the modes W (I - P Pi + eta e e'). */
#include "rules/q_learning.h"

extern const rule DIFFERENTIAL_TD;

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    return (is_differential_table(p) ? DIFFERENTIAL_TD.dynamics : q_learning_dynamics)(algebra, p);
}

const rule DIFFERENTIAL_Q = {
    .name = "differential-q",
    .title = "differential Q-learning",
    .update = "gamma = 1, y is the greedy action's, and delta subtracts J. theta += alpha delta x; "
              "J += eta alpha delta.",
    .paper = "Wan, Naik and Sutton, \"Learning and Planning in Average-Reward Markov Decision "
             "Processes\"",
    .parameters = OPTION_BIT(OPTION_ETA),
    .control = true,
    .reward_rate = RATE_ALWAYS,
    .dynamics = mean_dynamics,
    .sampled = &Q_LEARNING_SAMPLED,
};
