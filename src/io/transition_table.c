#include "io/transition_table.h"

#include "base/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ABSENT SIZE_MAX
#define COLUMNS (COLUMN_DONE + 1)
static const char *const HEADINGS[COLUMNS] = {"state",       "action", "next",
                                              "probability", "reward", "done"};

typedef struct layout {
    const csv_table *table;
    size_t place[COLUMNS], width;
    csv_row *rows; /* those with transitions */
    size_t count;
} layout;

static bool is_header(const csv_row *row) {
    size_t known = 0, filled = 0;
    for (size_t i = 0; i < row->count; i++) {
        if (cell_is_number(row->cells[i]))
            return false;
        known += column_named(row->cells[i]) <= COLUMN_DONE;
        filled += *row->cells[i] != '\0';
    }
    return known >= 3 || (known && filled >= 4);
}

static bool may_be_transition(const csv_row *row) {
    return cell_is_number(cell_at(row, COLUMN_PROBABILITY));
}

static void read_header(layout *l, const csv_row *header) {
    const csv_table *t = l->table;
    l->width = header->count;
    for (column c = 0; c < COLUMNS; c++)
        l->place[c] = ABSENT;
    for (size_t i = 0; i < header->count; i++) {
        const char *heading = header->cells[i];
        column c = column_named(heading);
        if (c == COLUMN_UNKNOWN)
            table_fail(t, header,
                       job_format(t->job, "unknown column \"%.60s\"; a column is %s", heading,
                                  join_words(t->job, HEADINGS, COLUMNS)));
        if (c <= COLUMN_DONE && l->place[c] != ABSENT)
            table_fail(t, header,
                       job_format(t->job, "\"%.60s\" and \"%.60s\" both name the column %s",
                                  header->cells[l->place[c]], heading, HEADINGS[c]));
        if (c <= COLUMN_DONE)
            l->place[c] = i;
    }
    for (column c = 0; c <= COLUMN_PROBABILITY; c++)
        if (l->place[c] == ABSENT && c != COLUMN_ACTION)
            table_fail(t, header, job_format(t->job, "the column %s is missing", HEADINGS[c]));
}

/* Only the first column may have no heading, as where it numbers the rows. */
static void require_headings(const layout *l, const csv_row *header, const csv_row *row) {
    for (size_t i = 1; header && i < row->count; i++)
        if (*row->cells[i] && !*header->cells[i])
            table_fail(l->table, row,
                       job_format(l->table->job, "column %zu has no heading", i + 1));
}

static bool repeats(const csv_row *row, const csv_row *header) {
    for (size_t i = 0; header && i < row->count; i++)
        if (strcmp(row->cells[i], cell_at(header, i)) != 0)
            return false;
    return header && row->count == header->count;
}

/* What stands above the header, or above the first transition, is a title. */
static layout layout_of(const csv_table *t) {
    layout l = {t, {0, 1, 2, 3, 4, 5}, COLUMNS, NEW(t->job, csv_row, t->count)};
    const csv_row *row = t->rows, *end = row + t->count, *header = nullptr;
    while (row < end && !is_header(row) && !may_be_transition(row))
        row++;
    if (row == end)
        job_fail(t->job, RLSTAB_BAD_INPUT,
                 "%s: this is neither a JSON object nor a CSV table with the columns state, "
                 "action, next and probability",
                 t->source);
    if (is_header(row))
        read_header(&l, header = row++);
    while (!header && row > t->rows && (row[-1].count >= 4 || cell_is_number(row[-1].cells[0])))
        row--; /* a faulty transition is no title */
    for (; row < end; row++) {
        if (repeats(row, header) || (row->count == 1 && *row->cells[0] == '#'))
            continue;
        table_require_width(t, row, l.width);
        require_headings(&l, header, row);
        l.rows[l.count++] = *row;
    }
    if (!l.count)
        table_fail(t, end - 1, "there are no transitions under the header");
    return l;
}

/* One cell that stands for a state or an action. */
typedef struct mention {
    const char *name;
    double whole;    /* NaN unless it is a whole number */
    size_t position; /* down the first column, then the second */
} mention;

static int by_whole(const void *a, const void *b) {
    double first = ((const mention *)a)->whole, second = ((const mention *)b)->whole;
    return (first > second) - (first < second);
}

static int by_name(const void *a, const void *b) {
    const mention *first = a, *second = b;
    int order = strcasecmp(first->name, second->name);
    order = order ? order : strcmp(first->name, second->name);
    return order ? order : (first->position > second->position ? 1 : -1);
}

static mention mention_at(const layout *l, column c, size_t row, size_t position) {
    const char *name = cell_at(l->rows + row, l->place[c]);
    if (!*name)
        table_fail(l->table, l->rows + row,
                   job_format(l->table->job, "the cell for `%s` is empty", HEADINGS[c]));
    number found;
    bool is_whole = !number_parse(name, &found) && found.value == floor(found.value) &&
                    fabs(found.value) < 1e15;
    return (mention){name, is_whole ? found.value : NAN, position};
}

/* Numbers from 0 are indices. Others, such as those from 1, are names in rising order. */
static void number_wholes(mention *all, size_t count, value *document, const char *key,
                          double *index) {
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        index[i] = all[i].whole;
        least = index[i] < least ? index[i] : least;
        most = index[i] > most ? index[i] : most;
    }
    if (least == 0) {
        put_number(document, key, most + 1);
        return;
    }
    qsort(all, count, sizeof *all, by_whole);
    value *names = put_list(document, key);
    for (size_t i = 0; i < count; i++) {
        if (!i || all[i].whole != all[i - 1].whole)
            put_text(names, nullptr, "%.0f", all[i].whole);
        index[all[i].position] = (double)rlstab_count(names) - 1;
    }
}

/* A slip of letter case would make a new state with no rows, which is terminal. */
static void require_distinct(const layout *l, const mention *a, const mention *b) {
    const mention *later = a->position > b->position ? a : b;
    if (later->position >= l->count && strcasecmp(a->name, b->name) == 0)
        table_fail(l->table, l->rows + later->position - l->count,
                   job_format(l->table->job,
                              "\"%.60s\" and \"%.60s\" differ only in letter case, and one has no "
                              "rows; spell them alike, or rename one",
                              a->name, b->name));
}

/* Names go in the order of their first mention. */
static void number_names(const layout *l, mention *all, size_t count, value *names, double *index) {
    qsort(all, count, sizeof *all, by_name);
    const mention **first = NEW(l->table->job, const mention *, count), *leader = all;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(all[i].name, leader->name) != 0) {
            require_distinct(l, leader, all + i);
            leader = all + i;
        }
        first[all[i].position] = leader;
    }
    for (size_t position = 0; position < count; position++) {
        bool is_new = first[position]->position == position;
        index[position] = is_new ? (double)rlstab_count(names) : index[first[position]->position];
        if (is_new)
            put_text(names, nullptr, "%s", first[position]->name);
    }
}

/* Puts the count or the names under `key`, and gives the index for each cell of the columns. */
static double *read_labels(const layout *l, value *document, const char *key, const column *columns,
                           size_t column_count) {
    job *job = l->table->job;
    size_t count = l->count * column_count;
    double *index = NEW(job, double, count);
    if (l->place[columns[0]] == ABSENT)
        return index;
    mention *all = NEW(job, mention, count);
    bool are_whole = true;
    for (size_t i = 0; i < count; i++) {
        all[i] = mention_at(l, columns[i / l->count], i % l->count, i);
        are_whole &= !isnan(all[i].whole);
    }
    if (are_whole)
        number_wholes(all, count, document, key, index);
    else
        number_names(l, all, count, put_list(document, key), index);
    job_free(job, all);
    return index;
}

static bool read_done(const layout *l, const csv_row *row) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", "f", "t", "n", "y"};
    const char *cell = cell_at(row, l->place[COLUMN_DONE]);
    if (!*cell)
        return false;
    double truth = cell_is_number(cell)
                       ? table_number(l->table, row, l->place[COLUMN_DONE], "done").value
                       : word_index(cell, WORDS, sizeof WORDS / sizeof *WORDS) % 2;
    if (truth != 0 && truth != 1)
        table_fail(l->table, row,
                   job_format(l->table->job, "done must be true or false, not \"%.60s\"", cell));
    return truth == 1;
}

static number read_entry(const layout *l, const csv_row *row, column c) {
    bool is_left_out = c == COLUMN_REWARD && !*cell_at(row, l->place[c]);
    return is_left_out ? (number){} : table_number(l->table, row, l->place[c], HEADINGS[c]);
}

typedef struct labelled {
    const layout *layout;
    const double *state, *action; /* `state` goes on with the next states */
} labelled;

static void read_row(const labelled *rows, size_t i, number entries[COLUMNS]) {
    const layout *l = rows->layout;
    job_poll(l->table->job);
    entries[COLUMN_STATE] = (number){rows->state[i], nullptr};
    entries[COLUMN_ACTION] = (number){rows->action[i], nullptr};
    entries[COLUMN_NEXT] = (number){rows->state[l->count + i], nullptr};
    entries[COLUMN_PROBABILITY] = read_entry(l, l->rows + i, COLUMN_PROBABILITY);
    entries[COLUMN_REWARD] = read_entry(l, l->rows + i, COLUMN_REWARD);
    entries[COLUMN_DONE] = (number){read_done(l, l->rows + i), nullptr};
}

/* An array is a sixth of the size of lists, but holds no exact text, nor a line for a message. */
static bool put_as_array(const labelled *rows, value *document) {
    const layout *l = rows->layout;
    double *array = NEW(l->table->job, double, COLUMNS * l->count);
    for (size_t i = 0; i < l->count; i++) {
        number entries[COLUMNS];
        read_row(rows, i, entries);
        if (entries[COLUMN_PROBABILITY].text || entries[COLUMN_REWARD].text ||
            entries[COLUMN_PROBABILITY].value < 0)
            return false;
        for (column c = 0; c < COLUMNS; c++)
            array[i * COLUMNS + c] = entries[c].value;
    }
    put_view(document, &(rlstab_array){"transitions", array, 2, {l->count, COLUMNS}});
    return true;
}

static void put_as_lists(const labelled *rows, value *document) {
    value *transitions = put_list(document, "transitions");
    for (size_t i = 0; i < rows->layout->count; i++) {
        number entries[COLUMNS];
        read_row(rows, i, entries);
        value_set_line(document, rows->layout->rows[i].line);
        value *row = put_list(transitions, nullptr);
        for (column c = 0; c < COLUMNS; c++)
            put_exact(row, nullptr, entries[c]);
    }
}

value *transitions_document(const csv_table *t) {
    layout l = layout_of(t);
    value *document = value_new(t->job);
    labelled rows = {&l,
                     read_labels(&l, document, "states", (column[]){COLUMN_STATE, COLUMN_NEXT}, 2)};
    rows.action = read_labels(&l, document, "actions", (column[]){COLUMN_ACTION}, 1);
    if (!put_as_array(&rows, document))
        put_as_lists(&rows, document);
    return document;
}
