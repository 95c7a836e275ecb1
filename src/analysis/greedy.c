#include "analysis/greedy.h"

#include "rules/average_control.h"

size_t greedy_pair(const model *m, const double *values, size_t state) {
    size_t best = SIZE_MAX;
    for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++)
        if (model_available(m, pair) && (best == SIZE_MAX || values[pair] > values[best]))
            best = pair;
    return best;
}

void put_greedy(job *job, const problem *p, const double *weights, value *result) {
    const model *m = p->model;
    const double *values = action_values(job, p, weights);
    bool *visited = NEW(job, bool, m->states), learnt = true;
    for (size_t k = 0; k < p->chain->state_count; k++)
        visited[p->chain->states[k]] = true;
    value *actions = put_list(result, "greedy_policy");
    double total = 0, mass = 0;
    for (size_t state = 0; state < m->states; state++) {
        size_t pair = greedy_pair(m, values, state);
        if (pair == SIZE_MAX) {
            put_null(actions, nullptr);
            continue;
        }
        put_action(actions, nullptr, m, pair % m->actions);
        double start = model_start(m, state).value;
        learnt &= start == 0 || visited[state];
        total += start * values[pair];
        mass += start;
    }
    if (learnt && !p->has_reward_rate)
        put_number(result, "start_value", total / mass);
}

void put_policy(const model *m, const dynamics *mean, const uint32_t *policy, value *list) {
    size_t g = 0;
    for (size_t state = 0; state < m->states; state++) {
        if (g < mean->groups - mean->ends_in_reference &&
            mean->choice_pair[policy[g]] / m->actions == state)
            put_action(list, nullptr, m, mean->choice_pair[policy[g++]] % m->actions);
        else
            put_null(list, nullptr);
    }
}
