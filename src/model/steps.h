/* Every step that the behaviour can take from some states, with a step for each restart. */
#pragma once

#include "algebra/matrix.h"
#include "model/model.h"

typedef struct step_list {
    size_t count;
    uint32_t *state, *next, *outcome; /* `state` never falls */
    /* Dense columns: given the state; the target's over the behaviour's; 0 at an end, else 1. */
    matrix *probability, *ratio, *goes_on;
} step_list;

size_t start_state_count(const model *m);
/* The states are in rising order. Without `restarts` an end is one step, to any state. */
step_list steps_from(algebra algebra, const model *m, const uint32_t *states, size_t count,
                     bool restarts);
step_list steps_picked(const step_list *all, const uint32_t *picked, size_t count);
