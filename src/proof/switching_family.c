/* The modes of a rule with a maximum, in balls. */
#include "algebra/scalar.h"
#include "proof/switching.h"

ball_family ball_family_of(const problem *p, algebra balls) {
    const model *m = p->model;
    double features = p->features.tabular ? 1 : (double)p->features.width;
    double terms = (double)m->probability.count + (double)model_pairs(m) * features;
    job_charge(balls.job, terms * (3e-6 + 1e-7 * features), "building the modes");
    const dynamics *mean = problem_dynamics(balls, p);
    if (mean->left)
        job_charge(balls.job, 2e-7 * pow((double)mean->size, 2), "building the modes");
    return (ball_family){balls, p, mean, base_with_eta(p, mean),
                         problem_parameter(balls, p, OPTION_STEP_SIZE)->entries};
}

matrix *policy_generator(const dynamics *mean, const matrix *base, const uint32_t *policy) {
    job_charge(base->algebra.job,
               2e-7 * (double)mean->size * (double)mean->size +
                   1e-7 * (double)matrix_stored(mean->choices),
               "building a mode");
    const matrix *rows = matrix_pick_rows(mean->choices, policy, mean->groups);
    return matrix_subtract(matrix_multiply(mean->gain, rows), base);
}

bool row_is_zero(const matrix *m, size_t row) {
    for (size_t k = matrix_begin(m, row); k < matrix_begin(m, row + 1); k++)
        if (!scalar_is_zero(m->algebra, matrix_entry(m, k)))
            return false;
    return true;
}

/* Equal balls need not hold equal numbers, so this goes back to the features. */
bool choices_agree(const problem *p, const dynamics *mean, size_t row, size_t other_row) {
    if (row == other_row ||
        (row_is_zero(mean->choices, row) && row_is_zero(mean->choices, other_row)))
        return true;
    algebra exact = {mean->choices->algebra.job, RATIONALS, 0};
    const uint32_t *pairs = mean->choice_pair;
    return row_is_zero(matrix_subtract(feature_matrix(exact, &p->features, pairs + row, 1),
                                       feature_matrix(exact, &p->features, pairs + other_row, 1)),
                       0);
}

bool choice_repeats(const problem *p, const dynamics *mean, const matrix *gains, size_t group,
                    size_t row) {
    return row > mean->first_choice[group] &&
           (row_is_zero(gains, group) || choices_agree(p, mean, row, row - 1));
}

bool has_one_mode(const problem *p, const dynamics *mean) {
    job *job = mean->choices->algebra.job;
    job_mark_t mark = job_mark(job);
    const matrix *gains = matrix_transpose(mean->gain);
    bool same = true;
    for (size_t g = 0; same && g < mean->groups; g++)
        for (size_t row = mean->first_choice[g] + 1; same && row < mean->first_choice[g + 1]; row++)
            same = choice_repeats(p, mean, gains, g, row);
    job_release(job, mark);
    return same;
}

uint32_t *policy_of(const proof *p, const dynamics *mean, const value *list) {
    tensor written = read_tensor(proof_place(p, "policy"), list);
    require(p, written.entries.count == mean->groups, "a policy needs %zu choices, not %zu",
            mean->groups, written.entries.count);
    uint32_t *policy = NEW(p->job, uint32_t, mean->groups);
    for (size_t g = 0; g < mean->groups; g++) {
        double choice = written.entries.value[g];
        require(p, choice >= 0 && choice < mean->first_choice[g + 1] - mean->first_choice[g],
                "group %zu has no choice %g", g, choice);
        policy[g] = mean->first_choice[g] + (uint32_t)choice;
    }
    return policy;
}

double ball_top(const arb_t x) {
    if (!arb_is_finite(x))
        return INFINITY;
    arf_t top;
    arf_init(top);
    arb_get_ubound_arf(top, x, 64);
    double bound = arf_get_d(top, ARF_RND_CEIL);
    arf_clear(top);
    return bound;
}

double ball_bottom(const arb_t x) {
    arb_t negated;
    arb_init(negated);
    arb_neg(negated, x);
    double bound = -ball_top(negated);
    arb_clear(negated);
    return bound;
}
