#include "analysis/control_result.h"

#include "analysis/control_limit.h"
#include "analysis/greedy.h"
#include "model/end_components.h"
#include "model/tables.h"
#include "rules/average_control.h"
#include "switching/family.h"

#include <float.h>
#include <math.h>

static const number ZERO = {0, nullptr};
static const double TIE = 1e-10; /* between values, over their range and the rewards */
enum { ROUNDINGS = 8 };

static const double *some_fixed_weights(job *job, const problem *p) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    const double *x = some_fixed_point(job, p, mean);
    double *weights = x ? NEW(job, double, p->features.count) : nullptr;
    if (x)
        dynamics_weights(p, mean, x, weights);
    return weights;
}

/* A table that samples every pair: its fixed points are the model's true action values. */
static const problem *full_table(job *job, const problem *p) {
    model *m = job_copy(job, p->model, 1, sizeof *m);
    m->feature_count = m->action_feature_count = 0;
    m->samples_pairs = true;
    m->sampling = numbers_new(job, model_pairs(m));
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        m->sampling.value[pair] = model_available(m, pair);
    problem *table = problem_at(job, p, OPTION_REGULARIZATION, ZERO);
    table->model = m;
    table->chain = chain_new(job, m);
    table->features = feature_map_of(m, true);
    table->weights = numbers_new(job, model_pairs(m));
    table->settings.clock = GLOBAL_CLOCK;
    return table;
}

/* Over the sampled pairs: the largest difference, and its root mean square under their shares. */
static void put_distance(const problem *p, const double *shares, const double *values,
                         const double *others, value *distance) {
    const chain *c = p->chain;
    double largest = 0, sum = 0;
    for (size_t i = 0; i < c->pair_count; i++)
        largest = fmax(largest, fabs(values[c->pairs[i]] - others[c->pairs[i]]));
    for (size_t i = 0; i < c->pair_count && largest > 0; i++)
        sum += shares[i] * pow((values[c->pairs[i]] - others[c->pairs[i]]) / largest, 2);
    put_number(distance, "largest", largest);
    put_number(distance, "rms", largest * sqrt(sum));
}

/* The most that one greedy action, followed by optimal ones, loses in a visited state. */
static double greedy_regret(const problem *p, const double *values, const double *optimal) {
    double regret = 0;
    for (size_t i = 0; i < p->chain->state_count; i++) {
        size_t state = p->chain->states[i];
        regret = fmax(regret, optimal[greedy_pair(p->model, optimal, state)] -
                                  optimal[greedy_pair(p->model, values, state)]);
    }
    return regret;
}

static void put_bias(job *job, const problem *p, const double *shares, const double *values,
                     value *result) {
    const double *plain = some_fixed_weights(
        job, problem_from_zero(job, problem_at(job, p, OPTION_REGULARIZATION, ZERO)));
    if (!plain) {
        put_null(result, "regularization_bias");
        add_note(result,
                 "No fixed point was found without regularisation, so its bias is unknown.");
        return;
    }
    put_distance(p, shares, values, action_values(job, p, plain),
                 put_object(result, "regularization_bias"));
    if (!problem_is_discounted_table(p))
        add_note(result, "`regularization_bias` is measured from a fixed point without "
                         "regularisation, which need not be the only one, nor one that learning "
                         "would reach.");
}

/* Then the fixed point solves the optimality equation itself. */
static bool learns_optimal_values(job *job, const problem *p, const dynamics *mean) {
    const bool *sampled = chain_sampled_pairs(job, p->chain);
    for (size_t row = 0; row < mean->choices->rows; row++)
        if (!sampled[mean->choice_pair[row]])
            return false;
    size_t available = 0;
    for (size_t pair = 0; pair < model_pairs(p->model); pair++)
        available += p->chain->visited[pair / p->model->actions] && model_available(p->model, pair);
    return p->features.tabular && p->settings.regularization.value == 0 &&
           available == p->chain->pair_count;
}

static void put_quality(job *job, const problem *p, const dynamics *mean, const double *weights,
                        value *result) {
    const double *values = action_values(job, p, weights);
    bool is_optimal = learns_optimal_values(job, p, mean);
    const double *shares =
        is_optimal ? nullptr : pair_distribution((algebra){job, DOUBLES, 0}, p->chain)->entries;
    const double *optimal = is_optimal ? values : some_fixed_weights(job, full_table(job, p));
    if (optimal) {
        put_distance(p, shares, values, optimal, put_object(result, "distance_to_optimal"));
        put_number(result, "greedy_regret", greedy_regret(p, values, optimal));
    } else {
        put_null(result, "distance_to_optimal");
        add_note(result, "The optimal values were not found; at discount 1 they need not exist.");
    }
    if (p->settings.regularization.value != 0)
        put_bias(job, p, shares, values, result);
}

/* The optimality equation leaves a constant free for each end component of the optimal actions. */
static size_t free_constants(job *job, const problem *p, const double *values) {
    const model *m = p->model;
    bool *optimal = chain_sampled_pairs(job, p->chain);
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < p->chain->pair_count; i++) {
        least = fmin(least, values[p->chain->pairs[i]]);
        most = fmax(most, values[p->chain->pairs[i]]);
    }
    double tie = TIE * (most - least + largest_magnitude(m->reward.value, m->reward.count)) +
                 ROUNDINGS * DBL_EPSILON * fabs(most);
    for (size_t state = 0; state < m->states; state++) {
        size_t best = greedy_pair(m, values, state);
        for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++)
            optimal[pair] = optimal[pair] && values[pair] >= values[best] - tie;
    }
    return keep_end_components(job, m, true, optimal);
}

const double *only_optimal_values(job *job, const problem *p) {
    const problem *table = full_table(job, p);
    bool is_average = p->has_reward_rate && p->settings.discount.value == 1;
    if (is_average && !is_weakly_communicating_table(job, table))
        return nullptr;
    const double *values = some_fixed_weights(job, table);
    return values && is_average && free_constants(job, table, values) > 1 ? nullptr : values;
}

void put_control_limit(job *job, const problem *p, const dynamics *mean, value *result) {
    const double *x = only_fixed_point(job, p, mean);
    if (!x) {
        add_note(result, "The mean dynamics converge, but their limit could not be computed %s.",
                 job_time_left(job) == 0 ? "within the time limit" : "in double precision");
        return;
    }
    double *weights = NEW(job, double, p->features.count);
    double rate = dynamics_weights(p, mean, x, weights);
    if (p->has_reward_rate)
        put_number(result, "reward_rate", rate);
    if (is_weakly_communicating_table(job, p) && free_constants(job, p, weights) > 1) {
        add_note(result, "Several separate sets of states earn the best reward rate, to within "
                         "rounding. So the optimality equation has many solutions, the start "
                         "decides among them, and there is no `fixed_point`.");
        return;
    }
    put_array(result, "fixed_point", weights, p->features.count);
    put_greedy(job, p, weights, result);
    if (!p->has_reward_rate)
        put_quality(job, p, mean, weights, result);
}

void explain_endless_policies(job *job, const problem *p, const dynamics *mean, value *result) {
    endless_policies endless = endless_policies_of(job, p);
    if (endless == NO_ENDLESS_POLICY)
        return;
    put_text(
        result, "reason",
        "At discount 1 some policy never ends the episode. Its mode neither grows nor shrinks, "
        "so the modes do not decide, and the rewards matter. %s",
        endless == ENDLESS_POLICIES_LOSE
            ? "Here every such policy loses without bound and another one ends, so the mean "
              "dynamics do converge from every start, to `fixed_point`, though no rate holds "
              "for all starts."
            : "If such a policy gains on average, the values grow without bound; if it breaks "
              "even, their limit can depend on the start.");
    put_text(result, "advice", "A discount below 1 gives a proof, and a rate of convergence.");
    if (endless == ENDLESS_POLICIES_LOSE)
        put_control_limit(job, p, mean, result);
}
