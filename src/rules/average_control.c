#include "rules/average_control.h"

#include "model/end_components.h"
#include "rules/td_error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_average_control(const problem *p) {
    return p->rule->control && p->rule->reward_rate == RATE_ALWAYS;
}

/* By name, or else by index; `count` if it is neither. */
static size_t index_of(const char *word, const char *const *names, size_t count) {
    for (size_t i = 0; names && i < count; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    bool is_whole = *word && strspn(word, "0123456789") == strlen(word);
    return is_whole && strtoull(word, nullptr, 10) < count ? (size_t)strtoull(word, nullptr, 10)
                                                           : count;
}

/* A name may hold commas of its own. */
static uint32_t pair_named(job *job, const model *m, const char *text) {
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        size_t state =
            index_of(job_format(job, "%.*s", (int)(comma - text), text), m->state_names, m->states);
        size_t action = index_of(comma + 1, m->action_names, m->actions);
        if (state == m->states || action == m->actions)
            continue;
        if (!model_available(m, state * m->actions + action))
            job_fail(job, RLSTAB_BAD_INPUT,
                     "%s: --reference: action %s is not available in state %s", m->source,
                     action_label(job, m, action), state_label(job, m, state));
        return (uint32_t)(state * m->actions + action);
    }
    job_fail(
        job, RLSTAB_BAD_INPUT,
        "--reference must be mean, max or STATE,ACTION, by name or by index below %zu and %zu, "
        "not '%.60s'",
        m->states, m->actions, text);
}

static reference reference_of(job *job, const problem *p) {
    const char *text = p->settings.reference;
    const chain *c = p->chain;
    if (strcmp(text, "mean") == 0 || strcmp(text, "max") == 0)
        return (reference){c->pairs, c->pair_count, strcmp(text, "max") == 0 && c->pair_count > 1};
    return (reference){
        job_copy(job, &(uint32_t){pair_named(job, p->model, text)}, 1, sizeof(uint32_t)), 1};
}

static bool has_several_policies(job *job, const problem *p) {
    const model *m = p->model;
    const bool *follows = bootstrap_states(job, p);
    for (size_t state = 0; state < m->states; state++) {
        size_t available = 0;
        for (size_t action = 0; follows[state] && action < m->actions; action++)
            available += model_available(m, state * m->actions + action);
        if (available > 1)
            return true;
    }
    return false;
}

void fit_control(job *job, problem *p) {
    if (p->rule->parameters & OPTION_BIT(OPTION_REFERENCE))
        p->reference = reference_of(job, p);
    p->switches = p->rule->control && (!is_average_control(p) || p->reference.is_maximum ||
                                       has_several_policies(job, p));
}

bool reference_is_visited(const problem *p) {
    const reference *f = &p->reference;
    return f->count == 0 || (p->chain->visited[f->pairs[0] / p->model->actions] &&
                             model_behavior(p->model, f->pairs[0]).value > 0);
}

matrix *reference_row(algebra algebra, const problem *p) {
    const reference *f = &p->reference;
    return matrix_multiply(matrix_normalize_rows(matrix_ones(algebra, 1, f->count)),
                           feature_matrix(algebra, &p->features, f->pairs, f->count));
}

double reference_value(job *job, const problem *p, const double *weights) {
    const reference *f = &p->reference;
    const double *values = f->count ? action_values(job, p, weights) : nullptr;
    double mean = 0, largest = -INFINITY;
    for (size_t k = 0; k < f->count; k++) {
        mean += values[f->pairs[k]] / (double)f->count;
        largest = fmax(largest, values[f->pairs[k]]);
    }
    return f->is_maximum ? largest : mean;
}

bool is_weakly_communicating_table(job *job, const problem *p) {
    const model *m = p->model;
    if (!is_average_control(p) || !p->features.tabular || !reference_is_visited(p))
        return false;
    const bool *follows = bootstrap_states(job, p);
    bool *sampled = chain_sampled_pairs(job, p->chain);
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (follows[pair / m->actions] && model_available(m, pair) && !sampled[pair])
            return false;
    return keep_end_components(job, m, true, sampled) == 1;
}

bool has_equal_weights(const problem *p) {
    const model *m = p->model;
    const chain *c = p->chain;
    if (problem_has_local_weights(p) && problem_is_rational(p))
        return true;
    /* Over states, `sampling` is shared among the same number of equally likely actions. */
    size_t stride = m->samples_pairs ? 1 : m->actions;
    if (!m->sampling.count || (!m->samples_pairs && c->pair_count != c->state_count * m->actions))
        return false;
    for (size_t i = 0; i < c->pair_count; i++) {
        size_t pair = c->pairs[i];
        if (number_compare(numbers_at(&m->sampling, pair / stride),
                           numbers_at(&m->sampling, c->pairs[0] / stride)) != 0 ||
            (!m->samples_pairs &&
             number_compare(model_behavior(m, pair), model_behavior(m, pair - pair % stride)) != 0))
            return false;
    }
    return true;
}

double *action_values(job *job, const problem *p, const double *weights) {
    const model *m = p->model;
    if (p->features.tabular)
        return job_copy(job, weights, model_pairs(m), sizeof *weights);
    double *values = NEW(job, double, model_pairs(m));
    for (size_t pair = 0; pair < model_pairs(m); pair++) {
        feature_row row = feature_row_at(&p->features, pair);
        for (size_t k = 0; model_available(m, pair) && k < p->features.width; k++)
            values[pair] += row.source->value[row.index + k] * weights[row.offset + k];
    }
    return values;
}
