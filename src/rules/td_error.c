#include "rules/td_error.h"

#include "algebra/power.h"
#include "algebra/sparse_solve.h"
#include "model/tables.h"

#include <math.h>

enum { LONGEST_TRACED_CHAIN = 6000 };

static transitions bootstrapped(const problem *p, transitions step) {
    if (p->has_reward_rate)
        transitions_restart(&step, p->model);
    return step;
}

bool *bootstrap_states(job *job, const problem *p) {
    const model *m = p->model;
    bool *follows = NEW(job, bool, m->states), restarts = false;
    for (size_t i = 0, found = 0; i < p->chain->pair_count && found < m->states; i++)
        for (size_t k = m->first[p->chain->pairs[i]]; k < m->first[p->chain->pairs[i] + 1]; k++) {
            found += !follows[m->next[k]] && !model_done(m, k);
            follows[m->next[k]] |= !model_done(m, k);
            restarts |= model_done(m, k) && p->has_reward_rate;
        }
    for (size_t state = 0; restarts && state < m->states; state++)
        follows[state] |= model_start(m, state).value > 0;
    return follows;
}

/* Those states in rising order; with `visited`, those too. */
static uint32_t *next_states(job *job, const problem *p, const bool *visited, size_t *count) {
    const bool *follows = bootstrap_states(job, p);
    uint32_t *states = NEW(job, uint32_t, p->model->states);
    *count = 0;
    for (uint32_t state = 0; state < p->model->states; state++)
        if (follows[state] || (visited && visited[state]))
            states[(*count)++] = state;
    return states;
}

static feature_span span_for(algebra algebra, const problem *p, const uint32_t *rows,
                             size_t count) {
    return (p->has_reward_rate ? feature_span_with_unit : feature_span_of)(algebra, &p->features,
                                                                           rows, count);
}

static feature_span every_weight(algebra algebra, const problem *p) {
    matrix *identity = matrix_identity(algebra, p->features.count);
    return (feature_span){p->features.count, identity->column, identity};
}

/* Weight decay moves every weight; without it, only the span of the sampled features moves. */
feature_span q_moving_span(algebra algebra, const problem *p) {
    if (p->settings.regularization.value == 0)
        return span_for(algebra, p, p->chain->pairs, p->chain->pair_count);
    return every_weight(algebra, p);
}

static td_error start_error(const problem *p, feature_span span) {
    return (td_error){dynamics_on_span(p, span), .unit = span.unit};
}

/* Those columns; `m` itself if they are all. */
static matrix *among(matrix *m, const uint32_t *columns, size_t count) {
    return count == m->columns ? m : matrix_pick_columns(m, columns, count);
}

/* Where every weight moves, the coordinates are the weights, and neither of these needs a copy. */
static matrix *on_basis(const dynamics *mean, matrix *m) {
    return mean->size == m->columns ? m : matrix_multiply(m, mean->basis);
}

static matrix *at_coordinates(const dynamics *mean, matrix *m) {
    return among(m, mean->coordinates, mean->size);
}

static void subtract_own_value(td_error *error, matrix *features, matrix *reward) {
    const dynamics *mean = error->mean;
    error->reward = reward;
    error->features = at_coordinates(mean, features);
    error->slope = error->own_value = on_basis(mean, features);
    error->constant = matrix_subtract(reward, matrix_multiply(features, mean->origin));
}

static td_error state_error_on(algebra algebra, const problem *p, feature_span moving) {
    const chain *c = p->chain;
    size_t count = 0;
    const uint32_t *reached = next_states(algebra.job, p, c->visited, &count);
    td_error error = start_error(p, moving);
    const dynamics *mean = error.mean;
    error.weights = clock_weights(p, state_distribution(algebra, c));
    transitions step = bootstrapped(p, state_transitions(algebra, c, model_target));
    /* Several steps need a trajectory, which reaches only visited states. */
    matrix *moves = p->settings.n_step > 1 ? matrix_pick_columns(step.next, reached, count)
                                           : among(step.next, reached, count);
    reward_chain span = reward_chain_power((reward_chain){moves, step.reward}, p->settings.n_step);
    matrix *features = feature_matrix(algebra, &p->features, c->states, c->state_count);
    subtract_own_value(&error, features, span.reward);
    matrix *next = matrix_multiply(
        span.moves,
        count == c->state_count ? features : feature_matrix(algebra, &p->features, reached, count));
    error.next_features = at_coordinates(mean, next);
    error.moves = among_visited(c, step.next);
    next = matrix_scale(problem_parameter(algebra, p, OPTION_DISCOUNT), next);
    error.slope = matrix_subtract(error.slope, on_basis(mean, next));
    error.constant = matrix_add(error.constant, matrix_multiply(next, mean->origin));
    return error;
}

static void list_choices(algebra algebra, const problem *p, const uint32_t *states,
                         dynamics *mean) {
    const model *m = p->model;
    mean->first_choice = NEW(algebra.job, uint32_t, mean->groups + 1);
    mean->choice_pair = NEW(algebra.job, uint32_t, mean->groups * m->actions);
    uint32_t count = 0;
    for (size_t g = 0; g < mean->groups; g++) {
        for (size_t pair = states[g] * m->actions; pair < (states[g] + 1) * m->actions; pair++)
            if (model_available(m, pair))
                mean->choice_pair[count++] = (uint32_t)pair;
        mean->first_choice[g + 1] = count;
    }
    matrix *choices = feature_matrix(algebra, &p->features, mean->choice_pair, count);
    mean->choices = on_basis(mean, choices);
    mean->choice_offset = matrix_multiply(choices, mean->origin);
}

static td_error pair_error_on(algebra algebra, const problem *p, feature_span moving) {
    const chain *c = p->chain;
    td_error error = start_error(p, moving);
    error.weights = clock_weights(p, pair_distribution(algebra, c));
    transitions step = bootstrapped(p, pair_transitions(algebra, c));
    subtract_own_value(&error, feature_matrix(algebra, &p->features, c->pairs, c->pair_count),
                       step.reward);
    const uint32_t *states = next_states(algebra.job, p, nullptr, &error.mean->groups);
    list_choices(algebra, p, states, error.mean);
    error.greedy = matrix_scale(problem_parameter(algebra, p, OPTION_DISCOUNT),
                                among(step.next, states, error.mean->groups));
    return error;
}

td_error state_error(algebra algebra, const problem *p, bool moves_along_next) {
    const chain *c = p->chain;
    size_t count = c->state_count;
    const uint32_t *rows =
        moves_along_next ? next_states(algebra.job, p, c->visited, &count) : c->states;
    return state_error_on(algebra, p, span_for(algebra, p, rows, count));
}

td_error pair_error(algebra algebra, const problem *p) {
    return pair_error_on(algebra, p, q_moving_span(algebra, p));
}

td_error error_of_weights(algebra algebra, const problem *p) {
    return (p->rule->control ? pair_error_on : state_error_on)(
        algebra, problem_from_zero(algebra.job, p), every_weight(algebra, p));
}

matrix *accumulate_backward(const problem *p, const td_error *error, const matrix *decay,
                            const matrix *b) {
    algebra algebra = b->algebra;
    bool may_stay_sparse = algebra.field == DOUBLES && b->columns <= LONGEST_TRACED_CHAIN;
    if (error->moves->rows > LONGEST_TRACED_CHAIN && !may_stay_sparse)
        job_fail(algebra.job, RLSTAB_TOO_LARGE,
                 "%s: a table's mean trace, and an exact trace or emphasis, are limited to %d "
                 "visited states, and there are %zu",
                 p->model->source, LONGEST_TRACED_CHAIN, error->moves->rows);
    matrix *kept = matrix_subtract(matrix_identity(algebra, error->moves->rows),
                                   matrix_scale(decay, error->moves));
    /* A last column of ones gives the inverse's norm, by which it magnifies rounding errors. */
    const matrix *sum =
        sparse_solve(matrix_transpose(kept), matrix_beside(b, matrix_ones(algebra, b->rows, 1)));
    if (!sum)
        job_fail(algebra.job, RLSTAB_NUMERICAL_FAILURE,
                 "%s: the trace decays too slowly for its mean to be computed", p->model->source);
    error->mean->inverted[error->mean->inverted_count++] = kept;
    if (algebra.field == DOUBLES)
        error->mean->inverse_norms +=
            matrix_norm(matrix_pick_columns(sum, (uint32_t[]){(uint32_t)b->columns}, 1)) /
            sqrt((double)b->rows);
    return matrix_multiply(
        sum, matrix_transpose(matrix_picker(algebra, nullptr, b->columns, sum->columns)));
}

matrix *mean_trace(const problem *p, const td_error *error, const matrix *weights) {
    algebra algebra = weights->algebra;
    matrix *fresh = matrix_scale_rows(weights, error->features);
    if (p->settings.lambda.value == 0)
        return matrix_transpose(fresh);
    matrix *decay = matrix_scale(problem_parameter(algebra, p, OPTION_DISCOUNT),
                                 problem_parameter(algebra, p, OPTION_LAMBDA));
    return matrix_transpose(accumulate_backward(p, error, decay, fresh));
}

void add_coordinates(dynamics *mean, size_t count) {
    algebra algebra = mean->basis->algebra;
    mean->initial = matrix_dense(matrix_stack(mean->initial, matrix_empty(algebra, count, 1)));
    mean->basis = matrix_beside(mean->basis, matrix_empty(algebra, mean->basis->rows, count));
    if (mean->choices)
        mean->choices =
            matrix_beside(mean->choices, matrix_empty(algebra, mean->choices->rows, count));
    mean->size += count;
    mean->further += count;
}

void judge_modulo(dynamics *mean, const matrix *direction, size_t anchor) {
    algebra algebra = direction->algebra;
    uint32_t *others = NEW(algebra.job, uint32_t, mean->size);
    for (size_t i = 0; i + 1 < mean->size; i++)
        others[i] = (uint32_t)(i + (i >= anchor));
    const matrix *keep = matrix_picker(algebra, others, mean->size - 1, mean->size);
    const matrix *at_anchor = matrix_picker(algebra, (uint32_t[]){(uint32_t)anchor}, 1, mean->size);
    mean->free_direction = matrix_dense(direction);
    mean->free_share =
        matrix_compress(matrix_solve(matrix_multiply(at_anchor, direction), at_anchor));
    mean->quotient =
        matrix_subtract(keep, matrix_multiply(matrix_multiply(keep, direction), mean->free_share));
    mean->section = matrix_transpose(keep);
}

void add_reward_rate(const problem *p, dynamics *mean, const matrix *trace, const matrix *drive,
                     const matrix *row, const matrix *gain) {
    const matrix *eta = problem_parameter(trace->algebra, p, OPTION_ETA);
    mean->base =
        matrix_stack(matrix_beside(mean->base, matrix_row_sums(trace)), matrix_scale(eta, row));
    mean->drive = matrix_dense(matrix_stack(mean->drive, matrix_scale(eta, drive)));
    if (gain)
        mean->gain = matrix_stack(mean->gain, matrix_scale(eta, gain));
    add_coordinates(mean, 1);
}

void conserve_reward_rate(const problem *p, dynamics *mean, matrix *left, matrix *right) {
    algebra algebra = left->algebra;
    mean->left = left;
    mean->right = right;
    matrix *total = matrix_scale(problem_parameter(algebra, p, OPTION_ETA),
                                 matrix_multiply(matrix_transpose(right), mean->initial));
    mean->rate_offset = matrix_subtract(matrix_zeros(algebra, 1, 1), total);
    mean->drive = matrix_add(mean->drive, matrix_scale(total, left));
}

dynamics *follow_uncentred(const problem *p, const td_error *error, const matrix *trace) {
    algebra algebra = trace->algebra;
    dynamics *mean = error->mean;
    mean->base = matrix_multiply(trace, error->slope);
    mean->drive = matrix_dense(matrix_multiply(trace, error->constant));
    if (algebra.field == DOUBLES)
        mean->uncancelled =
            matrix_scale(matrix_of_number(algebra, (number){1 + mean->inverse_norms, nullptr}),
                         matrix_multiply(trace, error->own_value));
    if (!error->greedy)
        return mean;
    mean->gain = matrix_multiply(trace, error->greedy);
    /* Every update decays every weight, so the decay's rate is the sum of the clock's weights. */
    matrix *decay = matrix_scale(problem_parameter(algebra, p, OPTION_REGULARIZATION),
                                 matrix_row_sums(matrix_transpose(error->weights)));
    mean->base = matrix_add(mean->base, matrix_scale(decay, matrix_identity(algebra, mean->size)));
    return mean;
}

dynamics *follow_error(const problem *p, const td_error *error, const matrix *trace) {
    dynamics *mean = follow_uncentred(p, error, trace);
    if (!p->has_reward_rate)
        return mean;
    if (error->unit && p->settings.lambda.value == 0) {
        conserve_reward_rate(p, mean, matrix_row_sums(trace), error->unit);
        return mean;
    }
    const matrix *average = matrix_transpose(error->weights);
    add_reward_rate(p, mean, trace, matrix_multiply(average, error->constant),
                    matrix_beside(matrix_multiply(average, error->slope), matrix_row_sums(average)),
                    error->greedy ? matrix_multiply(average, error->greedy) : nullptr);
    return mean;
}
