/* Features from a CSV table: a row for each state or pair, by label or in order. */
#include "model/other_features.h"
#include "model/reading.h"

#include <stdlib.h>
#include <string.h>

typedef struct layout {
    const csv_table *table;
    const csv_row *header, *rows;
    size_t count, width;
    size_t state_column, action_column; /* or NONE */
    size_t *features, feature_count;    /* their columns */
} layout;

/* A header may number its features, as in "state,0,1", so the first cell counts too. */
static bool holds_features(const model *m, const labels *states, job *job, const csv_row *row) {
    size_t state = 0;
    column first = column_named(row->cells[0]);
    bool is_heading = (first == COLUMN_STATE || first == COLUMN_ROW_NUMBER) &&
                      !cell_is_number(row->cells[0]) &&
                      (!m->state_names || named_index(job, states, row->cells[0], &state));
    for (size_t i = 0; i < row->count && !is_heading; i++)
        if (cell_is_number(row->cells[i]))
            return true;
    return false;
}

/* Whether the first column is 0, 1, 2, ... or 1, 2, 3, ..., with each number `run` times. */
static bool counts_up(const layout *l, size_t run) {
    double start = strtod(l->rows[0].cells[0], nullptr);
    for (size_t i = 0; i < l->count; i++) {
        number found;
        size_t place = i / run;
        if (number_parse(l->rows[i].cells[0], &found) || found.value != start + (double)place)
            return false;
    }
    return start == 0 || start == 1;
}

/* A lone letter may well name a feature, so it is a label only at the place `usual`. */
static size_t label_column(const csv_row *header, column wanted, size_t usual) {
    for (size_t i = 0; i < header->count; i++)
        if (column_named(header->cells[i]) == wanted && (header->cells[i][1] || i == usual))
            return i;
    return NONE;
}

static void read_header(layout *l) {
    const csv_row *header = l->header;
    size_t first = column_named(header->cells[0]) == COLUMN_ROW_NUMBER;
    l->state_column = label_column(header, COLUMN_STATE, first);
    if (l->state_column == NONE && (first ? !counts_up(l, 1) : !cell_is_number(l->rows->cells[0])))
        l->state_column = 0;
    bool is_terse = l->state_column == first && strlen(header->cells[first]) == 1;
    l->action_column = label_column(header, COLUMN_ACTION, is_terse ? first + 1 : NONE);
    if (l->action_column != NONE && l->state_column == NONE)
        table_fail(l->table, header, "there is a column of actions, but none of states");
    for (size_t i = first; i < l->width; i++)
        if (i != l->state_column && i != l->action_column &&
            column_named(header->cells[i]) != COLUMN_REMARK)
            l->features[l->feature_count++] = i;
}

static void guess_columns(const model *m, layout *l) {
    size_t first = 0;
    while (first < 2 && !cell_is_number(l->rows->cells[first]))
        first++;
    l->state_column = first > 0 ? 0 : NONE;
    l->action_column = first > 1 ? 1 : NONE;
    if (l->width > 1 && l->count > 2 && counts_up(l, l->count == m->states ? 1 : m->actions))
        table_fail(l->table, l->rows,
                   "the first column counts the states, so it may be a label or a feature; add a "
                   "header, which calls it `state` if it is a label");
    for (size_t i = first; i < l->width; i++)
        l->features[l->feature_count++] = i;
}

static layout layout_of(const model *m, const labels *states, const csv_table *t) {
    const csv_row *row = t->rows, *end = row + t->count;
    while (row < end && !holds_features(m, states, t->job, row))
        row++;
    if (row == end)
        job_fail(t->job, RLSTAB_BAD_INPUT,
                 "%s: this is not a CSV table with a row of numbers for each state", t->source);
    bool has_header = row > t->rows && (row[-1].count > 1 || row->count == 1); /* else a title */
    const csv_row *header = has_header ? row - 1 : nullptr;
    size_t width = header ? header->count : row->count;
    layout l = {t, header, row, (size_t)(end - row), width, NONE, NONE, NEW(t->job, size_t, width)};
    if (header)
        read_header(&l);
    else
        guess_columns(m, &l);
    if (!l.feature_count)
        table_fail(t, row, "there are labels, but no features");
    return l;
}

static size_t label_at(const layout *l, const csv_row *row, size_t place, const labels *known) {
    size_t index = 0;
    const char *fault =
        place == NONE ? nullptr : named_index(l->table->job, known, cell_at(row, place), &index);
    if (fault)
        table_fail(l->table, row, fault);
    return index;
}

/* With labels, what no run acts on may be left out. */
static void require_every_row(const model *m, const csv_table *t, const bool *seen, size_t copies) {
    for (size_t i = 0; i < m->states * copies; i++)
        if (!seen[i] && !m->terminal[i / copies] && (copies == 1 || model_available(m, i)))
            job_fail(t->job, RLSTAB_BAD_INPUT, "%s: there is no row for state %s%s%s", t->source,
                     state_label(t->job, m, i / copies), copies > 1 ? ", action " : "",
                     copies > 1 ? action_label(t->job, m, i % copies) : "");
}

/* The rows that each state has. */
static size_t copies_of(const model *m, const layout *l) {
    const csv_table *t = l->table;
    if (l->state_column != NONE)
        return l->action_column == NONE ? 1 : m->actions;
    if (l->count != m->states && l->count != model_pairs(m))
        job_fail(t->job, RLSTAB_BAD_INPUT,
                 "%s: there are %zu rows of numbers from line %u on, but the model has %zu states "
                 "and %zu pairs of state and action",
                 t->source, l->count, l->rows->line, m->states, model_pairs(m));
    return l->count / m->states;
}

feature_set features_from_table(const model *m, const csv_table *t) {
    job *job = t->job;
    labels states = labels_of(job, "state", m->state_names, m->states);
    labels actions = labels_of(job, "action", m->action_names, m->actions);
    layout l = layout_of(m, &states, t);
    size_t copies = copies_of(m, &l), width = l.feature_count;
    if (m->states * copies * width > MOST_FEATURE_ENTRIES)
        job_fail(job, RLSTAB_TOO_LARGE, "%s: past the limit of %d entries in all", t->source,
                 MOST_FEATURE_ENTRIES);
    feature_set set = {numbers_new(job, m->states * copies * width), width, copies > 1, t->source};
    bool *seen = NEW(job, bool, m->states *copies);
    for (const csv_row *row = l.rows; row < l.rows + l.count; row++) {
        table_require_width(t, row, l.width);
        size_t index = l.state_column == NONE
                           ? (size_t)(row - l.rows)
                           : label_at(&l, row, l.state_column, &states) * copies +
                                 label_at(&l, row, l.action_column, &actions);
        if (seen[index])
            table_fail(t, row,
                       copies > 1 ? "this state and action have a row already"
                                  : "this state has a row already; a table of pairs has the "
                                    "headings `state` and `action`");
        seen[index] = true;
        for (size_t j = 0; j < width; j++)
            numbers_set(job, &set.entries, index * width + j,
                        table_number(t, row, l.features[j], "feature"));
    }
    require_every_row(m, t, seen, copies);
    return set;
}
