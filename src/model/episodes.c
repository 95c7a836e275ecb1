/* Terminal states: those that the model lists, and those that its table implies. */
#include "model/reading.h"

void read_terminal_states(reading *r) {
    model *m = r->model;
    m->terminal = NEW(r->job, bool, m->states);
    const value *given = r->given[KEY_TERMINAL];
    place where = place_of(r, KEY_TERMINAL);
    bool is_list = rlstab_kind_of(given) == RLSTAB_LIST || value_array(given);
    bool is_mask = rlstab_kind_of(rlstab_item(given, 0)) == RLSTAB_BOOLEAN;
    if (given && (!is_list || (is_mask && rlstab_count(given) != m->states)))
        place_fail(where, given, "give a list of states, or true or false for each; found %s",
                   describe_value(r->job, given));
    if (value_array(given) && value_array(given)->rank > 1)
        place_fail(where, given, "give a list of states, or true or false for each, not a table");
    for (size_t i = 0; i < rlstab_count(given); i++) {
        const value *item = rlstab_item(given, i);
        size_t state = i;
        const char *fault = nullptr;
        if (is_mask)
            fault = rlstab_kind_of(item) == RLSTAB_BOOLEAN ? nullptr
                                                           : "mixes states with true or false";
        else
            fault = item ? label_index(r->job, &r->states, item, &state)
                         : checked_index(r->job, &r->states, rlstab_numbers(given)[i], &state);
        /* A mask of zeros and ones would otherwise pass for the states 0 and 1. */
        if (!fault && m->terminal[state] && rlstab_count(given) == m->states)
            fault = "a state is listed twice; write a mask with true and false";
        if (fault)
            place_fail(where, item, "%s", fault);
        m->terminal[state] = !is_mask || rlstab_boolean(item);
    }
}

static bool has_no_action(const model *m, size_t state) {
    return m->first[state * m->actions] == m->first[(state + 1) * m->actions];
}

static bool absorbs_for_nothing(const model *m, size_t state) {
    for (size_t k = m->first[state * m->actions]; k < m->first[(state + 1) * m->actions]; k++)
        if (m->next[k] != state || model_reward(m, k) != 0)
            return false;
    return true;
}

static void infer_terminal_states(reading *r) {
    model *m = r->model;
    bool has_other_state = false;
    for (size_t state = 0; state < m->states && !has_other_state; state++)
        has_other_state = !absorbs_for_nothing(m, state);
    bool infers = has_other_state && !r->given[KEY_TERMINAL] && !r->given[KEY_SAMPLING];
    uint32_t *found = NEW(r->job, uint32_t, m->states);
    size_t count = 0;
    for (uint32_t state = 0; state < m->states; state++)
        if (!m->terminal[state] &&
            (infers ? absorbs_for_nothing(m, state) : has_no_action(m, state))) {
            m->terminal[state] = true;
            found[count++] = state;
        }
    if (count)
        note_adjustment(r, job_format(r->job,
                                      "Treated as terminal, since no action leaves or pays there: "
                                      "state%s %s.",
                                      count > 1 ? "s" : "", states_label(r->job, m, found, count)));
    job_free(r->job, found);
}

static void move_number(numbers *list, size_t to, size_t from) {
    if (list->count)
        list->value[to] = list->value[from];
    if (list->text)
        list->text[to] = list->text[from];
}

/* Drops the terminal states' own outcomes, and ends the episode on the way into them. */
static void rewrite_outcomes(reading *r) {
    model *m = r->model;
    if (!m->done)
        m->done = NEW(r->job, bool, m->probability.count);
    uint32_t kept = 0;
    for (size_t pair = 0, k = 0; pair < model_pairs(m); pair++) {
        for (; k < m->first[pair + 1]; k++) {
            if (m->terminal[pair / m->actions])
                continue;
            m->done[kept] = m->done[k] || m->terminal[m->next[k]];
            m->next[kept] = m->next[k];
            if (r->row_of_outcome)
                r->row_of_outcome[kept] = r->row_of_outcome[k];
            move_number(&m->probability, kept, k);
            move_number(&m->reward, kept++, k);
        }
        m->first[pair + 1] = kept;
    }
    m->probability.count = kept;
    m->reward.count = m->reward.count ? kept : 0;
}

void close_episodes(reading *r) {
    const model *m = r->model;
    infer_terminal_states(r);
    size_t terminal_count = 0;
    for (size_t state = 0; state < m->states; state++)
        terminal_count += m->terminal[state];
    if (terminal_count == m->states)
        place_fail((place){r->job, m->source, nullptr}, r->given[KEY_TRANSITIONS],
                   "there are no transitions from a state that is not terminal");
    if (terminal_count)
        rewrite_outcomes(r);
}
