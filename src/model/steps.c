#include "model/steps.h"

#include "algebra/scalar.h"
#include "model/tables.h"

size_t start_state_count(const model *m) {
    size_t count = 0;
    for (size_t state = 0; state < m->states; state++)
        count += model_start(m, state).value > 0;
    return count;
}

static matrix *policy_in(algebra algebra, const model *m, policy_weight *policy, size_t state) {
    matrix *row = matrix_zeros(algebra, 1, m->actions);
    for (size_t action = 0; action < m->actions; action++)
        scalar_set_number(algebra, matrix_entry(row, action),
                          policy(m, state * m->actions + action));
    return matrix_normalize_rows(row);
}

static matrix *outcomes_of(algebra algebra, const model *m, size_t pair) {
    matrix *row = matrix_zeros(algebra, 1, m->first[pair + 1] - m->first[pair]);
    for (size_t k = 0; k < row->columns; k++)
        scalar_set_number(algebra, matrix_entry(row, k),
                          numbers_at(&m->probability, m->first[pair] + k));
    return matrix_normalize_rows(row);
}

/* `start` is nullptr if ends do not restart. */
static void add_pair(step_list *list, const model *m, size_t pair, const void *behavior,
                     const void *target, const matrix *start) {
    algebra algebra = list->ratio->algebra;
    const matrix *outcomes = outcomes_of(algebra, m, pair);
    for (size_t k = 0; k < outcomes->columns; k++) {
        bool ends = model_done(m, m->first[pair] + k), restarts = ends && start;
        for (size_t i = 0; i < (restarts ? matrix_stored(start) : 1); i++) {
            size_t at = list->count++;
            list->state[at] = (uint32_t)(pair / m->actions);
            list->outcome[at] = (uint32_t)(m->first[pair] + k);
            list->next[at] = restarts ? start->column[i] : m->next[m->first[pair] + k];
            void *probability = matrix_entry(list->probability, at);
            scalar_mul(algebra, probability, behavior, matrix_entry(outcomes, k));
            if (restarts)
                scalar_mul(algebra, probability, probability, matrix_entry(start, i));
            scalar_div(algebra, matrix_entry(list->ratio, at), target, behavior);
            scalar_set_number(algebra, matrix_entry(list->goes_on, at), (number){!ends, nullptr});
        }
    }
}

static size_t count_steps(const model *m, const uint32_t *states, size_t count, size_t starts) {
    size_t steps = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t pair = states[i] * m->actions; pair < (states[i] + 1) * m->actions; pair++)
            if (model_behavior(m, pair).value > 0)
                for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++)
                    steps += model_done(m, k) ? starts : 1;
    return steps;
}

step_list steps_from(algebra algebra, const model *m, const uint32_t *states, size_t count,
                     bool restarts) {
    job *job = algebra.job;
    const matrix *start = restarts && m->done ? start_distribution(algebra, m) : nullptr;
    size_t steps = count_steps(m, states, count, start ? matrix_stored(start) : 1);
    step_list list = {0,
                      NEW(job, uint32_t, steps),
                      NEW(job, uint32_t, steps),
                      NEW(job, uint32_t, steps),
                      matrix_zeros(algebra, steps, 1),
                      matrix_zeros(algebra, steps, 1),
                      matrix_zeros(algebra, steps, 1)};
    for (size_t i = 0; i < count; i++) {
        job_mark_t mark = job_mark(job);
        const matrix *behavior = policy_in(algebra, m, model_behavior, states[i]);
        const matrix *target = policy_in(algebra, m, model_target, states[i]);
        for (size_t action = 0, pair = states[i] * m->actions; action < m->actions; action++)
            if (model_behavior(m, pair + action).value > 0)
                add_pair(&list, m, pair + action, matrix_entry(behavior, action),
                         matrix_entry(target, action), start);
        job_release(job, mark);
    }
    return list;
}

step_list steps_picked(const step_list *all, const uint32_t *picked, size_t count) {
    job *job = all->ratio->algebra.job;
    step_list list = {count,
                      NEW(job, uint32_t, count),
                      NEW(job, uint32_t, count),
                      NEW(job, uint32_t, count),
                      matrix_pick_rows(all->probability, picked, count),
                      matrix_pick_rows(all->ratio, picked, count),
                      matrix_pick_rows(all->goes_on, picked, count)};
    for (size_t i = 0; i < count; i++) {
        list.state[i] = all->state[picked[i]];
        list.outcome[i] = all->outcome[picked[i]];
        list.next[i] = all->next[picked[i]];
    }
    return list;
}
