#include "experiment/measures.h"

#include "analysis/limit.h"
#include "experiment/solutions.h"
#include "model/tables.h"
#include "rules/td_error.h"
#include "simulate/weights.h"

static const quantity_form FORMS[QUANTITY_COUNT] = {
    [NORM] = {"norm", "norm_area", true},
    [REWARD_RATE] = {"reward_rate", "reward_rate_area"},
    [SPREAD] = {"distance_to_constants", nullptr, true, .only_in_records = true},
    [VALUE_ERROR] = {"value_error", "value_error_area", true},
    [BELLMAN_ERROR] = {"projected_bellman_error", "projected_bellman_error_area", true},
    [SOLUTION_DISTANCE] = {"solution_distance", "solution_distance_area", true},
    [EARNED_RATE] = {"earned_rate"},
};

const quantity_form *form_of(quantity q) { return &FORMS[q]; }

bool is_measured(const problem *p, quantity q) {
    const bool measured[QUANTITY_COUNT] = {
        [NORM] = true,
        [REWARD_RATE] = p->has_reward_rate,
        [SPREAD] = p->has_reward_rate && p->features.tabular,
        [VALUE_ERROR] = settings_measure(&p->settings, MEASURE_VALUE_ERROR),
        [BELLMAN_ERROR] = settings_measure(&p->settings, MEASURE_BELLMAN_ERROR),
        [SOLUTION_DISTANCE] = settings_measure(&p->settings, MEASURE_SOLUTION_DISTANCE),
        [EARNED_RATE] = settings_measure(&p->settings, MEASURE_REWARD_RATE)};
    return measured[q];
}

struct gauge {
    const problem *problem;
    const char *obstacles[QUANTITY_COUNT];
    distance to_values, to_solutions;
    td_error error;           /* in terms of all the weights */
    const double *roots;      /* of its rows' shares */
    const matrix *projection; /* nullptr if tabular */
    double mean_reward;
};

static void prepare_value_error(job *job, void *data) {
    gauge *g = data;
    g->to_values = distance_to_values(job, g->problem, true_values(job, g->problem));
}

static void prepare_solutions(job *job, void *data) {
    gauge *g = data;
    g->to_solutions = distance_to_solutions(job, g->problem);
}

static void prepare_bellman_error(job *job, void *data) {
    gauge *g = data;
    algebra doubles = {job, DOUBLES, 0};
    const problem *p = g->problem;
    const matrix *roots = root_shares(job, p);
    g->error = error_of_weights(doubles, p);
    g->error.constant = matrix_dense(g->error.constant);
    g->roots = roots->entries;
    if (p->features.tabular)
        return;
    row_list rows = sampled_rows(p);
    feature_span span = feature_span_of(doubles, &p->features, rows.rows, rows.count);
    g->projection = orthonormal_rows(
        matrix_scale_rows(roots, matrix_pick_columns(g->error.features, span.pivots, span.rank)));
}

static void prepare_mean_reward(job *job, void *data) {
    gauge *g = data;
    algebra doubles = {job, DOUBLES, 0};
    const chain *c = g->problem->chain;
    g->mean_reward = *matrix_doubles(matrix_dense(matrix_multiply(
        matrix_transpose(pair_distribution(doubles, c)), pair_transitions(doubles, c).reward)));
}

static void prepare(job *job, gauge *g, quantity q, job_body *body) {
    if (!is_measured(g->problem, q))
        return;
    if (g->problem->rule->is_custom && (q == VALUE_ERROR || q == BELLMAN_ERROR)) {
        g->obstacles[q] = "a custom rule does not say which values its weights stand for";
        return;
    }
    rlstab_status status = job_try(job, body, g);
    if (status == RLSTAB_CANCELLED || status == RLSTAB_NO_MEMORY)
        job_fail(job, status, "%s", job_message(job));
    if (status != RLSTAB_OK)
        g->obstacles[q] = job_format(job, "%s", job_message(job));
}

gauge *gauge_new(job *job, const problem *p) {
    gauge *g = NEW(job, gauge, 1);
    g->problem = p;
    if (is_measured(p, VALUE_ERROR) || is_measured(p, BELLMAN_ERROR) ||
        is_measured(p, SOLUTION_DISTANCE))
        chain_require_one_class(job, p->chain);
    prepare(job, g, VALUE_ERROR, prepare_value_error);
    prepare(job, g, BELLMAN_ERROR, prepare_bellman_error);
    prepare(job, g, SOLUTION_DISTANCE, prepare_solutions);
    if (p->settings.mean)
        prepare(job, g, EARNED_RATE, prepare_mean_reward);
    return g;
}

const char *gauge_obstacle(const gauge *g, quantity q) { return g->obstacles[q]; }

double *gauge_scratch(job *job, const gauge *g) {
    const problem *p = g->problem;
    return NEW(job, double, 3 * model_pairs(p->model) + p->features.count);
}

/* Weights that are never updated would only add a constant floor. */
static double spread_of(const problem *p, const double *weights, double *scratch) {
    row_list visited = sampled_rows(p);
    double mean = 0;
    for (size_t i = 0; i < visited.count; i++) {
        scratch[i] = weights[visited.rows[i]];
        mean += scratch[i] / (double)visited.count;
    }
    return norm_around(mean, scratch, visited.count);
}

static void add_greedy_values(const td_error *error, const double *weights, double *errors,
                              double *scratch) {
    const dynamics *mean = error->mean;
    double *values = scratch, *maxima = scratch + mean->choices->rows;
    memset(values, 0, mean->choices->rows * sizeof *values);
    matrix_apply(mean->choices, 1, weights, values);
    for (size_t g = 0; g < mean->groups; g++) {
        maxima[g] = -INFINITY;
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            maxima[g] = larger(values[row], maxima[g]);
    }
    matrix_apply(error->greedy, 1, maxima, errors);
}

/* With J, the errors are taken from their mean, which is what J estimates. */
static double bellman_error(const gauge *g, const double *weights, double *scratch) {
    size_t count = g->error.slope->rows;
    double *errors = scratch, *rest = scratch + count;
    memcpy(errors, g->error.constant->entries, count * sizeof *errors);
    matrix_apply(g->error.slope, -1, weights, errors);
    if (g->error.greedy)
        add_greedy_values(&g->error, weights, errors, rest);
    for (size_t i = 0; i < count; i++)
        errors[i] *= g->roots[i];
    remove_part_along(g->problem->has_reward_rate ? g->roots : nullptr, errors, count);
    if (!g->projection)
        return norm_around(0, errors, count);
    memset(rest, 0, g->projection->rows * sizeof *rest);
    matrix_apply(g->projection, 1, errors, rest);
    return norm_around(0, rest, g->projection->rows);
}

static double read_one(const gauge *g, quantity q, const double *weights, run_status status,
                       double *scratch) {
    const problem *p = g->problem;
    switch (q) {
    case NORM:
        return norm_around(0, weights, p->features.count);
    case REWARD_RATE:
        return status.reward_rate;
    case SPREAD:
        return spread_of(p, weights, scratch);
    case VALUE_ERROR:
        return status.overflowed ? INFINITY : distance_at(&g->to_values, weights, scratch);
    case BELLMAN_ERROR:
        return status.overflowed ? INFINITY : bellman_error(g, weights, scratch);
    case SOLUTION_DISTANCE:
        return status.overflowed ? INFINITY : distance_at(&g->to_solutions, weights, scratch);
    default:
        return p->settings.mean ? g->mean_reward : status.earned / (double)status.step;
    }
}

void gauge_read(const gauge *g, const double *weights, run_status status, double *scratch,
                double values[QUANTITY_COUNT]) {
    for (quantity q = 0; q < QUANTITY_COUNT; q++)
        values[q] = is_measured(g->problem, q) && !g->obstacles[q]
                        ? read_one(g, q, weights, status, scratch)
                        : NAN;
}
