/* Two cases in which differential TD's ODE is stable at every eta, at any size. In each, the vector
 * of ones is an eigenvector of both terms of A = L + eta w e', so eta moves only one of L's zero
 * eigenvalues, to the right. The rest of L's are stable, but for a zero for each further class. */
#include "proof/kinds.h"

#include <string.h>

static verdict by_counting_classes(const proof *p) {
    const problem *q = p->problem;
    require(p,
            strcmp(q->rule->name, "differential-td") == 0 && q->features.tabular &&
                question_asked(q) == ODE_QUESTION,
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
