/* Nearly every change of bytes breaks JSON's syntax, and so never reaches the code behind it. */
#include "harness.h"

#include "io/json.h"

#include <stdlib.h>
#include <string.h>

static const char ODD_VALUES[] =
    "{\"values\": [0, 1, -1, 2, 3, 0.5, 1e-12, 1e-300, 5e-324, 1e300, 1.7e308, 64, 1000, 65536, "
    "4294967296, 1e19, \"1/3\", \"0.99999999999999999999\", \"\", null, true, false, [], {}, [0], "
    "[[]], [[0]], [[[1]]]]}";

typedef struct mutation {
    bytes text;
    size_t room;
    unsigned seed;
    const value *root, *victim;
    size_t size; /* of the new text */
} mutation;

static size_t draw(mutation *m, size_t limit) { return (size_t)rand_r(&m->seed) % limit; }

/* By a walk down from the root, so that a long table does not crowd out the other keys. */
static const value *some_value(mutation *m) {
    const value *item = m->root;
    while (rlstab_count(item) && (item == m->root || draw(m, 6)))
        item = rlstab_item(item, draw(m, rlstab_count(item)));
    return item;
}

static void put_changed(job *job, mutation *m, value *parent, const value *item) {
    const char *key = rlstab_key(item);
    const value *other = some_value(m);
    switch (draw(m, 6)) {
    case 0: /* it is left out */
        break;
    case 1: /* a list gains an item, or an object a member from elsewhere */
        put_copy(parent, key, item);
        if (!key || rlstab_key(other))
            put_copy(parent, key ? rlstab_key(other) : nullptr, key ? other : item);
        break;
    case 2:
        put_copy(parent, key, other);
        break;
    case 3:
        put_number(parent, key, rlstab_number(item) + (double)draw(m, 5) - 2);
        break;
    default:
        other = json_parse(job, (bytes){(char *)ODD_VALUES, strlen(ODD_VALUES)}, "");
        other = rlstab_item(other, 0);
        put_copy(parent, key, rlstab_item(other, draw(m, rlstab_count(other))));
    }
}

static void copy_members(job *job, mutation *m, value *copy, const value *container) {
    for (size_t i = 0; i < rlstab_count(container); i++) {
        const value *item = rlstab_item(container, i);
        if (item == m->victim)
            put_changed(job, m, copy, item);
        else if (!rlstab_count(item))
            put_copy(copy, rlstab_key(item), item);
        else if (rlstab_kind_of(item) == RLSTAB_LIST)
            copy_members(job, m, put_list(copy, rlstab_key(item)), item);
        else
            copy_members(job, m, put_object(copy, rlstab_key(item)), item);
    }
}

static void change_a_value(job *job, void *data) {
    mutation *m = data;
    bytes text = {memcpy(NEW(job, char, m->text.size + 1), m->text.data, m->text.size),
                  m->text.size};
    m->root = json_parse(job, text, "");
    m->victim = some_value(m);
    value *copy = value_new(job);
    copy_members(job, m, copy, m->root);
    text = json_text(job, copy);
    if (text.size <= m->room)
        memcpy(m->text.data, text.data, m->size = text.size);
}

size_t mutate_json(uint8_t *data, size_t size, size_t room, unsigned seed) {
    mutation m = {{(char *)data, size}, room, seed};
    if (draw(&m, 4))
        job_run(fuzz_context(), change_a_value, &m);
    return m.size ? m.size : LLVMFuzzerMutate(data, size, room);
}
