#include "rules/q_samples.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"
#include "model/tables.h"

#include <string.h>

bool q_samples_describe(const problem *p) {
    return strcmp(p->rule->name, "q-learning") == 0 && !p->has_reward_rate &&
           schedule_is_constant(&p->settings.step_size);
}

uint32_t *q_pairs_taken(job *job, const problem *p, size_t *count) {
    const model *m = p->model;
    const bool *is_met = p->settings.iid ? p->chain->visited : p->chain->reachable;
    uint32_t *pairs = NEW(job, uint32_t, model_pairs(m));
    *count = 0;
    for (uint32_t pair = 0; pair < model_pairs(m); pair++)
        if (is_met[pair / m->actions] && model_behavior(m, pair).value > 0)
            pairs[(*count)++] = pair;
    return pairs;
}

bool q_samples_leave_span(job *job, const problem *p) {
    size_t count = 0;
    const uint32_t *pairs = q_pairs_taken(job, p, &count);
    algebra doubles = {job, DOUBLES, 0}; /* ranks are exact in every field */
    return count > p->chain->pair_count &&
           feature_span_of(doubles, &p->features, pairs, count).rank >
               q_moving_span(doubles, p).rank;
}

matrix *row_as_matrix(const matrix *m, size_t row, size_t rows, size_t columns) {
    matrix view = {m->algebra, rows, columns, .entries = matrix_entry(m, row * m->columns)};
    return job_copy(m->algebra.job, &view, 1, sizeof view);
}

/* ---- Where a run goes ---- */

static matrix *outcome_given_pair(const q_samples *t) {
    const model *m = t->problem->model;
    matrix *given = matrix_sparse(t->algebra, t->pair_count, t->outcomes, t->outcomes);
    for (size_t i = 0, o = 0; i < t->pair_count; i++) {
        for (size_t k = m->first[t->pairs[i]]; k < m->first[t->pairs[i] + 1]; k++, o++) {
            given->column[o] = (uint32_t)o;
            scalar_set_number(t->algebra, matrix_entry(given, o), numbers_at(&m->probability, k));
        }
        given->row_start[i + 1] = o;
    }
    matrix *places = matrix_picker(t->algebra, t->pairs, t->pair_count, model_pairs(m));
    return matrix_multiply(matrix_transpose(places), matrix_normalize_rows(given));
}

static matrix *pair_given_state(const q_samples *t) {
    const model *m = t->problem->model;
    matrix_builder *policy = builder_new(t->algebra, m->states, model_pairs(m), t->pair_count);
    for (size_t state = 0, i = 0; state < m->states; state++) {
        for (; i < t->pair_count && t->pairs[i] / m->actions == state; i++)
            scalar_set_number(t->algebra, builder_entry(policy, t->pairs[i]),
                              model_behavior(m, t->pairs[i]));
        builder_end_row(policy);
    }
    return matrix_normalize_rows(builder_finish(policy));
}

/* Phase 0 draws a start state first. The others are the reachable states. */
static void follow_trajectory(q_samples *t) {
    job *job = t->algebra.job;
    const model *m = t->problem->model;
    uint32_t *states = NEW(job, uint32_t, m->states);
    uint32_t *phase_of = NEW(job, uint32_t, m->states);
    uint32_t count = 0;
    for (uint32_t state = 0; state < m->states; state++)
        if (t->problem->chain->reachable[state]) {
            states[count++] = state;
            phase_of[state] = count;
        }
    t->phases = count + 1;
    t->next_phase = NEW(job, uint32_t, t->outcomes);
    for (size_t i = 0, o = 0; i < t->pair_count; i++)
        for (size_t k = m->first[t->pairs[i]]; k < m->first[t->pairs[i] + 1]; k++)
            t->next_phase[o++] = model_done(m, k) ? 0 : phase_of[m->next[k]];
    matrix *state_given_phase = matrix_blocks(
        start_distribution(t->algebra, m), matrix_empty(t->algebra, 1, 0),
        matrix_picker(t->algebra, states, count, m->states), matrix_empty(t->algebra, count, 0));
    t->chance = matrix_multiply(matrix_multiply(state_given_phase, pair_given_state(t)),
                                t->outcome_given_pair);
}

q_samples *q_samples_independent(const q_samples *table) {
    q_samples *t = job_copy(table->algebra.job, table, 1, sizeof *table);
    if (t->phases == 1)
        return t;
    const chain *c = t->problem->chain;
    t->phases = 1;
    t->next_phase = NEW(t->algebra.job, uint32_t, t->outcomes);
    t->chance = matrix_multiply(matrix_transpose(pair_distribution(t->algebra, c)),
                                matrix_pick_rows(t->outcome_given_pair, c->pairs, c->pair_count));
    return t;
}

/* ---- What an outcome does ---- */

/* Each matrix has a row for each of the model's pairs, or for each state. */
typedef struct pair_rows {
    matrix *update, *slope; /* the features at the coordinates, and as functions of x */
    matrix *value;          /* at the centre */
    matrix *state_slope;    /* the mean slope of the available actions */
    matrix *state_value;    /* their largest value */
} pair_rows;

static size_t list_available(const model *m, size_t state, uint32_t *pairs) {
    size_t count = 0;
    for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++)
        if (model_available(m, pair))
            pairs[count++] = (uint32_t)pair;
    return count;
}

/* The k offsets from the mean sum to zero, so each one's square is at most 1 - 1/k of the total. */
static void describe_state(q_samples *t, const pair_rows *rows, size_t state, size_t group) {
    algebra algebra = t->algebra;
    uint32_t *pairs = NEW(algebra.job, uint32_t, t->problem->model->actions);
    size_t count = list_available(t->problem->model, state, pairs);
    const matrix *slopes = matrix_pick_rows(rows->slope, pairs, count);
    const matrix *shares = matrix_normalize_rows(matrix_ones(algebra, 1, count));
    const matrix *mean = matrix_multiply(shares, slopes);
    for (size_t j = 0; j < t->width; j++)
        scalar_set(algebra, matrix_entry(rows->state_slope, state * t->width + j),
                   matrix_entry(mean, j));
    void *best = matrix_entry(rows->state_value, state);
    scalar_set(algebra, best, matrix_entry(rows->value, pairs[0]));
    for (size_t i = 1; i < count; i++)
        scalar_keep_larger(algebra, best, matrix_entry(rows->value, pairs[i]));
    if (count == 1)
        return;
    const matrix *offsets = matrix_dense(
        matrix_subtract(slopes, matrix_multiply(matrix_ones(algebra, count, 1), mean)));
    const matrix *factor =
        matrix_subtract(matrix_ones(algebra, 1, 1), row_as_matrix(shares, 0, 1, 1));
    const matrix *spread =
        matrix_multiply(matrix_transpose(offsets), matrix_scale(factor, offsets));
    for (size_t j = 0; j < t->width * t->width; j++)
        scalar_set(algebra, matrix_entry(t->spread, group * t->width * t->width + j),
                   matrix_entry(spread, j));
}

/* A group is a state with several actions that an outcome goes on to. Gives each state's group. */
static size_t *describe_next_states(q_samples *t, const pair_rows *rows) {
    job *job = t->algebra.job;
    const model *m = t->problem->model;
    bool *follows = NEW(job, bool, m->states);
    for (size_t i = 0; i < t->pair_count; i++)
        for (size_t k = m->first[t->pairs[i]]; k < m->first[t->pairs[i] + 1]; k++)
            follows[m->next[k]] |= !model_done(m, k);
    size_t *group = NEW(job, size_t, m->states);
    uint32_t *pairs = NEW(job, uint32_t, m->actions);
    for (size_t state = 0; state < m->states; state++)
        group[state] =
            follows[state] && list_available(m, state, pairs) > 1 ? t->groups++ : SIZE_MAX;
    t->spread = matrix_zeros(t->algebra, t->groups, t->width * t->width);
    for (size_t state = 0; state < m->states; state++) {
        job_mark_t mark = job_mark(job);
        if (follows[state])
            describe_state(t, rows, state, group[state]);
        job_release(job, mark);
    }
    return group;
}

/* The last entry of `difference` is minus the temporal difference at the centre. */
static void describe_outcome(q_samples *t, const pair_rows *rows, const void *discount, size_t pair,
                             size_t k, size_t outcome) {
    algebra algebra = t->algebra;
    const model *m = t->problem->model;
    for (size_t j = 0; j < t->width; j++) {
        bool is_constant = j == t->size;
        void *entry = matrix_entry(t->difference, outcome * t->width + j);
        if (is_constant && m->reward.count)
            scalar_set_number(algebra, entry, numbers_at(&m->reward, k));
        if (!model_done(m, k))
            scalar_addmul(algebra, entry, discount,
                          is_constant ? matrix_entry(rows->state_value, m->next[k])
                                      : matrix_entry(rows->state_slope, m->next[k] * t->width + j));
        scalar_sub(algebra, entry,
                   is_constant ? matrix_entry(rows->value, pair)
                               : matrix_entry(rows->slope, pair * t->width + j),
                   entry);
        scalar_set(algebra, matrix_entry(t->update, outcome * t->width + j),
                   matrix_entry(rows->update, pair * t->width + j));
    }
}

static void describe_outcomes(q_samples *t, const pair_rows *rows) {
    const model *m = t->problem->model;
    const size_t *group = describe_next_states(t, rows);
    const void *discount = problem_parameter(t->algebra, t->problem, OPTION_DISCOUNT)->entries;
    t->update = matrix_zeros(t->algebra, t->outcomes, t->width);
    t->difference = matrix_zeros(t->algebra, t->outcomes, t->width);
    t->group_of = matrix_sparse(t->algebra, t->outcomes, t->groups, t->outcomes);
    for (size_t i = 0, o = 0, stored = 0; i < t->pair_count; i++)
        for (size_t k = m->first[t->pairs[i]]; k < m->first[t->pairs[i] + 1]; k++) {
            describe_outcome(t, rows, discount, t->pairs[i], k, o);
            if (!model_done(m, k) && group[m->next[k]] != SIZE_MAX) {
                t->group_of->column[stored] = (uint32_t)group[m->next[k]];
                scalar_set(t->algebra, matrix_entry(t->group_of, stored++), discount);
            }
            t->group_of->row_start[++o] = stored;
        }
}

/* [m, 0] or, for a table without a constant, m. */
static matrix *widened(const q_samples *t, const matrix *m) {
    return matrix_dense(matrix_multiply(m, matrix_picker(t->algebra, nullptr, t->size, t->width)));
}

static void describe_weights(q_samples *t, const dynamics *span, const matrix *centre) {
    algebra algebra = t->algebra;
    const matrix *basis = widened(t, span->basis);
    t->gram = matrix_multiply(matrix_transpose(basis), basis);
    /* x = lift e */
    matrix *lift = widened(t, matrix_identity(algebra, t->size));
    t->initial =
        matrix_transpose(widened(t, matrix_transpose(matrix_subtract(span->initial, centre))));
    if (t->width > t->size) {
        for (size_t i = 0; i < t->size; i++)
            scalar_set(algebra, matrix_entry(lift, i * t->width + t->size),
                       matrix_entry(centre, i));
        scalar_set_number(algebra, matrix_entry(t->initial, t->size), (number){1, nullptr});
    }
    t->decay = matrix_scale(problem_parameter(algebra, t->problem, OPTION_REGULARIZATION),
                            matrix_transpose(widened(t, matrix_transpose(lift))));
}

q_samples *q_samples_new(algebra algebra, const problem *p, const matrix *centre) {
    const model *m = p->model;
    const dynamics *span = dynamics_on_span(p, q_moving_span(algebra, p));
    q_samples *t = NEW(algebra.job, q_samples, 1);
    *t = (q_samples){p, algebra, span->size, span->size + (centre != nullptr)};
    t->pairs = q_pairs_taken(algebra.job, p, &t->pair_count);
    for (size_t i = 0; i < t->pair_count; i++)
        t->outcomes += m->first[t->pairs[i] + 1] - m->first[t->pairs[i]];
    double count = (double)p->features.count + 1;
    double entries = count * (2 * (double)t->outcomes + 4 * (double)model_pairs(m) +
                              count * ((double)m->states + 4));
    double bytes = algebra.field == DOUBLES ? 8 : 48 + (double)algebra.precision / 8;
    job_require_memory(algebra.job, 2 * entries * bytes, "the table of sampled updates");
    if (algebra.field != DOUBLES)
        job_charge(algebra.job, 3 * entries * ball_product_seconds(algebra.precision),
                   "the table of sampled updates");

    centre = centre ? centre : matrix_zeros(algebra, t->size, 1);
    const matrix *every = matrix_picker(algebra, nullptr, model_pairs(m), model_pairs(m));
    const matrix *features = feature_matrix(algebra, &p->features, every->column, model_pairs(m));
    const matrix *weights = matrix_add(span->origin, matrix_multiply(span->basis, centre));
    pair_rows rows = {widened(t, matrix_pick_columns(features, span->coordinates, t->size)),
                      widened(t, matrix_multiply(features, span->basis)),
                      matrix_dense(matrix_multiply(features, weights)),
                      matrix_zeros(algebra, m->states, t->width),
                      matrix_zeros(algebra, m->states, 1)};
    describe_outcomes(t, &rows);
    describe_weights(t, span, centre);
    t->outcome_given_pair = outcome_given_pair(t);
    if (p->settings.iid)
        return q_samples_independent(t);
    follow_trajectory(t);
    return t;
}
