#include "base/value.h"

#include "base/utf8.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_CHUNK = 1 << 22 };

typedef struct chunk {
    struct chunk *older;
    double contents[];
} chunk;

/* Values are small and die together, so they are cut from chunks. */
typedef struct tree {
    job *job;
    struct tree **owner; /* the job's block that frees the tree, until it is detached */
    chunk *newest;
    char *unused;
    size_t unused_bytes, chunk_bytes;
    uint32_t line;
} tree;

typedef struct members {
    tree *tree;
    value **items;
    uint32_t count, capacity;
} members;

struct rlstab_value {
    rlstab_kind kind;
    uint32_t line;
    const char *key;
    union {
        bool truth;
        number exact;
        const char *text;
        const rlstab_array *array;
        members *members;
    };
};

static void *take_chunk(tree *t, size_t bytes) {
    chunk *taken = calloc(1, sizeof(chunk) + bytes);
    if (!taken)
        job_fail(t->job, RLSTAB_NO_MEMORY, "out of memory: could not take another %.3g MB",
                 (double)bytes / 1e6);
    taken->older = t->newest;
    t->newest = taken;
    return taken->contents;
}

static void *take(tree *t, size_t bytes) {
    bytes = (bytes + 7) / 8 * 8;
    if (bytes > t->chunk_bytes / 4)
        return take_chunk(t, bytes);
    if (bytes > t->unused_bytes || !t->unused) {
        t->chunk_bytes *= t->chunk_bytes < LARGEST_CHUNK ? 2 : 1;
        t->unused = take_chunk(t, t->chunk_bytes);
        t->unused_bytes = t->chunk_bytes;
    }
    t->unused += bytes;
    t->unused_bytes -= bytes;
    return t->unused - bytes;
}

static char *keep_text(tree *t, const char *text) {
    return text ? memcpy(take(t, strlen(text) + 1), text, strlen(text) + 1) : nullptr;
}

static void free_tree(tree *t) {
    for (chunk *gone = t ? t->newest : nullptr, *older = nullptr; gone; gone = older) {
        older = gone->older;
        free(gone);
    }
    free(t);
}

static void free_owned_tree(void *owner, size_t) { free_tree(*(tree **)owner); }

static members *no_members(tree *t) {
    members *none = take(t, sizeof *none);
    none->tree = t;
    return none;
}

value *value_new(job *job) {
    tree **owner = job_alloc_cleared_by(job, 1, sizeof(tree *), free_owned_tree);
    tree *t = *owner = malloc(sizeof *t);
    if (!t)
        job_fail(job, RLSTAB_NO_MEMORY, "out of memory");
    *t = (tree){.job = job, .owner = owner, .chunk_bytes = FIRST_CHUNK};
    value *root = take(t, sizeof *root);
    root->kind = RLSTAB_OBJECT;
    root->members = no_members(t);
    return root;
}

void value_free(value *root) { job_free(root->members->tree->job, root->members->tree->owner); }

void value_detach(value *root) { *root->members->tree->owner = nullptr; }

void rlstab_result_free(rlstab_value *result) {
    if (result)
        free_tree(result->members->tree);
}

value *value_member(value *object, const char *key) { return (value *)rlstab_get(object, key); }

/* Callers take their memory first, so that a tree is still whole after a failure. */
static value *put(value *parent, const char *key, rlstab_kind kind) {
    members *siblings = parent->members;
    tree *t = siblings->tree;
    value *item = key ? value_member(parent, key) : nullptr;
    if (!item) {
        if (siblings->count == siblings->capacity) {
            size_t capacity = siblings->capacity ? 2 * siblings->capacity : 6;
            value **items = take(t, capacity * sizeof(value *));
            for (size_t i = 0; i < siblings->count; i++)
                items[i] = siblings->items[i];
            siblings->items = items;
            siblings->capacity = capacity;
        }
        item = take(t, sizeof *item);
        item->key = keep_text(t, key);
        siblings->items[siblings->count++] = item;
    }
    item->kind = kind;
    item->line = t->line;
    return item;
}

void put_null(value *parent, const char *key) { put(parent, key, RLSTAB_NULL); }

void put_boolean(value *parent, const char *key, bool truth) {
    put(parent, key, RLSTAB_BOOLEAN)->truth = truth;
}

void put_number(value *parent, const char *key, double real) {
    put_exact(parent, key, (number){real, nullptr});
}

void put_exact(value *parent, const char *key, number exact) {
    exact.text = keep_text(parent->members->tree, exact.text);
    put(parent, key, RLSTAB_NUMBER)->exact = exact;
}

static void put_kept_text(value *parent, const char *key, char *text) {
    mend_utf8(text);
    put(parent, key, RLSTAB_TEXT)->text = text;
}

__attribute__((format(printf, 3, 0))) static void
put_formatted(value *parent, const char *key, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, measured) + 1;
    va_end(measured);
    char *text = take(parent->members->tree, size);
    vsnprintf(text, size, format, arguments);
    put_kept_text(parent, key, text);
}

void put_text(value *parent, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_formatted(parent, key, format, arguments);
    va_end(arguments);
}

void put_string(value *parent, const char *key, const char *text) {
    put_kept_text(parent, key, keep_text(parent->members->tree, text));
}

void add_note(value *result, const char *format, ...) {
    value *notes = value_member(result, "notes");
    va_list arguments;
    va_start(arguments, format);
    put_formatted(notes ? notes : put_list(result, "notes"), nullptr, format, arguments);
    va_end(arguments);
}

void put_view(value *parent, const rlstab_array *array) {
    rlstab_array *view = take(parent->members->tree, sizeof *view);
    *view = *array;
    put(parent, array->key, RLSTAB_ARRAY)->array = view;
}

double *put_array(value *parent, const char *key, const double *data, size_t count) {
    double *copy = take(parent->members->tree, count * sizeof *copy);
    if (data && count)
        memcpy(copy, data, count * sizeof *copy);
    put_view(parent, &(rlstab_array){key, copy, 1, {count}});
    return copy;
}

static value *put_container(value *parent, const char *key, rlstab_kind kind) {
    members *none = no_members(parent->members->tree);
    value *container = put(parent, key, kind);
    container->members = none;
    return container;
}

value *put_list(value *parent, const char *key) { return put_container(parent, key, RLSTAB_LIST); }

value *put_object(value *parent, const char *key) {
    return put_container(parent, key, RLSTAB_OBJECT);
}

void put_copy(value *parent, const char *key, const value *source) {
    rlstab_kind kind = rlstab_kind_of(source);
    if (kind == RLSTAB_LIST || kind == RLSTAB_OBJECT) {
        put_members(put_container(parent, key, kind), source);
    } else if (kind == RLSTAB_ARRAY) {
        put_array(parent, key, source->array->data, rlstab_count(source));
    } else if (kind == RLSTAB_TEXT) {
        put_string(parent, key, source->text);
    } else if (kind == RLSTAB_NUMBER) {
        put_exact(parent, key, source->exact);
    } else if (kind == RLSTAB_BOOLEAN) {
        put_boolean(parent, key, source->truth);
    } else {
        put_null(parent, key);
    }
}

void put_members(value *parent, const value *container) {
    for (size_t i = 0; i < rlstab_count(container); i++)
        put_copy(parent, rlstab_key(rlstab_item(container, i)), rlstab_item(container, i));
}

void value_set_line(value *root, size_t line) { root->members->tree->line = (uint32_t)line; }

size_t value_line(const value *item) { return item ? item->line : 0; }

bool value_equal(const value *a, const value *b) {
    rlstab_kind kind = rlstab_kind_of(a);
    if (kind != rlstab_kind_of(b) || rlstab_count(a) != rlstab_count(b))
        return false;
    for (size_t i = 0; i < rlstab_count(a); i++) {
        const value *item = rlstab_item(a, i);
        const value *other = rlstab_key(item) ? rlstab_get(b, item->key) : rlstab_item(b, i);
        if (kind == RLSTAB_ARRAY ? a->array->data[i] != b->array->data[i]
                                 : !other || !value_equal(item, other))
            return false;
    }
    if (kind == RLSTAB_TEXT)
        return strcmp(a->text, b->text) == 0;
    if (kind == RLSTAB_NUMBER)
        return a->exact.value == b->exact.value && number_compare(a->exact, b->exact) == 0;
    return rlstab_boolean(a) == rlstab_boolean(b);
}

number value_exact(const value *real) {
    return rlstab_kind_of(real) == RLSTAB_NUMBER ? real->exact : (number){NAN, nullptr};
}

const rlstab_array *value_array(const value *array) {
    return rlstab_kind_of(array) == RLSTAB_ARRAY ? array->array : nullptr;
}

rlstab_kind rlstab_kind_of(const rlstab_value *value) { return value ? value->kind : RLSTAB_NULL; }

static bool has_members(const value *item) {
    return item && (item->kind == RLSTAB_LIST || item->kind == RLSTAB_OBJECT);
}

const rlstab_value *rlstab_get(const rlstab_value *object, const char *key) {
    if (rlstab_kind_of(object) != RLSTAB_OBJECT || !key)
        return nullptr;
    for (size_t i = 0; i < object->members->count; i++)
        if (strcmp(object->members->items[i]->key, key) == 0)
            return object->members->items[i];
    return nullptr;
}

size_t rlstab_count(const rlstab_value *value) {
    const rlstab_array *array = value_array(value);
    if (!array)
        return has_members(value) ? value->members->count : 0;
    size_t count = 1;
    for (size_t axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

const rlstab_value *rlstab_item(const rlstab_value *value, size_t index) {
    return has_members(value) && index < value->members->count ? value->members->items[index]
                                                               : nullptr;
}

const char *rlstab_key(const rlstab_value *member) { return member ? member->key : nullptr; }

bool rlstab_boolean(const rlstab_value *value) {
    return rlstab_kind_of(value) == RLSTAB_BOOLEAN && value->truth;
}

double rlstab_number(const rlstab_value *value) { return value_exact(value).value; }

const char *rlstab_text(const rlstab_value *value) {
    return rlstab_kind_of(value) == RLSTAB_TEXT ? value->text : nullptr;
}

const double *rlstab_numbers(const rlstab_value *array) {
    return value_array(array) ? array->array->data : nullptr;
}
