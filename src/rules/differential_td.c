/* Differential TD. With features it is centred TD at discount 1. For a table,
 *
 *     delta = R - J + v(S') - v(S);  v(S) += alpha rho delta;  J += eta alpha rho delta
 *
 * It conserves J - eta e'v, which leaves the matrix W (I - P + eta e e').
 *
 * The n-step form is the same update of v and of n J, on a sample that spans n steps: R is the sum
 * of their rewards and rho the product of their ratios. So P^n takes the place of P. */
#include "algebra/power.h"
#include "model/tables.h"
#include "rules/td.h"
#include "rules/td_error.h"
#include "simulate/loops.h"

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    if (!p->features.tabular)
        return td_dynamics(algebra, p);
    const chain *c = p->chain;
    dynamics *mean =
        dynamics_on_span(p, feature_span_of(algebra, &p->features, c->states, c->state_count));
    matrix *weights = clock_weights(p, state_distribution(algebra, c));
    matrix *ones = matrix_ones(algebra, mean->size, 1);

    transitions step = state_transitions(algebra, c, model_target);
    transitions_restart(&step, p->model);
    /* A next state that is never sampled keeps its initial value, which acts as a reward. */
    matrix *unsampled = matrix_subtract(matrix_ones(algebra, p->model->states, 1),
                                        matrix_multiply(mean->basis, ones));
    matrix *leak = matrix_multiply(step.next, unsampled);
    matrix *reward = matrix_add(step.reward, matrix_multiply(step.next, mean->origin));
    /* Several steps need a trajectory, on which nothing leaks. */
    reward_chain span =
        reward_chain_power((reward_chain){among_visited(c, step.next), reward}, p->settings.n_step);
    mean->drive = matrix_scale_rows(weights, span.reward);
    conserve_reward_rate(p, mean, weights, ones);

    matrix *laplacian = matrix_laplacian(span.moves, leak);
    matrix_free(span.moves);
    mean->base = matrix_scale_rows(mean->left, laplacian);
    matrix_free(laplacian);
    mean->leak = matrix_scale_rows(mean->left, leak);

    classes recurrent = chain_target_classes(algebra.job, c, p->settings.n_step);
    mean->recurrent = job_copy(algebra.job, &recurrent, 1, sizeof recurrent);
    return mean;
}

/* ---- The sample update ---- */

ALWAYS_INLINE bool update(learner *l, sample s, double step) {
    double *v = l->weights, rate = l->scalars.reward_rate;
    /* A step that stays put reads the spare zero twice, and so need not wait for the last write. */
    uint64_t from = s.row, here = from, there = s.next;
    replace_if_equal(&here, &there, l->count);
    double gain = s.reward + (v[there] - v[here]), size = step * s.ratio, pull = l->eta * size;
    double value = v[from] + size * (gain - rate);
    rate = (rate + pull * gain) - pull * rate; /* in this order, little waits for the last J */
    bool finite = !RARELY(!is_finite(value + rate)) || (isfinite(value) && isfinite(rate));
    if (!finite && s.ratio == 0)
        return true; /* only the unused delta overflowed */
    v[from] = value;
    l->scalars.reward_rate = rate;
    return finite;
}

ENGINE_LOOP(differential_td_loop, update(l, s, step), .tabular = true)

static const rule_loops *loop_for(const learner *l) {
    return l->features ? td_loop_for(l) : differential_td_loop;
}

static const sampled_rule sampled = {.loop_for = loop_for, .is_idle = td_is_idle};

const rule DIFFERENTIAL_TD = {
    .name = "differential-td",
    .title = "differential TD",
    .parameters = OPTION_BIT(OPTION_ETA) | OPTION_BIT(OPTION_N_STEP),
    .update = "gamma = 1; delta subtracts J. theta += alpha rho delta x; J += eta alpha rho delta.",
    .paper = "Wan, Naik and Sutton, \"Learning and Planning in Average-Reward Markov Decision "
             "Processes\"; Antrobius and Zhang, \"On the Divergence of Differential Temporal "
             "Difference Learning without Local Clocks\"",
    .reward_rate = RATE_ALWAYS,
    .linear = {.error_x = PLUS_RHO, .second_error = PLUS_RHO},
    .dynamics = mean_dynamics,
    .sampled = &sampled,
};
