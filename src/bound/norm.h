/* Chooses the form and the multipliers of a Lyapunov function for independent samples. */
#pragma once

#include "rules/q_drift.h"

typedef struct norm_goal {
    double step;
    double operations; /* about as many as the search may take */
    double enough;     /* a rate that ends the search; may be infinite */
    /* With these the search goes on to make the error bound small: e e' at the start, the update's
     * second moment at the centre, and the sum of the run's steps. */
    const matrix *initial, *noise;
    double duration;
} norm_goal;

/* The table has one phase and no constant. `form` is nullptr if no function was found to fall. */
q_lyapunov find_norm(const q_samples *t, const norm_goal *goal);
