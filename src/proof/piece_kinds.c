/* Why evidence at one or two values of a parameter holds throughout a piece. */
#include "proof/kinds.h"
#include "proof/pieces.h"
#include "proof/switching.h"

#include <string.h>

static bool varies(const proof *p, option_id id) { return problem_varied(p->problem) == id; }

bool only_shifts(const problem *p) {
    return problem_varied(p) == OPTION_REGULARIZATION && !p->has_reward_rate;
}

verdict piece_by_common_norm(const proof *p, piece range) {
    if (varies(p, OPTION_STEP_SIZE))
        range.lower = range.upper;
    if (only_shifts(p->problem) && question_asked(p->problem) == ODE_QUESTION)
        range.upper = range.lower;
    stable_between(p, member_of(p, p->evidence, "norm"), proof_at(p, range.lower).problem,
                   proof_at(p, range.upper).problem);
    return STABLE;
}

verdict piece_by_witness(const proof *p, piece range) {
    bool is_ray = rlstab_count(list_of(p, p->evidence, "policies")) == 1;
    proof at = is_ray && varies(p, OPTION_STEP_SIZE) ? *p
               : is_ray && only_shifts(p->problem)   ? proof_at(p, range.upper)
                                                     : proof_across(p, range);
    return by_witness(&at, p->evidence);
}

/* The problem's own value of the parameter is inside its range, and stands for all of it wherever
 * a theorem does not depend on that value. */
static proof at_longest_step(const proof *p, piece range) {
    bool matters = varies(p, OPTION_STEP_SIZE) ||
                   (varies(p, OPTION_REGULARIZATION) && question_asked(p->problem) != ODE_QUESTION);
    return matters ? proof_at(p, range.upper) : *p;
}

verdict piece_by_convex_update(const proof *p, piece range) {
    proof at = at_longest_step(p, range);
    return by_convex_update(&at);
}

verdict piece_by_discounted_table(const proof *p, piece range) {
    proof at = at_longest_step(p, range);
    const problem *q = at.problem;
    if (strcmp(q->rule->name, "q-learning") != 0)
        return by_discounted_table(&at);
    require(p, problem_is_discounted_table(q), "the theorem is about a discounted table");
    return question_asked(q) == ODE_QUESTION ? STABLE : by_convex_update(&at);
}

/* A = Phi' K Phi, where K has a positive diagonal, no positive entry off it, positive row sums and
 * nonnegative column sums. So K + K' is positive definite. */
verdict piece_by_key_matrix(const proof *p, piece) {
    const problem *q = p->problem;
    require(p,
            question_asked(q) == ODE_QUESTION && !q->has_reward_rate &&
                number_compare(q->settings.discount, (number){1, nullptr}) < 0,
            "the theorem is about the ODE, with a discount below 1 and no centering");
    require(p,
            strcmp(q->rule->name, "emphatic-td") == 0 ||
                (strcmp(q->rule->name, "td") == 0 && !problem_has_local_weights(q) &&
                 !q->model->sampling.count && chain_is_on_policy(q->chain)),
            "the theorem is about emphatic TD, or TD along the target's own trajectory");
    return STABLE;
}

/* The theorem is about the ODE, where only eta can vary, and holds at every eta. */
verdict piece_by_equal_weights(const proof *p, piece) { return by_equal_weights(p); }

bool matrix_is_affine(const problem *p) {
    option_id id = problem_varied(p);
    return (id != OPTION_DISCOUNT && id != OPTION_LAMBDA) ||
           (p->settings.lambda.value == 0 && !p->rule->has_emphasis);
}

static const matrix *matrix_of(proof at) {
    const dynamics *mean = linear_dynamics(&at, evidence_balls(&at));
    return on_quotient(mean, base_with_eta(at.problem, mean));
}

/* Q is quadratic along a segment of matrices, so three values of its polar form bound it. */
verdict piece_by_form(const proof *p, piece range) {
    if (varies(p, OPTION_STEP_SIZE)) {
        proof at = proof_at(p, rlstab_get(p->evidence, "direction") ? range.lower : range.upper);
        return by_lyapunov_form(&at);
    }
    if (!matrix_is_affine(p->problem))
        return verdict_of_form(p, (const matrix *[]){matrix_of(proof_across(p, range))}, 1);
    const matrix *ends[] = {matrix_of(proof_at(p, range.lower)),
                            matrix_of(proof_at(p, range.upper))};
    require(p, ends[0]->rows == ends[1]->rows,
            "the dynamics have different coordinates at the two ends");
    return verdict_of_form(p, ends, 2);
}
