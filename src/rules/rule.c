/* The table of rules, and the parts of the mean dynamics that they share. */
#include "rules/rule.h"

#include "base/exact.h"
#include "base/words.h"

#include <math.h>
#include <string.h>

extern const rule DIFFERENTIAL_TD, TD, AVERAGE_TD, EMPHATIC_TD, GTD2, TDC, TDRC, Q_LEARNING,
    DIFFERENTIAL_Q, RVI_Q, CUSTOM;

static const rule *const RULES[] = {
    &DIFFERENTIAL_TD, &TD,    &AVERAGE_TD, &EMPHATIC_TD, &GTD2, &TDC, &TDRC, &Q_LEARNING,
    &DIFFERENTIAL_Q,  &RVI_Q, &CUSTOM};
enum { RULE_COUNT = sizeof RULES / sizeof(const rule *) };

const rule *rule_at(size_t index) { return index < RULE_COUNT ? RULES[index] : nullptr; }

const rule *rule_named(job *job, const char *name) {
    const char *names[RULE_COUNT];
    for (size_t i = 0; i < RULE_COUNT; i++)
        names[i] = RULES[i]->name;
    int index = word_index(name, names, RULE_COUNT);
    if (index < 0)
        job_fail(job, RLSTAB_BAD_INPUT, "--algorithm must be %s, not '%.60s'",
                 join_words(job, names, RULE_COUNT), name);
    return RULES[index];
}

dynamics *problem_dynamics(algebra algebra, const problem *p) {
    chain_require_one_class(algebra.job, p->chain);
    dynamics *mean = p->rule->dynamics(algebra, p);
    if (mean->choices && !p->switches)
        dynamics_fix_policy(mean);
    return mean;
}

void dynamics_fix_policy(dynamics *mean) {
    const matrix *rows = matrix_pick_rows(mean->choices, mean->first_choice, mean->groups);
    const matrix *offsets = matrix_pick_rows(mean->choice_offset, mean->first_choice, mean->groups);
    mean->base = matrix_subtract(mean->base, matrix_multiply(mean->gain, rows));
    mean->drive = matrix_add(mean->drive, matrix_multiply(mean->gain, offsets));
    mean->groups = 0;
    mean->gain = mean->choices = mean->choice_offset = nullptr;
}

static matrix *with_eta(const dynamics *mean, const matrix *eta) {
    if (!mean->left)
        return mean->base;
    matrix *scaled = matrix_scale(eta, mean->left);
    return matrix_add(mean->base, matrix_multiply(scaled, matrix_transpose(mean->right)));
}

matrix *dynamics_full_matrix(const dynamics *mean, number eta) {
    return with_eta(mean, matrix_of_number(mean->base->algebra, eta));
}

const matrix *base_with_eta(const problem *p, const dynamics *mean) {
    return with_eta(mean, problem_parameter(mean->base->algebra, p, OPTION_ETA));
}

matrix *on_quotient(const dynamics *mean, const matrix *full) {
    return mean->quotient ? matrix_multiply(mean->quotient, matrix_multiply(full, mean->section))
                          : (matrix *)full;
}

matrix *dynamics_matrix(const dynamics *mean, number eta) {
    return on_quotient(mean, dynamics_full_matrix(mean, eta));
}

double dynamics_weights(const problem *p, const dynamics *mean, const double *x, double *weights) {
    memcpy(weights, matrix_doubles(mean->origin), mean->origin->rows * sizeof(double));
    matrix_apply(mean->basis, 1, x, weights);
    return dynamics_reward_rate(p, mean, x);
}

static double last_maximum(const dynamics *mean, const double *x) {
    const matrix *rows = mean->choices;
    double largest = -INFINITY;
    for (size_t row = mean->first_choice[mean->groups - 1]; row < rows->rows; row++) {
        double score = matrix_doubles(mean->choice_offset)[row];
        for (size_t k = matrix_begin(rows, row); k < matrix_begin(rows, row + 1); k++)
            score += matrix_doubles(rows)[k] * x[matrix_column(rows, row, k)];
        largest = fmax(largest, score);
    }
    return largest;
}

double dynamics_reward_rate(const problem *p, const dynamics *mean, const double *x) {
    if (mean->ends_in_reference)
        return last_maximum(mean, x);
    if (!mean->left)
        return p->has_reward_rate ? x[mean->size - 1] / (double)p->settings.n_step : 0;
    double total = 0;
    for (size_t i = 0; i < mean->size; i++)
        total += matrix_doubles(mean->right)[i] * x[i];
    return (*matrix_doubles(mean->rate_offset) + p->settings.eta.value * total) /
           (double)p->settings.n_step;
}

bool problem_is_rational(const problem *p) {
    return !problem_has_local_weights(p) ||
           number_compare(p->settings.step_size.exponent, (number){1, nullptr}) == 0;
}

matrix *clock_weights(const problem *p, const matrix *distribution) {
    if (!problem_has_local_weights(p))
        return (matrix *)distribution;
    job *job = distribution->algebra.job;
    fmpq *exponent = new_fmpq(job, 1);
    rational_from_number(exponent, p->settings.step_size.exponent);
    fmpq_sub_si(exponent, exponent, 1);
    fmpq_neg(exponent, exponent);
    return matrix_power_entries(distribution, number_from_rational(job, exponent));
}

dynamics *dynamics_on_span(const problem *p, feature_span span) {
    algebra algebra = span.basis->algebra;
    dynamics *mean = NEW(algebra.job, dynamics, 1);
    matrix *weights = matrix_of_numbers(algebra, &p->weights, p->weights.count, 1);
    mean->size = span.rank;
    mean->coordinates = span.pivots;
    mean->basis = span.basis;
    mean->initial = matrix_pick_rows(weights, span.pivots, span.rank);
    mean->origin = matrix_subtract(weights, matrix_multiply(span.basis, mean->initial));
    return mean;
}
