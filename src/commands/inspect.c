/* `inspect`: what the model's graph and features look like to a learner. */
#include "commands/command.h"
#include "model/tables.h"

typedef struct inspection {
    const chain *chain;
    value *result;
} inspection;

static void put_states_where(value *result, const char *key, const model *m, const bool *is_in,
                             const bool *is_out) {
    value *list = put_list(result, key);
    for (size_t state = 0; state < m->states; state++)
        if ((!is_in || is_in[state]) && !(is_out && is_out[state]))
            put_state(list, nullptr, m, state);
}

static void put_distribution(job *job, void *data) {
    const inspection *seen = data;
    const chain *c = seen->chain;
    const double *visited = matrix_doubles(state_distribution((algebra){job, DOUBLES, 0}, c));
    double *all = put_array(seen->result, "distribution", nullptr, c->model->states);
    for (size_t i = 0; i < c->state_count; i++)
        all[c->states[i]] = visited[i];
}

static void put_long_run(job *job, const chain *c, value *result) {
    put_classes(result, "classes", c->model, &c->closed);
    put_null(result, "period");
    put_null(result, "distribution");
    if (c->closed.count > 1) {
        add_note(result, "`start` reaches several closed classes, so there is no one sampling "
                         "distribution; `check` and `region` need a start inside one of them.");
        return;
    }
    put_number(result, "period", (double)chain_period(job, c));
    if (job_try(job, put_distribution, &(inspection){c, result}) != RLSTAB_OK) {
        job_poll(job);
        add_note(result, "There is no `distribution`: %s.", job_message(job));
    }
}

static void put_coverage(job *job, const chain *c, value *result) {
    const model *m = c->model;
    size_t available = 0;
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        available += c->visited[pair / m->actions] && model_available(m, pair);
    size_t uncovered = chain_uncovered_pair(c);
    value *coverage = put_object(result, "coverage");
    put_boolean(coverage, "target_covered", uncovered == SIZE_MAX);
    put_number(coverage, "sampled_pairs", (double)c->pair_count);
    put_number(coverage, "unsampled_pairs", (double)(available - c->pair_count));
    if (uncovered != SIZE_MAX)
        add_note(result,
                 "In state %s the target takes action %s, which the behaviour never takes, "
                 "so the target cannot be evaluated.",
                 state_label(job, m, uncovered / m->actions),
                 action_label(job, m, uncovered % m->actions));
    classes recurrent = chain_target_classes(job, c, 1);
    put_classes(result, "target_classes", m, &recurrent);
}

static void put_rank(job *job, const chain *c, bool of_pairs, value *result) {
    feature_map map = feature_map_of(c->model, of_pairs);
    feature_span span =
        feature_span_of((algebra){job, DOUBLES, 0}, &map, of_pairs ? c->pairs : c->states,
                        of_pairs ? c->pair_count : c->state_count);
    value *features = put_object(result, of_pairs ? "action_features" : "features");
    put_boolean(features, "tabular", map.tabular);
    put_number(features, "count", (double)map.count);
    put_number(features, "rank", (double)span.rank);
}

void command_inspect(job *job, const model *m, value *result) {
    const chain *c = chain_new(job, m);
    put_object(result, "parameters");
    model_describe(m, result);
    put_text(result, "summary",
             "The behaviour keeps visiting %zu of %zu states, in %zu closed class%s.",
             c->state_count, m->states, c->closed.count, c->closed.count > 1 ? "es" : "");
    put_number(result, "states", (double)m->states);
    put_number(result, "actions", (double)m->actions);
    put_number(result, "transitions", (double)m->probability.count);
    if (m->has_discount)
        put_number(result, "discount", m->discount.value);
    put_number(result, "visited", (double)c->state_count);
    put_states_where(result, "terminal", m, m->terminal, nullptr);
    put_states_where(result, "transient", m, c->reachable, c->visited);
    put_long_run(job, c, result);
    put_coverage(job, c, result);
    put_rank(job, c, false, result);
    put_rank(job, c, true, result);
}
