/* From a model back to a document. */
#include "model/reading.h"

static void put_labels(value *document, model_key key, const char **names, size_t count) {
    if (!names) {
        put_number(document, MODEL_KEYS[key], (double)count);
        return;
    }
    value *list = put_list(document, MODEL_KEYS[key]);
    for (size_t i = 0; i < count; i++)
        put_text(list, nullptr, "%s", names[i]);
}

static void put_entries(value *document, model_key key, const numbers *entries, size_t rank,
                        size_t first, size_t second) {
    if (entries->count && first && second)
        put_tensor(
            document, MODEL_KEYS[key],
            &(tensor){rank, {first, second, entries->count / first / second}, *entries, true});
}

static void put_policy(value *document, model_key key, const model *m, const policy *p) {
    put_entries(document, key, &p->weights, p->per_state ? 2 : 1,
                p->per_state ? m->states : m->actions, m->actions);
}

static void put_transitions(value *document, const model *m) {
    value *rows = put_list(document, MODEL_KEYS[KEY_TRANSITIONS]);
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++) {
            value *row = put_list(rows, nullptr);
            put_state(row, nullptr, m, pair / m->actions);
            put_action(row, nullptr, m, pair % m->actions);
            put_state(row, nullptr, m, m->next[k]);
            put_exact(row, nullptr, numbers_at(&m->probability, k));
            if (model_reward(m, k) != 0 || model_done(m, k))
                put_exact(row, nullptr,
                          m->reward.count ? numbers_at(&m->reward, k) : (number){0, nullptr});
            if (model_done(m, k))
                put_boolean(row, nullptr, true);
        }
}

void model_to_document(const model *m, value *document) {
    put_labels(document, KEY_STATES, m->state_names, m->states);
    put_labels(document, KEY_ACTIONS, m->action_names, m->actions);
    if (m->has_discount)
        put_exact(document, MODEL_KEYS[KEY_DISCOUNT], m->discount);
    put_policy(document, KEY_BEHAVIOR, m, &m->behavior);
    put_policy(document, KEY_TARGET, m, &m->target);
    value *terminal = put_list(document, MODEL_KEYS[KEY_TERMINAL]);
    for (size_t state = 0; state < m->states; state++)
        if (m->terminal[state])
            put_state(terminal, nullptr, m, state);
    put_entries(document, KEY_START, &m->start, 1, m->states, 1);
    put_entries(document, KEY_SAMPLING, &m->sampling, m->samples_pairs ? 2 : 1, m->states,
                m->actions);
    put_entries(document, KEY_FEATURES, &m->features, 2, m->states, m->feature_count);
    put_entries(document, KEY_ACTION_FEATURES, &m->action_features, 3, m->states, m->actions);
    put_entries(document, KEY_WEIGHTS, &m->weights, 1, m->weights.count, 1);
    put_transitions(document, m);
    size_t outcomes = m->probability.count, size = m->update.size;
    put_entries(document, KEY_UPDATE_A, &m->update.a[FIXED_PART], 3, outcomes, size);
    put_entries(document, KEY_UPDATE_B, &m->update.b[FIXED_PART], 2, outcomes, size);
    put_entries(document, KEY_UPDATE_A_ETA, &m->update.a[ETA_PART], 3, outcomes, size);
    put_entries(document, KEY_UPDATE_B_ETA, &m->update.b[ETA_PART], 2, outcomes, size);
}

void put_ratios(job *job, value *list, const model *m) {
    fmpq *ratios = new_fmpq(job, m->actions);
    for (size_t pair = 0; pair < model_pairs(m); pair++) {
        size_t state = pair / m->actions, action = pair % m->actions;
        bool acts = false;
        for (size_t other = 0; !action && other < m->actions; other++) {
            acts |= model_behavior(m, pair + other).value > 0;
            fmpq_zero(ratios + other);
        }
        if (acts)
            importance_ratios(m, state, ratios);
        for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++)
            put_exact(list, nullptr, number_from_rational(job, ratios + action));
    }
}

void model_describe(const model *m, value *result) {
    put_list(result, "notes");
    for (size_t i = 0; i < m->note_count; i++)
        add_note(result, "%s", m->notes[i]);
}
