/* A rule for state values may defer a change: its weights are then the stored ones plus `pending`
 * times a direction. The next step's products need not wait for the change, and a trace need not
 * touch every weight. */
#pragma once

#include "simulate/weights.h"

enum { WIDEST_DEFERRED = 32 }; /* beyond it, the extra product costs more than the wait */

ALWAYS_INLINE const double *features_of_state(const learner *l, size_t state) {
    return l->features + state * l->width;
}

ALWAYS_INLINE bool defers_changes(const learner *l) {
    return l->lambda != 0 || (!l->tabular && l->width <= WIDEST_DEFERRED);
}

ALWAYS_INLINE const double *pending_direction(const learner *l) {
    return l->lambda != 0 ? second_vector(l) : features_of_state(l, l->scalars.pending_row);
}

/* Makes the pending change and multiplies out the trace's scale. Returns the trace's new bound. */
double settle_trace(double *weights, double *trace, size_t count, double pending, double scale,
                    double bound);
