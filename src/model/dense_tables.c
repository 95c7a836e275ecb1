/* Which axis of dense P and R is which. */
#include "model/reading.h"

#include <string.h>

static model_key find_probability_key(reading *r) {
    model_key found = KEY_TRANSITIONS;
    for (model_key key = KEY_P; key <= KEY_P_BY_ACTION; key++) {
        if (r->given[key] && r->given[found])
            place_fail(place_of(r, key), r->given[key], "give this or \"%s\", not both",
                       MODEL_KEYS[found]);
        found = r->given[key] ? key : found;
    }
    if (found == KEY_TRANSITIONS && r->given[KEY_R])
        place_fail(place_of(r, KEY_R), r->given[KEY_R],
                   "this goes with \"P\"; a row of \"transitions\" has its own reward");
    return found;
}

static void lay_out_probability(reading *r, dense_tables *dense) {
    const tensor *p = &dense->probability;
    place where = place_of(r, dense->key);
    size_t states = p->rank >= 2 && p->entries.count ? p->shape[p->rank - 1] : 0;
    bool by_state = states && p->shape[0] == states && dense->key != KEY_P_BY_ACTION;
    bool by_action =
        states && p->rank == 3 && p->shape[1] == states && dense->key != KEY_P_BY_STATE;
    if (!by_state && !by_action)
        place_fail(where, r->given[dense->key], "the shape must be %s, not %s",
                   dense->key == KEY_P            ? "S x S, S x A x S or A x S x S"
                   : dense->key == KEY_P_BY_STATE ? "S x A x S"
                                                  : "A x S x S",
                   describe_shape(r->job, p));
    if (by_state && by_action && states > 1)
        place_fail(where, r->given[dense->key],
                   "%s is ambiguous; name the array P_by_state if it is states x actions x next "
                   "states, or P_by_action if it is actions x states x next states",
                   describe_shape(r->job, p));
    size_t actions = p->entries.count / states / states;
    r->model->states = states;
    r->model->actions = actions;
    dense->probability_stride[0] = by_state ? actions * states : states;
    dense->probability_stride[1] = by_state ? states : states * states;
    dense->probability_stride[2] = 1;
}

static void lay_out_reward(reading *r, dense_tables *dense) {
    const model *m = r->model;
    const tensor *p = &dense->probability;
    const tensor *reward = &dense->reward;
    if (tensor_has_shape(reward, 1, m->states, 0)) {
        dense->reward_stride[0] = 1;
    } else if (tensor_has_shape(reward, 2, m->states, m->actions)) {
        dense->reward_stride[0] = m->actions;
        dense->reward_stride[1] = 1;
    } else if (tensor_has_shape(reward, p->rank, p->shape[0], p->shape[1]) &&
               reward->entries.count == p->entries.count) {
        memcpy(dense->reward_stride, dense->probability_stride, sizeof dense->reward_stride);
    } else {
        place_fail(
            place_of(r, KEY_R), r->given[KEY_R],
            "the shape must be %zu (states), %zu x %zu (states x actions) or that of P, not %s",
            m->states, m->states, m->actions, describe_shape(r->job, reward));
    }
}

dense_tables *read_dense_tables(reading *r) {
    model_key key = find_probability_key(r);
    if (key == KEY_TRANSITIONS)
        return nullptr;
    dense_tables *dense = NEW(r->job, dense_tables, 1);
    dense->key = key;
    dense->probability = read_tensor(place_of(r, key), r->given[key]);
    lay_out_probability(r, dense);
    if (r->given[KEY_R]) {
        dense->reward = read_tensor(place_of(r, KEY_R), r->given[KEY_R]);
        lay_out_reward(r, dense);
    }
    return dense;
}
