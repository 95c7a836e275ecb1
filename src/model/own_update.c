/* A user's own rule: its A and b for each transition, which follow their rows into the model. */
#include "model/reading.h"

enum { MOST_UPDATE_ENTRIES = 4000000, LARGEST_UPDATE = 500 };

static void require_within_limits(const reading *r, model_key key, const tensor *t) {
    if (t->entries.count > MOST_UPDATE_ENTRIES || t->shape[1] > LARGEST_UPDATE)
        place_too_large(place_of(r, key), r->given[key],
                        "%s is past the limit of %d weights and %d entries",
                        describe_shape(r->job, t), LARGEST_UPDATE, MOST_UPDATE_ENTRIES);
}

static numbers read_part(reading *r, model_key key, size_t rank) {
    own_update *update = &r->model->update;
    const value *transitions = r->given[KEY_TRANSITIONS];
    size_t rows =
        value_array(transitions) ? value_array(transitions)->shape[0] : rlstab_count(transitions);
    if (!r->given[key])
        return (numbers){};
    tensor t = read_tensor(place_of(r, key), r->given[key]);
    size_t size = update->size ? update->size : t.shape[1];
    if (!size || !tensor_has_shape(&t, rank, rows, size) || (rank == 3 && t.shape[2] != size))
        place_fail(place_of(r, key), r->given[key],
                   "found %s, but each of the %zu rows of `transitions` needs %s",
                   describe_shape(r->job, &t), rows,
                   !update->size ? "a square matrix"
                   : rank == 3   ? job_format(r->job, "a %zu x %zu matrix", size, size)
                                 : job_format(r->job, "a list of %zu", size));
    require_within_limits(r, key, &t);
    update->size = size;
    size_t width = t.entries.count / rows;
    numbers kept = numbers_new(r->job, r->model->probability.count * width);
    for (size_t k = 0; k < kept.count; k++)
        numbers_set(r->job, &kept, k,
                    numbers_at(&t.entries, r->row_of_outcome[k / width] * width + k % width));
    return kept;
}

void read_own_update(reading *r) {
    for (model_key key = KEY_UPDATE_A; key <= KEY_UPDATE_B_ETA; key++)
        if (r->given[key] && (r->dense || !r->given[KEY_UPDATE_A]))
            place_fail(place_of(r, key), r->given[key], "it needs %s",
                       r->dense ? "`transitions` in place of P, since it goes by their rows"
                                : "`update_A`");
    own_update *update = &r->model->update;
    update->a[FIXED_PART] = read_part(r, KEY_UPDATE_A, 3);
    update->b[FIXED_PART] = read_part(r, KEY_UPDATE_B, 2);
    update->a[ETA_PART] = read_part(r, KEY_UPDATE_A_ETA, 3);
    update->b[ETA_PART] = read_part(r, KEY_UPDATE_B_ETA, 2);
}
