/* From a document to a model: the keys, and those of them that are plain data. */
#include "base/words.h"
#include "model/features.h"
#include "model/reading.h"

#include <string.h>

const char *const MODEL_KEYS[KEY_COUNT] = {
    "states",   "actions",    "transitions",     "discount",
    "behavior", "target",     "terminal",        "start",
    "sampling", "features",   "action_features", "weights",
    "P",        "P_by_state", "P_by_action",     "R",
    "update_A", "update_b",   "update_A_eta",    "update_b_eta"};

void note_adjustment(reading *r, const char *sentence) {
    model *m = r->model;
    m->notes = job_resize(r->job, m->notes, m->note_count + 1, sizeof *m->notes);
    m->notes[m->note_count++] = sentence;
}

static void sort_keys(reading *r, const value *document) {
    place top = {r->job, r->model->source, nullptr};
    if (rlstab_kind_of(document) != RLSTAB_OBJECT)
        place_fail(top, document, "a model is an object with `states` and `transitions`, not %s",
                   describe_value(r->job, document));
    for (size_t i = 0; i < rlstab_count(document); i++) {
        const value *member = rlstab_item(document, i);
        const char *name = rlstab_key(member);
        int key = word_index(name, MODEL_KEYS, KEY_COUNT);
        if (key < 0)
            place_fail(top, member, "unknown key \"%.60s\"; the nearest known one is \"%s\"", name,
                       nearest_word(name, MODEL_KEYS, KEY_COUNT));
        if (r->given[key])
            place_fail(top, member, "the key \"%s\" is given twice", MODEL_KEYS[key]);
        r->given[key] = rlstab_kind_of(member) == RLSTAB_NULL ? nullptr : member;
    }
}

static void read_sizes(reading *r) {
    model *m = r->model;
    place top = {r->job, m->source, nullptr};
    r->dense = read_dense_tables(r);
    if (!r->dense && !(r->given[KEY_STATES] && r->given[KEY_TRANSITIONS]))
        place_fail(top, nullptr, "the key \"%s\" is missing",
                   r->given[KEY_STATES] ? "transitions" : "states");
    r->states = read_labels(r, KEY_STATES, "state", m->states);
    r->actions = read_labels(r, KEY_ACTIONS, "action", m->actions);
    m->states = r->states.count;
    m->actions = r->actions.count;
    m->state_names = r->states.names;
    m->action_names = r->actions.names;
    if (m->states > MOST_STATES || model_pairs(m) > MOST_PAIRS)
        place_too_large(top, r->given[KEY_ACTIONS],
                        "%zu states with %zu actions are past the limit of %d states and %d pairs",
                        m->states, m->actions, MOST_STATES, MOST_PAIRS);
}

static void read_discount(reading *r) {
    model *m = r->model;
    m->has_discount = r->given[KEY_DISCOUNT];
    if (!m->has_discount)
        return;
    number given = read_number(place_of(r, KEY_DISCOUNT), r->given[KEY_DISCOUNT]);
    if (given.value < 0 || number_compare(given, (number){1, nullptr}) > 0)
        place_fail(place_of(r, KEY_DISCOUNT), r->given[KEY_DISCOUNT], "%s is outside [0, 1]",
                   number_text(r->job, given));
    m->discount =
        (number){given.value, given.text ? job_format(r->job, "%s", given.text) : nullptr};
}

static size_t read_features(reading *r, model_key key, size_t rank, numbers *features) {
    const model *m = r->model;
    if (!r->given[key])
        return 0;
    tensor t = read_tensor(place_of(r, key), r->given[key]);
    if (!tensor_has_shape(&t, rank, m->states, rank == 3 ? m->actions : t.shape[1]) ||
        !t.entries.count)
        place_fail(place_of(r, key), r->given[key],
                   "the shape must be %zu states x %sone or more features, not %s", m->states,
                   rank == 3 ? job_format(r->job, "%zu actions x ", m->actions) : "",
                   describe_shape(r->job, &t));
    *features = tensor_keep(r->job, &t);
    return t.shape[rank - 1];
}

static void read_weights(reading *r) {
    model *m = r->model;
    if (!r->given[KEY_WEIGHTS])
        return;
    tensor t = read_tensor(place_of(r, KEY_WEIGHTS), r->given[KEY_WEIGHTS]);
    size_t for_states = feature_map_of(m, false).count;
    size_t for_pairs = feature_map_of(m, true).count;
    bool is_table =
        feature_map_of(m, true).tabular && tensor_has_shape(&t, 2, m->states, m->actions);
    if (!tensor_has_shape(&t, 1, for_states, 0) && !tensor_has_shape(&t, 1, for_pairs, 0) &&
        !is_table && !(m->update.size && t.rank == 1))
        place_fail(place_of(r, KEY_WEIGHTS), r->given[KEY_WEIGHTS],
                   "found %s, but state values take a list of %zu and action values one of %zu",
                   describe_shape(r->job, &t), for_states, for_pairs);
    m->weights = tensor_keep(r->job, &t);
}

model *model_from_document(job *job, const value *document, const char *source) {
    model *m = NEW(job, model, 1);
    m->source = job_format(job, "%s", source);
    reading r = {.job = job, .model = m};
    sort_keys(&r, document);
    read_sizes(&r);
    read_discount(&r);
    read_terminal_states(&r);
    read_outcomes(&r);
    close_episodes(&r);
    read_distributions(&r);
    m->feature_count = read_features(&r, KEY_FEATURES, 2, &m->features);
    m->action_feature_count = read_features(&r, KEY_ACTION_FEATURES, 3, &m->action_features);
    read_own_update(&r);
    read_weights(&r);
    return m;
}
