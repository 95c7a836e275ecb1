/* Theorems that prove a verdict at any size.
 *
 * First, two cases in which differential TD's ODE is stable at every eta. In each, the vector
 * of ones is an eigenvector of both terms of A = L + eta w e', so eta moves only one of L's zero
 * eigenvalues, to the right. The rest of L's are stable, but for a zero for each further class. */
#include "proof/kinds.h"
#include "rules/average_control.h"

#include <string.h>

static verdict by_counting_classes(const proof *p) {
    const problem *q = p->problem;
    require(p, is_differential_table(q) && question_asked(q) == ODE_QUESTION,
            "the theorem is about the ODE of tabular differential TD");
    return chain_target_classes(p->job, q->chain, q->settings.n_step).count > 1 ? MARGINAL : STABLE;
}

verdict by_stationary_weights(const proof *p) {
    const problem *q = p->problem;
    verdict shown = by_counting_classes(p);
    require(p, !problem_has_local_weights(q) && chain_is_on_policy(q->chain),
            "the weights are not the target's stationary distribution");
    return shown;
}

verdict by_unit_weights(const proof *p) {
    const problem *q = p->problem;
    verdict shown = by_counting_classes(p);
    require(p, problem_has_local_weights(q) && problem_is_rational(q),
            "the weights are all 1 only under a local clock with steps like 1/n");
    require(p, !q->model->sampling.count || q->chain->state_count == q->model->states,
            "some state is never sampled");
    return shown;
}

/* A = W (I - Q), where Q is nonnegative and its rows sum to less than 1. So Gershgorin's discs lie
 * to the right and, at a step of at most 1, the update's maximum norm is below 1. */
verdict by_discounted_table(const proof *p) {
    const problem *q = p->problem;
    const schedule *steps = &q->settings.step_size;
    require(p,
            strcmp(q->rule->name, "td") == 0 && problem_is_discounted_table(q) &&
                (!schedule_is_constant(steps) ||
                 number_compare(steps->scale, (number){1, nullptr}) <= 0),
            "the theorem is about tabular TD with a discount below 1, no centering and steps of at "
            "most 1");
    return STABLE;
}

/* Up to a constant, the ODE is that of a map that stretches no distance in the maximum norm and has
 * a fixed point. docs/average-reward-q.md has the argument. */
verdict by_equal_weights(const proof *p) {
    const problem *q = p->problem;
    require(p, is_weakly_communicating_table(p->job, q),
            "the theorem is about differential or RVI Q-learning on a weakly communicating table "
            "that samples its reference and every action in a maximum");
    require(p, question_asked(q) == ODE_QUESTION, "the theorem is about the ODE");
    require(p, has_equal_weights(q), "the sampled pairs' weights are not all equal");
    return STABLE;
}
