/* TD(lambda), off-policy, with reward centering if eta is given. */
#include "rules/td.h"

#include "base/exact.h"
#include "rules/state_values.h"
#include "rules/td_error.h"

dynamics *td_dynamics(algebra algebra, const problem *p) {
    td_error error = state_error(algebra, p, false);
    return follow_error(p, &error, mean_trace(p, &error, error.weights));
}

/* alpha rho <= 1 on every step that a run can take. */
static bool stays_bounded(const problem *p) {
    if (!problem_is_discounted_table(p) || p->settings.lambda.value != 0)
        return false;
    const model *m = p->model;
    fmpq *ratios = _fmpq_vec_init((slong)m->actions + 1);
    fmpq *largest = ratios + m->actions;
    rational_from_number(largest, p->settings.step_size.scale);
    fmpq_inv(largest, largest);
    bool is_convex = true;
    for (size_t state = 0; state < m->states && is_convex; state++)
        if (p->chain->reachable[state] && importance_ratios(m, state, ratios))
            for (size_t action = 0; action < m->actions; action++)
                is_convex &= fmpq_cmp(ratios + action, largest) <= 0;
    _fmpq_vec_clear(ratios, (slong)m->actions + 1);
    return is_convex;
}

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    double error = error_of(l, s, 1);
    if (l->eta != 0) {
        error -= l->scalars.reward_rate;
        l->scalars.reward_rate += error * (l->eta * step * s.ratio);
    }
    return follow(l, s, 1, step, error) && rate_is_finite(l);
}

STATE_VALUE_LOOPS(td_lambda, update(l, s, step), true)

const rule_loops *td_loop_for(const learner *l) { return td_lambda_loop_for(l); }

/* A ratio of 0 still clears a trace. */
bool td_is_idle(const problem *p, const sample *s) {
    return s->ratio == 0 && p->settings.lambda.value == 0;
}

const rule TD = {
    .name = "td",
    .title = "TD",
    .update = "z = rho (gamma lambda z + x); theta += alpha delta z. With --eta, delta subtracts "
              "J, and J += eta alpha rho delta.",
    .paper = "Sutton, \"Learning to Predict by the Methods of Temporal Differences\"; Naik, Wan, "
             "Tomar and Sutton, \"Reward Centering\"",
    .parameters = OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_LAMBDA) | OPTION_BIT(OPTION_ETA),
    .reward_rate = RATE_WITH_ETA,
    .linear = {.error_x = PLUS_RHO, .second_error = PLUS_RHO},
    .dynamics = td_dynamics,
    .sampled = &(const sampled_rule){.loop_for = td_loop_for, .is_idle = td_is_idle},
    .stays_bounded = stays_bounded,
};
