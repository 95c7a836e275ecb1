#include "analysis/limit.h"

#include "algebra/sparse_solve.h"
#include "model/tables.h"

#include <math.h>

/* Along a free direction the limit depends on the way there. With y' = -B (y - y*) on the quotient,
 * the free part moves by -share A section (y - y*), whose sum over all time is that at B^-1 (y0 -
 * y*). */
double *linear_limit(const problem *p, const dynamics *mean) {
    const matrix *a = dynamics_matrix(mean, p->settings.eta);
    matrix *end = sparse_solve(a, mean->quotient ? matrix_multiply(mean->quotient, mean->drive)
                                                 : mean->drive);
    if (!end || !mean->quotient)
        return end ? end->entries : nullptr;
    const matrix *way =
        sparse_solve(a, matrix_subtract(matrix_multiply(mean->quotient, mean->initial), end));
    if (!way)
        return nullptr;
    const matrix *push = matrix_multiply(mean->base, matrix_multiply(mean->section, way));
    const matrix *free_part =
        matrix_multiply(mean->free_share, matrix_subtract(mean->initial, push));
    return matrix_add(matrix_multiply(mean->section, end),
                      matrix_multiply(mean->free_direction, free_part))
        ->entries;
}

/* A trajectory never leaves the visited states, but the target may leave those of `sampling`. */
static const chain *valued_states(job *job, const problem *p) {
    const model *m = p->model;
    if (!m->sampling.count)
        return p->chain;
    chain *all = job_copy(job, p->chain, 1, sizeof *all);
    all->states = NEW(job, uint32_t, m->states);
    all->visited = NEW(job, bool, m->states);
    all->state_count = 0;
    for (uint32_t state = 0; state < m->states; state++)
        if ((all->visited[state] = !m->terminal[state]))
            all->states[all->state_count++] = state;
    return all;
}

const double *target_values(job *job, const problem *p) {
    algebra doubles = {job, DOUBLES, 0};
    const chain *c = valued_states(job, p);
    bool is_undiscounted = p->settings.discount.value == 1;
    if (is_undiscounted && (p->has_reward_rate ? chain_target_classes(job, c, 1).count != 1
                                               : !chain_target_always_ends(job, c)))
        return nullptr;
    transitions step = state_transitions(doubles, c, model_target);
    if (p->has_reward_rate)
        transitions_restart(&step, p->model);
    const matrix *a = matrix_subtract(
        matrix_identity(doubles, c->state_count),
        matrix_scale(matrix_of_number(doubles, p->settings.discount), among_visited(c, step.next)));
    if (p->has_reward_rate) /* the first state's value plays the reward rate */
        a = matrix_add(a, matrix_multiply(matrix_ones(doubles, c->state_count, 1),
                                          matrix_picker(doubles, nullptr, 1, c->state_count)));
    const matrix *solved = sparse_solve(a, step.reward);
    double *values = solved ? NEW(job, double, p->model->states) : nullptr;
    for (size_t i = 0; solved && i < c->state_count; i++)
        values[c->states[i]] = matrix_doubles(solved)[i];
    return values;
}

row_list sampled_rows(const problem *p) {
    const chain *c = p->chain;
    return p->features.of_pairs ? (row_list){c->pairs, c->pair_count}
                                : (row_list){c->states, c->state_count};
}

matrix *root_shares(job *job, const problem *p) {
    return matrix_power_entries((p->features.of_pairs ? pair_distribution : state_distribution)(
                                    (algebra){job, DOUBLES, 0}, p->chain),
                                (number){0.5, nullptr});
}

distance distance_to_values(job *job, const problem *p, const double *values) {
    row_list sampled = sampled_rows(p);
    const matrix *roots = root_shares(job, p);
    double *target = NEW(job, double, sampled.count);
    for (size_t i = 0; i < sampled.count; i++)
        target[i] = matrix_doubles(roots)[i] * values[sampled.rows[i]];
    return (distance){matrix_scale_rows(roots, feature_matrix(roots->algebra, &p->features,
                                                              sampled.rows, sampled.count)),
                      target, p->has_reward_rate ? roots->entries : nullptr};
}

void put_value_error(job *job, const problem *p, const double *weights, value *result) {
    const double *truth = p->rule->control || p->rule->is_custom ? nullptr : target_values(job, p);
    if (!truth)
        return;
    distance error = distance_to_values(job, p, truth);
    put_number(result, "value_error",
               distance_at(&error, weights, NEW(job, double, error.map->rows)));
}
