#include "experiment/solutions.h"

#include "analysis/control_result.h"
#include "analysis/limit.h"
#include "check/check.h"
#include "rules/td_error.h"
#include "simulate/weights.h"

static const double SECONDS_FOR_FIXED_POINT = 10;

const double *true_values(job *job, const problem *p) {
    const double *values = (p->rule->control ? only_optimal_values : target_values)(job, p);
    if (!values)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "the %s values were not found; without a discount they need not exist, or be "
                 "unique",
                 p->rule->control ? "optimal" : "target's");
    return values;
}

/* A table that updates every value on which it bootstraps solves the Bellman equation itself. */
static bool learns_true_values(const problem *p) {
    const model *m = p->model;
    size_t available = 0;
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        available +=
            (m->sampling.count || p->chain->visited[pair / m->actions]) && model_available(m, pair);
    if (!p->rule->control)
        return p->features.tabular && !m->sampling.count;
    return p->features.tabular && p->settings.regularization.value == 0 &&
           available == p->chain->pair_count;
}

static const double *linear_solution(job *job, const problem *p) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    bool has_many = p->has_reward_rate && p->settings.discount.value == 1 &&
                    chain_target_classes(job, p->chain, p->settings.n_step).count > 1;
    const double *x = has_many ? nullptr : linear_limit(p, mean);
    if (!x)
        job_fail(job, RLSTAB_BAD_INPUT, "the averaged update has no single fixed point");
    double *weights = NEW(job, double, p->features.count);
    dynamics_weights(p, mean, x, weights);
    return weights;
}

/* A rule with a maximum may have several, unless its mean dynamics are stable. */
static const double *control_solution(job *job, const problem *p) {
    settings s = p->settings;
    s.step_size = (schedule){};
    s.clock = GLOBAL_CLOCK;
    const value *found = quick_check(job, p->model, s, SECONDS_FOR_FIXED_POINT);
    const double *weights = rlstab_numbers(rlstab_get(found, "fixed_point"));
    if (!weights)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "the averaged update is not known to have a single fixed point");
    return weights;
}

static const double *some_solution(job *job, const problem *p) {
    if (learns_true_values(p))
        return true_values(job, p);
    return (p->rule->control ? control_solution : linear_solution)(job, p);
}

/* The direction, under `map`, in which every value rises alike. */
static const double *constant_direction(const matrix *map, feature_span span) {
    const matrix *spread =
        matrix_transpose(matrix_picker(map->algebra, span.pivots, span.rank, map->columns));
    double *direction =
        matrix_dense(matrix_multiply(map, matrix_multiply(spread, span.unit)))->entries;
    multiply_all(direction, 1 / norm_around(0, direction, map->rows), map->rows);
    return direction;
}

distance distance_to_solutions(job *job, const problem *p) {
    algebra doubles = {job, DOUBLES, 0};
    const double *solution = some_solution(job, p);
    distance d = {};
    if (p->rule->control && p->settings.regularization.value != 0) {
        d.map = matrix_identity(doubles, p->features.count);
    } else if (p->rule->is_custom) {
        d.map = orthonormal_rows(problem_dynamics(doubles, p)->basis);
    } else {
        row_list rows = sampled_rows(p);
        feature_span span = (p->has_reward_rate ? feature_span_with_unit : feature_span_of)(
            doubles, &p->features, rows.rows, rows.count);
        d.map = p->features.tabular ? matrix_transpose(span.basis) : orthonormal_rows(span.basis);
        d.free = span.unit ? constant_direction(d.map, span) : nullptr;
    }
    double *target = NEW(job, double, d.map->rows);
    matrix_apply(d.map, 1, solution, target);
    d.target = target;
    return d;
}
