/* RVI Q-learning, tabular or linear, where f is the mean or the maximum of some pairs' values:
 *
 *     delta = R - f(theta) + max_a <phi(S', a), theta> - <x, theta>;  theta += alpha delta x
 *
 * f plays the part of the reward rate. A table has the modes W (I - P Pi + e f'). */
#include "rules/average_control.h"
#include "rules/td_error.h"
#include "simulate/loops.h"
#include "simulate/weights.h"

#include <string.h>

/* f pushes the coordinates along -push, as one more group of choices. */
static void subtract_maximum(const problem *p, dynamics *mean, const matrix *push) {
    algebra algebra = push->algebra;
    const reference *f = &p->reference;
    const matrix *rows = feature_matrix(algebra, &p->features, f->pairs, f->count);
    size_t before = mean->choices->rows;
    mean->first_choice =
        job_resize(algebra.job, mean->first_choice, ++mean->groups + 1, sizeof(uint32_t));
    mean->first_choice[mean->groups] = (uint32_t)(before + f->count);
    mean->choice_pair =
        job_resize(algebra.job, mean->choice_pair, before + f->count, sizeof(uint32_t));
    memcpy(mean->choice_pair + before, f->pairs, f->count * sizeof(uint32_t));
    mean->choices = matrix_stack(mean->choices, matrix_multiply(rows, mean->basis));
    mean->choice_offset =
        matrix_dense(matrix_stack(mean->choice_offset, matrix_multiply(rows, mean->origin)));
    mean->gain =
        matrix_beside(mean->gain, matrix_subtract(matrix_zeros(algebra, mean->size, 1), push));
    mean->ends_in_reference = true;
}

/* As a conserved J with eta = 1, which this rule's settings always have. */
static void subtract_mean(const problem *p, dynamics *mean, matrix *push) {
    const matrix *row = reference_row(push->algebra, p);
    mean->left = push;
    mean->right = matrix_dense(matrix_transpose(matrix_multiply(row, mean->basis)));
    mean->rate_offset = matrix_dense(matrix_multiply(row, mean->origin));
    mean->drive = matrix_subtract(mean->drive, matrix_scale(mean->rate_offset, push));
}

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    td_error error = pair_error(algebra, p);
    const matrix *trace = mean_trace(p, &error, error.weights);
    dynamics *mean = follow_uncentred(p, &error, trace);
    if (p->reference.is_maximum)
        subtract_maximum(p, mean, matrix_row_sums(trace));
    else
        subtract_mean(p, mean, matrix_row_sums(trace));
    return mean;
}

/* ---- The sample update, which keeps f in place of J ---- */

typedef struct reference_table {
    reference reference;
    double *gain; /* for a mean: how far f moves with a unit change along each pair's features */
} reference_table;

static const void *prepare(job *job, const problem *p) {
    algebra doubles = {job, DOUBLES, 0};
    reference_table *table = NEW(job, reference_table, 1);
    table->reference = p->reference;
    if (!p->reference.is_maximum)
        table->gain = action_values(job, p, matrix_dense(reference_row(doubles, p))->entries);
    return table;
}

ALWAYS_INLINE double pair_value(const learner *l, uint32_t pair) {
    if (l->tabular)
        return l->weights[pair];
    return dot_product(l, features_of_pair(l, pair), weights_of_pair(l, pair));
}

ALWAYS_INLINE double largest_value(const learner *l, const reference *f) {
    double largest = -INFINITY;
    for (size_t k = 0; k < f->count; k++)
        largest = larger(largest, pair_value(l, f->pairs[k]));
    return largest;
}

ALWAYS_INLINE bool update(learner *l, sample s, double step, backup b) {
    const reference_table *table = l->prepared;
    double rate = l->scalars.reward_rate,
           uncentred = fma(step, b.best, step * (s.reward - b.value));
    double change = fma(-step, rate, uncentred);
    if (l->tabular)
        l->weights[s.row] = b.value + change;
    else
        add_row(l, weights_of_pair(l, s.row), change, features_of_pair(l, s.row));
    if (table->gain) /* in this order, little waits for the last f */
        rate = (rate + table->gain[s.row] * uncentred) - table->gain[s.row] * step * rate;
    else if (!l->tabular || b.value == rate || b.value + change > rate)
        rate = largest_value(l, &table->reference);
    l->scalars.reward_rate = rate;
    return is_finite(rate) && (l->tabular ? is_finite(b.value + change)
                                          : finite_after(l, change * l->largest_feature));
}

CONTROL_LOOP(rvi_table_of_four, update(l, s, step, b), .tabular = true, .actions = 4)
CONTROL_LOOP(rvi_table, update(l, s, step, b), .tabular = true)
CONTROL_LOOP(rvi_linear, update(l, s, step, b), .linear = true)

static const rule_loops *loop_for(const learner *l) {
    return !l->tabular ? rvi_linear : l->actions == 4 ? rvi_table_of_four : rvi_table;
}

static const sampled_rule sampled = {.loop_for = loop_for, .prepare = prepare};

const rule RVI_Q = {
    .name = "rvi-q",
    .title = "RVI Q-learning",
    .update = "gamma = 1, y is the greedy action's, and delta subtracts f(theta): the mean or the "
              "maximum of the visited pairs' values, or one pair's. theta += alpha delta x.",
    .paper = "Abounadi, Bertsekas and Borkar, \"Learning Algorithms for Markov Decision Processes "
             "with Average Cost\"",
    .parameters = OPTION_BIT(OPTION_REFERENCE),
    .control = true,
    .reward_rate = RATE_ALWAYS,
    .dynamics = mean_dynamics,
    .sampled = &sampled,
};
