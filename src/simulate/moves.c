#include "simulate/moves.h"

#include "model/tables.h"
#include "rules/rule.h"

static double available_weight(const model *m, policy_weight *policy, size_t pair) {
    return model_available(m, pair) ? policy(m, pair).value : 0;
}

static double total_weight(const model *m, policy_weight *policy, size_t state) {
    double total = 0;
    for (size_t action = 0; action < m->actions; action++)
        total += available_weight(m, policy, state * m->actions + action);
    return total;
}

static void describe_state(moves *all, size_t state, uint32_t restart) {
    const model *m = all->problem->model;
    double discount = all->problem->settings.discount.value;
    double behavior_total = total_weight(m, model_behavior, state);
    double target_total = total_weight(m, model_target, state);
    for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++) {
        double behavior = available_weight(m, model_behavior, pair) / behavior_total;
        if (!(behavior > 0))
            continue;
        double target = model_target(m, pair).value / target_total, total = 0;
        for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++)
            total += m->probability.value[k];
        for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++) {
            all->probability[k] = behavior * (m->probability.value[k] / total);
            all->samples[k] = (sample){
                .reward = model_reward(m, k),
                .ratio = target / behavior,
                .discount = model_done(m, k) && !all->problem->has_reward_rate ? 0 : discount,
                .row = all->problem->rule->is_custom ? k
                       : all->problem->rule->control ? pair
                                                     : state,
                .next = model_done(m, k) ? restart : m->next[k]};
        }
    }
}

/* Returns the only start state, or RESTART. */
static uint32_t fill_start(moves *all) {
    double total = 0;
    uint32_t only = RESTART;
    for (size_t state = 0; state < all->states; state++) {
        all->start[state] = model_start(all->problem->model, state).value;
        if (all->start[state] > 0)
            only = total == 0 ? state : RESTART;
        total += all->start[state];
    }
    for (size_t state = 0; state < all->states; state++)
        all->start[state] /= total;
    return only;
}

static void weigh_by_state(job *job, moves *all) {
    const chain *c = all->problem->chain;
    chain_require_one_class(job, c);
    job_mark_t mark = job_mark(job);
    const double *d = matrix_doubles(state_distribution((algebra){job, DOUBLES, 0}, c));
    for (size_t state = 0, visited = 0; state < all->states; state++) {
        bool is_visited = visited < c->state_count && c->states[visited] == state;
        double weight = is_visited ? d[visited++] : 0;
        for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++)
            all->probability[k] *= weight;
    }
    job_release(job, mark);
}

moves moves_of(job *job, const problem *p) {
    size_t count = p->model->first[model_pairs(p->model)];
    job_require_memory(job, (double)count * (sizeof(sample) + sizeof(double)),
                       "sampling the model");
    moves all = {.problem = p,
                 .count = count,
                 .states = p->model->states,
                 .iid = p->settings.iid,
                 .samples = NEW(job, sample, count),
                 .probability = NEW(job, double, count),
                 .start = NEW(job, double, p->model->states)};
    uint32_t restart = fill_start(&all);
    for (size_t state = 0; state < all.states; state++)
        describe_state(&all, state, restart);
    if (all.iid)
        weigh_by_state(job, &all);
    return all;
}
