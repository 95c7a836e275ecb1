#include "model/tables.h"

#include "algebra/scalar.h"
#include "algebra/stationary.h"

/* The policy as visited states x all pairs. */
static matrix *policy_matrix(algebra algebra, const chain *c, policy_weight *policy) {
    const model *m = c->model;
    matrix *weights =
        matrix_sparse(algebra, c->state_count, model_pairs(m), c->state_count * m->actions);
    size_t stored = 0;
    for (size_t row = 0; row < c->state_count; row++) {
        for (size_t action = 0; action < m->actions; action++) {
            size_t pair = c->states[row] * m->actions + action;
            number weight = policy(m, pair);
            if (weight.value > 0) {
                weights->column[stored] = (uint32_t)pair;
                scalar_set_number(algebra, matrix_entry(weights, stored++), weight);
            }
        }
        weights->row_start[row + 1] = stored;
    }
    matrix *normal = matrix_normalize_rows(weights);
    matrix_free(weights);
    return normal;
}

typedef struct step_sums {
    matrix_builder *next;
    transitions step;
    void *probabilities, *scratch;
    void *rewards; /* nullptr leaves the mean rewards at zero */
} step_sums;

/* The model's own doubles, or else `room` filled with their exact values. */
static const void *in_field(algebra algebra, const numbers *list, size_t first, size_t count,
                            void *room) {
    if (algebra.field == DOUBLES)
        return list->value + first;
    for (size_t i = 0; i < count; i++)
        scalar_set_number(algebra, scalar_at(algebra, room, i), numbers_at(list, first + i));
    return room;
}

/* Adds a pair's outcomes to one row, with their probabilities scaled to sum to `weight`. */
static void add_pair(algebra algebra, const model *m, size_t pair, const void *weight, size_t row,
                     step_sums *sums) {
    size_t first = m->first[pair];
    size_t count = m->first[pair + 1] - first;
    const void *given = in_field(algebra, &m->probability, first, count, sums->probabilities);
    void *factor = sums->scratch;
    void *reward = scalar_at(algebra, sums->scratch, 1);
    scalar_set_number(algebra, factor, (number){0, nullptr});
    scalars_add_up(algebra, factor, given, count);
    scalar_div(algebra, factor, weight, factor);
    /* Each stretch of outcomes that go on, and the one that follows it and ends the episode. */
    for (size_t from = 0, to = 0; from < count; from = to + 1) {
        to = m->done ? from : count;
        while (to < count && !m->done[first + to])
            to++;
        builder_add_scaled(sums->next, factor, m->next + first + from,
                           scalar_at(algebra, given, from), to - from);
        if (to < count)
            scalar_addmul(algebra, matrix_entry(sums->step.ends, row), factor,
                          scalar_at(algebra, given, to));
    }
    if (!sums->rewards)
        return;
    scalar_set_number(algebra, reward, (number){0, nullptr});
    scalars_add_products(algebra, reward, given,
                         in_field(algebra, &m->reward, first, count, sums->rewards), count);
    scalar_addmul(algebra, matrix_entry(sums->step.reward, row), factor, reward);
}

/* Row i averages the pairs by row i of the sparse `mixture`, which is used up. */
static transitions mix_pairs(const model *m, const matrix *mixture, bool with_rewards) {
    algebra algebra = mixture->algebra;
    size_t capacity = 0;
    size_t longest = 0;
    for (size_t k = 0; k < matrix_stored(mixture); k++) {
        size_t count = m->first[mixture->column[k] + 1] - m->first[mixture->column[k]];
        capacity += count;
        longest = count > longest ? count : longest;
    }
    step_sums sums = {builder_new(algebra, mixture->rows, m->states, capacity),
                      {.ends = matrix_zeros(algebra, mixture->rows, 1),
                       .reward = matrix_zeros(algebra, mixture->rows, 1)},
                      scalars_new(algebra, longest),
                      scalars_new(algebra, 2),
                      with_rewards && m->reward.count ? scalars_new(algebra, longest) : nullptr};
    for (size_t row = 0; row < mixture->rows; row++) {
        for (size_t k = mixture->row_start[row]; k < mixture->row_start[row + 1]; k++)
            add_pair(algebra, m, mixture->column[k], matrix_entry(mixture, k), row, &sums);
        builder_end_row(sums.next);
    }
    sums.step.next = builder_finish(sums.next);
    matrix_free(mixture);
    return sums.step;
}

transitions pair_transitions(algebra algebra, const chain *c) {
    return mix_pairs(c->model,
                     matrix_picker(algebra, c->pairs, c->pair_count, model_pairs(c->model)), true);
}

transitions state_transitions(algebra algebra, const chain *c, policy_weight *policy) {
    return mix_pairs(c->model, policy_matrix(algebra, c, policy), true);
}

matrix *start_distribution(algebra algebra, const model *m) {
    matrix *start = matrix_zeros(algebra, 1, m->states);
    for (size_t state = 0; state < m->states; state++)
        scalar_set_number(algebra, matrix_entry(start, state), model_start(m, state));
    return matrix_compress(matrix_normalize_rows(start));
}

void transitions_restart(transitions *step, const model *m) {
    if (!m->done)
        return;
    matrix *going_on = step->next;
    matrix *restarts =
        matrix_multiply(matrix_compress(step->ends), start_distribution(going_on->algebra, m));
    step->next = matrix_add(going_on, restarts);
    matrix_free(going_on);
    matrix_free(restarts);
}

matrix *among_visited(const chain *c, matrix *next) {
    if (c->state_count == c->model->states)
        return next;
    matrix *visited = matrix_pick_columns(next, c->states, c->state_count);
    matrix_free(next);
    return visited;
}

static bool ever_ends(const transitions *step) {
    for (size_t row = 0; row < step->ends->rows; row++)
        if (!scalar_is_zero(step->ends->algebra, matrix_entry(step->ends, row)))
            return true;
    return false;
}

matrix *state_distribution(algebra algebra, const chain *c) {
    const model *m = c->model;
    matrix *weights = nullptr;
    if (m->sampling.count) {
        matrix *given =
            matrix_of_numbers(algebra, &m->sampling, m->states, m->sampling.count / m->states);
        weights = matrix_pick_rows(matrix_row_sums(given), c->states, c->state_count);
    } else {
        transitions step = mix_pairs(m, policy_matrix(algebra, c, model_behavior), false);
        matrix *moves = among_visited(c, step.next);
        /* A state of its own for the restart keeps a sparse chain sparse, and leaves the others'
         * shares in proportion. */
        if (ever_ends(&step))
            moves =
                matrix_blocks(moves, step.ends, among_visited(c, start_distribution(algebra, m)),
                              matrix_empty(algebra, 1, 1));
        weights = matrix_pick_rows(stationary_weights(moves), nullptr, c->state_count);
        matrix_free(moves);
    }
    return matrix_transpose(matrix_normalize_rows(matrix_transpose(weights)));
}

matrix *pair_distribution(algebra algebra, const chain *c) {
    matrix *joint = matrix_scale_rows(state_distribution(algebra, c),
                                      policy_matrix(algebra, c, model_behavior));
    /* Its stored entries are the sampled pairs, in order. */
    matrix *column = matrix_zeros(algebra, c->pair_count, 1);
    for (size_t k = 0; k < c->pair_count; k++)
        scalar_set(algebra, matrix_entry(column, k), matrix_entry(joint, k));
    return column;
}
