#include "analysis/control_limit.h"

#include "base/graph.h"
#include "model/end_components.h"
#include "rules/average_control.h"
#include "rules/td_error.h"
#include "switching/fixed_point.h"
#include "switching/of_dynamics.h"
#include "switching/relative_values.h"

enum { LARGEST_DENSE_SOLVE = 1000 };

static bool is_plain_table(const problem *p) { return p->features.tabular && !p->has_reward_rate; }

static bool always_loses(const model *m, size_t pair) {
    bool loses = false;
    for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++) {
        if (model_reward(m, k) > 0)
            return false;
        loses |= model_reward(m, k) < 0;
    }
    return loses;
}

/* Nodes are the pairs, the states and the end, with edges against the flow. A pair that is never
 * sampled keeps its value, and so counts as an end. */
static graph toward_the_start(job *job, const model *m, const bool *sampled) {
    size_t pairs = model_pairs(m), end = pairs + m->states;
    graph g = {end + 1, NEW(job, size_t, end + 3),
               NEW(job, uint32_t, m->probability.count + pairs)};
    for (int fills = 0; fills <= 1; fills++) {
        size_t *next = g.first + 2 - fills; /* first counts the edges, then places them */
        for (size_t pair = 0; pair < pairs; pair++) {
            size_t edge = next[pair]++;
            if (fills)
                g.target[edge] = (uint32_t)(pairs + pair / m->actions);
            for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++) {
                edge = next[!sampled[pair] || model_done(m, k) ? end : pairs + m->next[k]]++;
                if (fills)
                    g.target[edge] = (uint32_t)pair;
            }
        }
        for (size_t node = 1; !fills && node <= end; node++)
            next[node] += next[node - 1];
    }
    return g;
}

/* For each pair, how far the nearest end is; UNREACHED if there is none. */
static const uint32_t *distances_to_end(job *job, const problem *p) {
    graph g = toward_the_start(job, p->model, chain_sampled_pairs(job, p->chain));
    return graph_distances(job, &g, (uint32_t)g.nodes - 1);
}

endless_policies endless_policies_of(job *job, const problem *p) {
    const model *m = p->model;
    if (!is_plain_table(p) || p->settings.regularization.value != 0 ||
        number_compare(p->settings.discount, (number){1, nullptr}) != 0)
        return NO_ENDLESS_POLICY;
    bool *endless = chain_sampled_pairs(job, p->chain);
    if (keep_end_components(job, m, false, endless) == 0)
        return NO_ENDLESS_POLICY;
    const uint32_t *distance = distances_to_end(job, p);
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (endless[pair] && (distance[pair] == UNREACHED || !always_loses(m, pair)))
            return ENDLESS_POLICIES_MAY_PAY;
    return ENDLESS_POLICIES_LOSE;
}

/* Policy iteration from one that ends meets only others that do. */
static uint32_t *ending_policy(job *job, const problem *p, const dynamics *mean, const family *f) {
    const uint32_t *distance = distances_to_end(job, p);
    double *scores = NEW(job, double, f->choices->rows);
    for (size_t row = 0; row < f->choices->rows; row++)
        scores[row] = -(double)distance[mean->choice_pair[row]];
    uint32_t *policy = family_first_policy(job, f);
    family_improve(f, scores, 0, policy);
    return policy;
}

/* A solution of the optimality equation, moved by the constant at which the rule's estimate of the
 * reward rate is the true one. */
static const double *average_reward_fixed_point(job *job, const problem *p, const dynamics *mean) {
    td_error error = pair_error((algebra){job, DOUBLES, 0}, p);
    family f = {mean->size,  error.mean->groups, error.mean->first_choice,
                error.slope, error.greedy,       error.mean->choices};
    double rate = 0, *weights = NEW(job, double, p->features.count);
    double *x = relative_values(job, &f, finite_entries(job, matrix_dense(error.reward)), &rate);
    if (!x)
        return nullptr;
    double rate_per_constant = p->reference.count ? 1 : p->settings.eta.value * (double)mean->size;
    double shift = (rate - dynamics_weights(p, mean, x, weights)) / rate_per_constant;
    for (size_t i = 0; i < mean->size; i++)
        x[i] += shift;
    return x;
}

static const double *fixed_point(job *job, const problem *p, const dynamics *mean, bool is_stable) {
    if (is_weakly_communicating_table(job, p))
        return average_reward_fixed_point(job, p, mean);
    endless_policies endless = endless_policies_of(job, p);
    is_stable |= is_plain_table(p);
    if (endless == ENDLESS_POLICIES_MAY_PAY || (!is_stable && mean->size > LARGEST_DENSE_SOLVE))
        return nullptr;
    family f = family_of_dynamics(job, p, mean);
    const double *drive = finite_entries(job, matrix_dense(mean->drive));
    const double *offset = finite_entries(job, matrix_dense(mean->choice_offset));
    if (endless == ENDLESS_POLICIES_LOSE)
        return family_fixed_point_from(job, &f, drive, offset, ending_policy(job, p, mean, &f));
    return (is_stable ? family_fixed_point : family_some_fixed_point)(job, &f, drive, offset);
}

const double *only_fixed_point(job *job, const problem *p, const dynamics *mean) {
    return fixed_point(job, p, mean, true);
}

const double *some_fixed_point(job *job, const problem *p, const dynamics *mean) {
    return fixed_point(job, p, mean, false);
}
