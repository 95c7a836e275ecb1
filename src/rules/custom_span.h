/* The directions in which a user's own rule can move its weights. */
#pragma once

#include "rules/problem.h"

/* With U = [A b] of a transition, the weights are their start plus `basis` x, and x moves by the
 * rows `pivots` of U.
 *
 * Where each row of every U is either free of eta or a multiple of it, as on two time scales, U is
 * a diagonal matrix times one without eta. That diagonal then goes into the basis, so that what the
 * rule conserves is left out even if it depends on eta. Either way the dynamics are affine in eta.
 */
typedef struct update_span {
    feature_span exact; /* in rationals, without that diagonal */
    bool *is_scaled;    /* for each weight, by eta; nullptr if the rule is not of that form */
} update_span;

/* Entry (row, column) of one part of an outcome's [A b]. */
static inline number update_entry(const own_update *u, int part, size_t outcome, size_t row,
                                  size_t column) {
    const numbers *table = column < u->size ? &u->a[part] : &u->b[part];
    size_t index = outcome * u->size + row;
    return table->count ? numbers_at(table, column < u->size ? index * u->size + column : index)
                        : (number){0, nullptr};
}

/* Of the transitions that a run keeps making. */
const update_span *update_span_of(job *job, const problem *p);
