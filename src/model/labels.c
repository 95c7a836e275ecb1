/* The names of states and actions: reading them, looking them up and showing them. */
#include "model/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 8 };

static int by_name(const void *a, const void *b) {
    return strcmp(**(const char **const *)a, **(const char **const *)b);
}

labels labels_of(job *job, const char *noun, const char **names, size_t count) {
    labels found = {noun, count, names, names ? NEW(job, const char **, count) : nullptr};
    for (size_t i = 0; names && i < count; i++)
        found.sorted[i] = names + i;
    if (names)
        qsort(found.sorted, count, sizeof *found.sorted, by_name);
    return found;
}

static void read_names(place where, const value *list, labels *found) {
    found->names = NEW(where.job, const char *, found->count);
    for (size_t i = 0; i < found->count; i++) {
        const value *name = rlstab_item(list, i);
        if (!rlstab_text(name))
            place_fail(where, name, "give a count, or a list of names in quotes; found %s",
                       describe_value(where.job, name));
        found->names[i] = job_format(where.job, "%s", rlstab_text(name));
    }
    *found = labels_of(where.job, found->noun, found->names, found->count);
    for (size_t i = 1; i < found->count; i++)
        if (by_name(found->sorted + i - 1, found->sorted + i) == 0)
            place_fail(where, list, "the name \"%.60s\" is given twice", *found->sorted[i]);
}

labels read_labels(reading *r, model_key key, const char *noun, size_t implied_count) {
    const value *given = r->given[key];
    place where = place_of(r, key);
    labels found = {.noun = noun, .count = implied_count ? implied_count : 1};
    bool is_list = rlstab_kind_of(given) == RLSTAB_LIST;
    double count = is_list ? (double)rlstab_count(given)
                   : given ? read_number(where, given).value
                           : 0;
    if (count > MOST_STATES)
        place_too_large(where, given, "%.15g are past the limit of %d", count, MOST_STATES);
    if (is_list) {
        found.count = rlstab_count(given);
        if (!found.count)
            place_fail(where, given, "the list is empty");
        read_names(where, given, &found);
    } else if (given) {
        found.count = read_whole(where, given, 1, MOST_STATES);
    }
    if (implied_count && found.count != implied_count)
        place_fail(where, given, "there are %zu here, but P has %zu", found.count, implied_count);
    return found;
}

const char *checked_index(job *job, const labels *known, double given, size_t *index) {
    if (!(given >= 0 && given < (double)known->count && given == (double)(int64_t)given))
        return job_format(job, "there is no %s %.15g: the indices run from 0 to %zu", known->noun,
                          given, known->count - 1);
    *index = (size_t)given;
    return nullptr;
}

const char *named_index(job *job, const labels *known, const char *name, size_t *index) {
    if (known->names) {
        const char **wanted = &name;
        const char ***found =
            bsearch(&wanted, known->sorted, known->count, sizeof *known->sorted, by_name);
        if (found) {
            *index = (size_t)(*found - known->names);
            return nullptr;
        }
    }
    number given;
    if (known->names || number_parse(name, &given))
        return job_format(job, "there is no %s \"%.60s\"", known->noun, name);
    return checked_index(job, known, given.value, index);
}

const char *label_index(job *job, const labels *known, const value *item, size_t *index) {
    if (rlstab_text(item))
        return named_index(job, known, rlstab_text(item), index);
    number given;
    if (number_of_value(job, item, &given))
        return job_format(job, "there is no %s %s", known->noun, describe_value(job, item));
    return checked_index(job, known, given.value, index);
}

static const char *label(job *job, const char **names, size_t index) {
    return names ? job_format(job, "\"%.60s\"", names[index]) : job_format(job, "%zu", index);
}

const char *state_label(job *job, const model *m, size_t state) {
    return label(job, m->state_names, state);
}

const char *action_label(job *job, const model *m, size_t action) {
    return label(job, m->action_names, action);
}

const char *states_label(job *job, const model *m, const uint32_t *states, size_t count) {
    const char *text = "";
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
        text = job_format(job, "%s%s%s", text, i ? ", " : "", state_label(job, m, states[i]));
    return count > MOST_SHOWN ? job_format(job, "%s and %zu more", text, count - MOST_SHOWN) : text;
}

static void put_label(value *parent, const char *key, const char **names, size_t index) {
    if (names)
        put_text(parent, key, "%s", names[index]);
    else
        put_number(parent, key, (double)index);
}

void put_state(value *parent, const char *key, const model *m, size_t state) {
    put_label(parent, key, m->state_names, state);
}

void put_action(value *parent, const char *key, const model *m, size_t action) {
    put_label(parent, key, m->action_names, action);
}
