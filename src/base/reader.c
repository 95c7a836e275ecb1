#include "base/reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { CAUSE_SIZE = 900 };

[[noreturn]] static void fail_at(place where, const value *at, rlstab_status status,
                                 const char *cause) {
    const char *line = value_line(at) ? job_format(where.job, ", line %zu", value_line(at)) : "";
    job_fail(where.job, status, "%s%s: %s%s%s", where.source, line, where.key ? where.key : "",
             where.key ? ": " : "", cause);
}

void place_fail(place where, const value *at, const char *format, ...) {
    char cause[CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_at(where, at, RLSTAB_BAD_INPUT, cause);
}

void place_too_large(place where, const value *at, const char *format, ...) {
    char cause[CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_at(where, at, RLSTAB_TOO_LARGE, cause);
}

const char *describe_value(job *job, const value *item) {
    switch (rlstab_kind_of(item)) {
    case RLSTAB_NULL:
        return "null";
    case RLSTAB_BOOLEAN:
        return rlstab_boolean(item) ? "true" : "false";
    case RLSTAB_NUMBER:
        return job_format(job, "%.15g", rlstab_number(item));
    case RLSTAB_TEXT:
        return job_format(job, "\"%.60s\"", rlstab_text(item));
    case RLSTAB_OBJECT:
        return "an object";
    default:
        return job_format(job, "a list of %zu", rlstab_count(item));
    }
}

const char *number_of_value(job *job, const value *item, number *found) {
    const rlstab_array *array = value_array(item);
    *found = array && !array->rank ? (number){array->data[0], nullptr} : value_exact(item);
    const char *fault = isfinite(found->value) ? nullptr : "is not a finite number";
    if (rlstab_text(item))
        fault = number_parse(rlstab_text(item), found);
    return fault ? job_format(job, "%s %s", describe_value(job, item), fault) : nullptr;
}

number read_number(place where, const value *item) {
    number found;
    const char *fault = number_of_value(where.job, item, &found);
    if (fault)
        place_fail(where, item, "%s", fault);
    return found;
}

size_t read_whole(place where, const value *item, size_t least, size_t most) {
    number found = read_number(where, item);
    if (found.value > (double)most)
        place_fail(where, item, "%.15g is past the limit of %zu", found.value, most);
    if (found.value < (double)least || number_compare(found, (number){floor(found.value), nullptr}))
        place_fail(where, item, "%s is not a whole number from %zu up",
                   number_text(where.job, found), least);
    return (size_t)found.value;
}

/* `where`, with the indices that lead to the `depth`-deep item that holds entry `position`. */
static place indexed(place where, const tensor *t, size_t depth, size_t position) {
    const char *indices = "";
    for (size_t axis = t->rank; axis-- > 0;) {
        size_t length = t->shape[axis] ? t->shape[axis] : 1;
        if (axis < depth)
            indices = job_format(where.job, "[%zu]%s", position % length, indices);
        position /= length;
    }
    where.key = job_format(where.job, "%s%s", where.key, indices);
    return where;
}

static bool is_sequence(const value *item) {
    return rlstab_kind_of(item) == RLSTAB_LIST || (value_array(item) && value_array(item)->rank);
}

/* Runs once to check the shape, which bounds the memory, and once more to store. */
static void walk(place where, const value *item, tensor *t, size_t depth, size_t *position) {
    bool is_entry = depth >= t->rank || depth >= 3;
    if (!is_entry && (!is_sequence(item) || rlstab_count(item) != t->shape[depth]))
        place_fail(indexed(where, t, depth, *position), item,
                   "found %s where the first row has a list of %zu",
                   describe_value(where.job, item), t->shape[depth]);
    if (is_entry) {
        number entry = {0, nullptr};
        const char *fault = t->entries.value ? number_of_value(where.job, item, &entry) : nullptr;
        if (fault)
            place_fail(indexed(where, t, depth, *position), item, "%s", fault);
        if (t->entries.value)
            numbers_set(where.job, &t->entries, *position, entry);
        ++*position;
    } else if (rlstab_numbers(item) && depth + 1 == t->rank) {
        for (size_t i = 0; i < t->shape[depth]; i++, ++*position)
            if (t->entries.value)
                t->entries.value[*position] = rlstab_numbers(item)[i];
    } else {
        for (size_t i = 0; i < t->shape[depth]; i++)
            walk(where, rlstab_item(item, i), t, depth + 1, position);
    }
}

tensor read_tensor(place where, const value *item) {
    tensor t = {};
    const rlstab_array *array = value_array(item);
    if (array) {
        t = (tensor){array->rank,
                     {array->shape[0], array->shape[1], array->shape[2]},
                     {rlstab_count(item), (double *)array->data, nullptr},
                     true};
    } else {
        for (const value *first = item; is_sequence(first); first = rlstab_item(first, 0)) {
            if (t.rank == 3)
                place_fail(where, first, "the lists are nested more than three deep");
            t.shape[t.rank++] = rlstab_count(first);
        }
        size_t count = 0;
        size_t position = 0;
        walk(where, item, &t, 0, &count);
        t.entries = numbers_new(where.job, count);
        walk(where, item, &t, 0, &position);
    }
    for (size_t k = 0; k < t.entries.count; k++)
        if (!isfinite(t.entries.value[k]))
            place_fail(indexed(where, &t, t.rank, k), item, "%s is not a finite number",
                       isnan(t.entries.value[k]) ? "NaN" : "infinity");
    return t;
}

numbers tensor_keep(job *job, const tensor *t) {
    numbers kept = t->entries;
    if (t->borrowed)
        kept.value = job_copy(job, kept.value, kept.count, sizeof(double));
    return kept;
}

bool tensor_has_shape(const tensor *t, size_t rank, size_t first, size_t second) {
    return t->rank == rank && t->shape[0] == first && (rank < 2 || t->shape[1] == second);
}

const char *describe_shape(job *job, const tensor *t) {
    if (t->rank < 2)
        return t->rank ? job_format(job, "a list of %zu", t->shape[0]) : "one number";
    return t->rank == 2 ? job_format(job, "%zu x %zu", t->shape[0], t->shape[1])
                        : job_format(job, "%zu x %zu x %zu", t->shape[0], t->shape[1], t->shape[2]);
}

static void put_slice(value *parent, const char *key, const tensor *t, size_t depth,
                      size_t *position) {
    if (depth >= t->rank || depth >= 3) {
        put_exact(parent, key, numbers_at(&t->entries, (*position)++));
        return;
    }
    value *list = put_list(parent, key);
    for (size_t i = 0; i < t->shape[depth]; i++)
        put_slice(list, nullptr, t, depth + 1, position);
}

void put_tensor(value *parent, const char *key, const tensor *t) {
    size_t position = 0;
    put_slice(parent, key, t, 0, &position);
}
