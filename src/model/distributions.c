/* The policies, `start` and `sampling`: reading them, and their defaults. */
#include "base/exact.h"
#include "model/reading.h"

#include <math.h>

static const double ROUNDING_ALLOWED = 1.000001e-6; /* 1e-6, with room for the sum's own rounding */
enum { LONGEST_SUM_BITS = 20000 };

/* Only a note depends on this, so a sum too long to be worth finishing counts as 1. */
static bool sums_exactly_to_one(const numbers *entries, size_t from, size_t count) {
    if (count == 1 && !numbers_at(entries, from).text)
        return entries->value[from] == 1;
    fmpq_t sum;
    fmpq_t term;
    fmpq_init(sum);
    fmpq_init(term);
    size_t k = from;
    for (; k < from + count && fmpz_bits(fmpq_denref(sum)) < LONGEST_SUM_BITS; k++) {
        rational_from_number(term, numbers_at(entries, k));
        fmpq_add(sum, sum, term);
    }
    bool is_one = k < from + count || fmpq_is_one(sum);
    fmpq_clear(sum);
    fmpq_clear(term);
    return is_one;
}

static const char *owner_label(const reading *r, size_t state, size_t action) {
    if (state == NONE)
        return "";
    const char *of_action =
        action == NONE ? ""
                       : job_format(r->job, ", action %s", action_label(r->job, r->model, action));
    return job_format(r->job, " of state %s%s", state_label(r->job, r->model, state), of_action);
}

void check_distribution(reading *r, model_key key, size_t state, size_t action,
                        const numbers *entries, size_t from, size_t count) {
    const value *row =
        action == NONE && state != NONE ? rlstab_item(r->given[key], state) : nullptr;
    const value *at = state == NONE ? r->given[key] : row;
    double sum = 0;
    for (size_t k = from; k < from + count; k++) {
        if (entries->value[k] < 0)
            place_fail(place_of(r, key), at, "the probability %.15g%s is negative",
                       entries->value[k], owner_label(r, state, action));
        sum += entries->value[k];
    }
    if (!(fabs(sum - 1) <= ROUNDING_ALLOWED))
        place_fail(place_of(r, key), at, "the probabilities%s sum to %.10g, not 1",
                   owner_label(r, state, action), sum);
    if (!r->rounding_noted && !sums_exactly_to_one(entries, from, count)) {
        r->rounding_noted = true;
        note_adjustment(r, job_format(r->job,
                                      "Distributions that miss 1 by rounding were divided by their "
                                      "exact sums; the first is `%s`%s.",
                                      MODEL_KEYS[key], owner_label(r, state, action)));
    }
}

static number weight_under(const model *m, const policy *p, size_t pair) {
    if (!model_available(m, pair))
        return (number){0, nullptr};
    if (!p->weights.count)
        return (number){1, nullptr};
    return numbers_at(&p->weights, p->per_state ? pair : pair % m->actions);
}

number model_behavior(const model *m, size_t pair) {
    return m->samples_pairs ? numbers_at(&m->sampling, pair) : weight_under(m, &m->behavior, pair);
}

number model_target(const model *m, size_t pair) {
    if (m->target.weights.count)
        return weight_under(m, &m->target, pair);
    return m->behavior.weights.count ? weight_under(m, &m->behavior, pair)
                                     : model_behavior(m, pair);
}

bool importance_ratios(const model *m, size_t state, fmpq *ratios) {
    fmpq *weight = _fmpq_vec_init(3);
    fmpq *behavior_sum = weight + 1, *target_sum = weight + 2;
    bool covers = true;
    for (size_t action = 0, pair = state * m->actions; action < m->actions; action++, pair++) {
        rational_from_number(ratios + action, model_target(m, pair));
        rational_from_number(weight, model_behavior(m, pair));
        fmpq_add(target_sum, target_sum, ratios + action);
        fmpq_add(behavior_sum, behavior_sum, weight);
        covers &= !fmpq_is_zero(weight) || fmpq_is_zero(ratios + action);
        if (!fmpq_is_zero(weight))
            fmpq_inv(weight, weight);
        fmpq_mul(ratios + action, ratios + action, weight);
    }
    fmpq_div(weight, behavior_sum, target_sum);
    for (size_t action = 0; action < m->actions; action++)
        fmpq_mul(ratios + action, ratios + action, weight);
    _fmpq_vec_clear(weight, 3);
    return covers;
}

number model_start(const model *m, size_t state) {
    if (m->terminal[state] || !m->start.count)
        return (number){!m->terminal[state], nullptr};
    return numbers_at(&m->start, state);
}

static void require_available(reading *r, model_key key, const numbers *weights, size_t state) {
    const model *m = r->model;
    for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++)
        if (weights->value[pair] > 0 && !model_available(m, pair))
            place_fail(place_of(r, key), rlstab_item(r->given[key], state),
                       "state %s takes action %s, which has no transitions there",
                       state_label(r->job, m, state), action_label(r->job, m, pair % m->actions));
}

static policy read_policy(reading *r, model_key key) {
    const model *m = r->model;
    if (!r->given[key])
        return (policy){};
    tensor t = read_tensor(place_of(r, key), r->given[key]);
    policy found = {tensor_keep(r->job, &t), tensor_has_shape(&t, 2, m->states, m->actions)};
    if (!found.per_state && !tensor_has_shape(&t, 1, m->actions, 0))
        place_fail(place_of(r, key), r->given[key],
                   "give a list of %zu (actions) or %zu x %zu (states x actions), not %s",
                   m->actions, m->states, m->actions, describe_shape(r->job, &t));
    if (!found.per_state)
        check_distribution(r, key, NONE, NONE, &found.weights, 0, m->actions);
    for (size_t state = 0; state < m->states; state++) {
        if (m->terminal[state])
            continue;
        if (found.per_state) {
            check_distribution(r, key, state, NONE, &found.weights, state * m->actions, m->actions);
            require_available(r, key, &found.weights, state);
        }
        bool acts = false;
        for (size_t action = 0; action < m->actions && !acts; action++)
            acts = weight_under(m, &found, state * m->actions + action).value > 0;
        if (!acts)
            place_fail(place_of(r, key), r->given[key],
                       "none of its actions is available in state %s; give a row for each state",
                       state_label(r->job, m, state));
    }
    return found;
}

static void read_start(reading *r) {
    model *m = r->model;
    place where = place_of(r, KEY_START);
    tensor t = read_tensor(where, r->given[KEY_START]);
    if (!tensor_has_shape(&t, 1, m->states, 0))
        place_fail(where, r->given[KEY_START],
                   "give a probability for each of the %zu states, not %s", m->states,
                   describe_shape(r->job, &t));
    m->start = tensor_keep(r->job, &t);
    check_distribution(r, KEY_START, NONE, NONE, &m->start, 0, m->states);
    bool starts_in[2] = {false, false}; /* by whether the state is terminal */
    for (size_t state = 0; state < m->states; state++)
        starts_in[m->terminal[state]] |= m->start.value[state] > 0;
    if (!starts_in[false])
        place_fail(where, r->given[KEY_START],
                   "every start state is terminal; with \"terminal\": [] an absorbing one is not");
    if (starts_in[true])
        note_adjustment(r, "`start` was restricted to the states that are not terminal.");
}

static void read_sampling(reading *r) {
    model *m = r->model;
    place where = place_of(r, KEY_SAMPLING);
    tensor t = read_tensor(where, r->given[KEY_SAMPLING]);
    m->samples_pairs = tensor_has_shape(&t, 2, m->states, m->actions);
    if (!m->samples_pairs && !tensor_has_shape(&t, 1, m->states, 0))
        place_fail(where, r->given[KEY_SAMPLING],
                   "give a list of %zu (states) or %zu x %zu (states x actions), not %s", m->states,
                   m->states, m->actions, describe_shape(r->job, &t));
    m->sampling = tensor_keep(r->job, &t);
    check_distribution(r, KEY_SAMPLING, NONE, NONE, &m->sampling, 0, m->sampling.count);
    for (size_t k = 0; k < m->sampling.count; k++) {
        size_t state = m->samples_pairs ? k / m->actions : k;
        if (m->sampling.value[k] > 0 && m->terminal[state])
            place_fail(where, r->given[KEY_SAMPLING],
                       "state %s is sampled, but it is terminal or has no transitions",
                       state_label(r->job, m, state));
    }
    for (size_t state = 0; state < m->states && m->samples_pairs; state++)
        require_available(r, KEY_SAMPLING, &m->sampling, state);
    if (m->samples_pairs && r->given[KEY_BEHAVIOR])
        note_adjustment(
            r, "`sampling` chooses the actions, so `behavior` is only the default target.");
}

void read_distributions(reading *r) {
    r->model->behavior = read_policy(r, KEY_BEHAVIOR);
    r->model->target = read_policy(r, KEY_TARGET);
    if (r->given[KEY_START])
        read_start(r);
    if (r->given[KEY_SAMPLING])
        read_sampling(r);
}
