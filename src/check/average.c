/* The verdict on the mean dynamics of differential and RVI Q-learning. docs/average-reward-q.md has
 * the theory. */
#include "analysis/control_result.h"
#include "check/parts.h"
#include "proof/switching.h"
#include "rules/average_control.h"

#include <math.h>

static verdict refuse_reference(job *job, const problem *p, value *result) {
    const model *m = p->model;
    size_t pair = p->reference.pairs[0];
    put_text(result, "reason",
             "The reference, action %s in state %s, is not among the pairs that a run keeps "
             "taking. %s",
             action_label(job, m, pair % m->actions), state_label(job, m, pair / m->actions),
             p->features.tabular
                 ? "Its value stays put in place of following the reward rate, so the other "
                   "values can drift without bound."
                 : "Nothing ties its value to the reward rate, so the weights can drift.");
    put_text(result, "advice", "Use --reference mean, or a pair that is visited.");
    if (p->switches)
        put_rate_bounds(job, p, -INFINITY, INFINITY, result);
    return UNDECIDED;
}

static void propose_equal_weights(job *, void *data, value *claim, value *evidence) {
    put_verdicts(data, STABLE, UNDECIDED, true, claim);
    put_text(evidence, "kind", "equal-weights");
}

static const char *advice_for(const problem *p, bool has_theorem) {
    if (has_theorem)
        return "A local clock (--clock local) with steps like 1/n is stable on this model; with "
               "steps that decay more slowly it need not be.";
    return p->features.tabular
               ? "A local clock with steps like 1/n is stable if every action in a maximum is "
                 "sampled and the model is weakly communicating, which is not so here."
               : "With features neither clock is sure to be stable. Try other features, or a "
                 "table with a local clock and steps like 1/n.";
}

verdict check_average_control(prover *pr, const dynamics *mean) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    if (!reference_is_visited(p))
        return refuse_reference(job, p, pr->result);
    if (!p->switches)
        return check_linear(pr, mean);
    bool has_theorem = is_weakly_communicating_table(job, p);
    if (has_theorem && question_asked(p) == ODE_QUESTION && has_equal_weights(p)) {
        prover_attempt(pr, propose_equal_weights, (void *)p);
        put_text(pr->result, "reason",
                 "All pairs are updated at the same rate and the model is weakly communicating, so "
                 "the mean ODE converges to a solution of the optimality equation from every "
                 "start. This gives no rate of convergence.");
        put_control_limit(job, p, mean, pr->result);
        return STABLE;
    }
    verdict shown = check_switching(pr, mean);
    bool has_ray = rlstab_get(rlstab_get(pr->result, "witness"), "rate");
    /* A table's modes may have an eigenvalue of 1 at every step. */
    bool may_be_too_long =
        !p->features.tabular || rlstab_get(pr->result, "growing_product") || shown == UNSTABLE;
    if (shown != STABLE)
        put_text(pr->result, "advice", "%s%s",
                 problem_constant_step(p) > 0 && !has_ray && may_be_too_long
                     ? "Try a smaller step size. "
                     : "",
                 advice_for(p, has_theorem));
    return shown;
}
