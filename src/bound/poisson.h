/* Fits a Lyapunov function to a trajectory, by solving Poisson equations over the phases. */
#pragma once

#include "rules/q_drift.h"

typedef struct fitted {
    q_lyapunov function;
    q_drift drift;
    double rate, scale; /* the limits of those of q_drift.h; `rate` is not positive on failure */
} fitted;

/* `norm` has a form and multipliers, and the result's form is that one padded to the table's width.
 * With one phase nothing else is needed. Otherwise a rate above `enough` ends the work. */
fitted fit_to_phases(const q_samples *t, const q_lyapunov *norm, double step, double enough);
