/* The table of outcomes, from rows or from dense arrays: one pass counts, and another stores. */
#include "model/reading.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct outcome {
    size_t row, state, action, next;
    number probability, reward;
    bool done;
} outcome;

typedef struct table {
    reading *reading;
    bool stores;
    bool *listed; /* for each pair: it has a row, if only one of probability zero */
    size_t count;
    bool has_reward;
} table;

static inline void add_outcome(table *t, const outcome *o) {
    model *m = t->reading->model;
    size_t pair = o->state * m->actions + o->action;
    if (m->terminal[o->state])
        return;
    t->listed[pair] = true;
    if (o->probability.value == 0)
        return;
    if (!t->stores) {
        m->first[pair + 2]++;
        t->count++;
        t->has_reward |= o->reward.value != 0;
        return;
    }
    size_t k = m->first[pair + 1]++;
    m->next[k] = (uint32_t)o->next;
    if (t->reading->row_of_outcome)
        t->reading->row_of_outcome[k] = (uint32_t)o->row;
    numbers_set(t->reading->job, &m->probability, k, o->probability);
    if (t->has_reward)
        numbers_set(t->reading->job, &m->reward, k, o->reward);
    if (o->done && !m->done)
        m->done = NEW(t->reading->job, bool, t->count);
    if (o->done)
        m->done[k] = true;
}

static const char *read_done(job *job, const value *item, bool *done) {
    const char *text = rlstab_text(item) ? rlstab_text(item) : "";
    *done = rlstab_boolean(item) || rlstab_number(item) == 1 || !strcasecmp(text, "true");
    if (*done || !item || rlstab_kind_of(item) == RLSTAB_BOOLEAN || rlstab_number(item) == 0 ||
        !strcasecmp(text, "false"))
        return nullptr;
    return job_format(job, "done must be true or false, not %s", describe_value(job, item));
}

static const char ROW_FORM[] =
    "a row is [state, action, next, probability, reward, done], and only "
    "the last two may be left out";

/* Each gives nullptr, or what is wrong with the row. */
static const char *outcome_of_list(reading *r, const value *row, outcome *o) {
    job *job = r->job;
    if (rlstab_kind_of(row) != RLSTAB_LIST || rlstab_count(row) < 4 || rlstab_count(row) > 6)
        return job_format(job, "found %s, but %s", describe_value(job, row), ROW_FORM);
    const char *fault = label_index(job, &r->states, rlstab_item(row, 0), &o->state);
    fault = fault ? fault : label_index(job, &r->actions, rlstab_item(row, 1), &o->action);
    fault = fault ? fault : label_index(job, &r->states, rlstab_item(row, 2), &o->next);
    fault = fault ? fault : number_of_value(job, rlstab_item(row, 3), &o->probability);
    if (!fault && rlstab_count(row) > 4)
        fault = number_of_value(job, rlstab_item(row, 4), &o->reward);
    return fault ? fault : read_done(job, rlstab_item(row, 5), &o->done);
}

static const char *outcome_of_doubles(reading *r, const double *row, size_t width, outcome *o) {
    o->probability.value = row[3];
    o->reward.value = width > 4 ? row[4] : 0;
    o->done = width > 5 && row[5] != 0;
    if (o->done && row[5] != 1)
        return "done must be 0 or 1";
    const char *fault = checked_index(r->job, &r->states, row[0], &o->state);
    fault = fault ? fault : checked_index(r->job, &r->actions, row[1], &o->action);
    return fault ? fault : checked_index(r->job, &r->states, row[2], &o->next);
}

static void add_rows(table *t) {
    reading *r = t->reading;
    const value *rows = r->given[KEY_TRANSITIONS];
    place where = place_of(r, KEY_TRANSITIONS);
    tensor array = value_array(rows) ? read_tensor(where, rows) : (tensor){};
    size_t width = array.shape[1];
    if (rlstab_kind_of(rows) != RLSTAB_LIST && (array.rank != 2 || width < 4 || width > 6))
        place_fail(where, rows, "found %s in place of a list of rows; %s",
                   array.rank ? describe_shape(r->job, &array) : describe_value(r->job, rows),
                   ROW_FORM);
    for (size_t i = 0, count = array.rank ? array.shape[0] : rlstab_count(rows); i < count; i++) {
        const value *row = rlstab_item(rows, i);
        if (rlstab_kind_of(row) == RLSTAB_LIST && !rlstab_count(row))
            continue;
        outcome o = {.row = i};
        const char *fault = !array.rank
                                ? outcome_of_list(r, row, &o)
                                : outcome_of_doubles(r, array.entries.value + i * width, width, &o);
        if (!fault && o.probability.value < 0)
            fault = job_format(r->job, "the probability %.15g is negative", o.probability.value);
        if (fault) {
            where.key = job_format(r->job, "transitions[%zu]", i);
            place_fail(where, row, "%s", fault);
        }
        add_outcome(t, &o);
    }
}

/* The entries of one pair in a dense table, by next state. */
typedef struct dense_row {
    const numbers *table;
    size_t first, stride; /* 1, or 0 for one entry that serves them all */
} dense_row;

static dense_row row_of(const tensor *t, const size_t stride[3], size_t state, size_t action) {
    return (dense_row){&t->entries, state * stride[0] + action * stride[1], stride[2]};
}

/* Stores the entries of `row` at the outcomes `from` to `to` - 1, whose next states are set. */
static void gather(const reading *r, dense_row row, numbers *list, size_t from, size_t to) {
    const uint32_t *next = r->model->next;
    const double *given = row.table->value + row.first;
    if (row.stride && to - from == r->model->states)
        memcpy(list->value + from, given, (to - from) * sizeof *given);
    else if (row.stride)
        for (size_t k = from; k < to; k++)
            list->value[k] = given[next[k]];
    else
        for (size_t k = from; k < to; k++)
            list->value[k] = *given;
    for (size_t k = from; k < to && row.table->text; k++)
        numbers_set(r->job, list, k, numbers_at(row.table, row.first + next[k] * row.stride));
}

/* As add_outcome for each entry that is not zero, in loops that suit millions of them. */
static void add_dense_pair(table *t, size_t state, size_t action) {
    const dense_tables *dense = t->reading->dense;
    model *m = t->reading->model;
    size_t pair = state * m->actions + action, count = 0;
    dense_row probability = row_of(&dense->probability, dense->probability_stride, state, action);
    dense_row reward = row_of(&dense->reward, dense->reward_stride, state, action);
    const double *p = probability.table->value + probability.first;
    if (!t->stores) {
        for (size_t next = 0; next < m->states; next++)
            count += p[next] != 0;
        for (size_t next = 0; next < m->states && dense->reward.rank && !t->has_reward; next++)
            t->has_reward =
                p[next] != 0 && reward.table->value[reward.first + next * reward.stride] != 0;
        t->listed[pair] = count > 0;
        t->count += count;
        m->first[pair + 2] = (uint32_t)count;
        return;
    }
    size_t from = m->first[pair + 1], to = m->first[pair + 2];
    if (to - from == m->states)
        for (size_t next = 0; next < to - from; next++)
            m->next[from + next] = (uint32_t)next;
    else
        for (size_t next = 0, k = from; k < to; next++) {
            m->next[k] = (uint32_t)next;
            k += p[next] != 0;
        }
    m->first[pair + 1] = (uint32_t)to;
    gather(t->reading, probability, &m->probability, from, to);
    if (t->has_reward)
        gather(t->reading, reward, &m->reward, from, to);
}

static void add_dense(table *t) {
    const model *m = t->reading->model;
    for (size_t state = 0; state < m->states; state++)
        for (size_t action = 0; action < m->actions && !m->terminal[state]; action++)
            add_dense_pair(t, state, action);
}

void read_outcomes(reading *r) {
    model *m = r->model;
    size_t pairs = model_pairs(m);
    model_key key = r->dense ? r->dense->key : KEY_TRANSITIONS;
    void (*add_all)(table *) = r->dense ? add_dense : add_rows;
    table t = {.reading = r, .listed = NEW(r->job, bool, pairs)};
    m->first = NEW(r->job, uint32_t, pairs + 2);
    add_all(&t);
    if (t.count > MOST_OUTCOMES)
        place_too_large(place_of(r, key), nullptr, "%zu transitions are past the limit of %d",
                        t.count, MOST_OUTCOMES);
    for (size_t pair = 0; pair < pairs; pair++)
        m->first[pair + 2] += m->first[pair + 1];
    m->next = NEW(r->job, uint32_t, t.count);
    m->probability = numbers_new(r->job, t.count);
    m->reward = numbers_new(r->job, t.has_reward ? t.count : 0);
    r->row_of_outcome = r->given[KEY_UPDATE_A] ? NEW(r->job, uint32_t, t.count) : nullptr;
    t.stores = true;
    add_all(&t);
    for (size_t pair = 0; pair < pairs; pair++)
        if (t.listed[pair])
            check_distribution(r, key, pair / m->actions, pair % m->actions, &m->probability,
                               m->first[pair], m->first[pair + 1] - m->first[pair]);
    job_free(r->job, t.listed);
}
