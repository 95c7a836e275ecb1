/* A bound on Q-learning's root mean square error after k steps, as docs/error-bounds.md derives it:
 *
 *     sqrt(q^k initial + (1 - q^k) level) + offset,   where q = 1 - shrink. */
#pragma once

#include "rules/q_drift.h"

/* All are at least 0, and rounded to the safe side if they come from balls. */
typedef struct q_curve {
    double initial, level, offset;
    double shrink; /* at most 1 */
} q_curve;

/* The 1 x 1 constants of q_drift.h. */
typedef struct q_constants {
    const matrix *step, *rate, *scale, *source, *slack;
} q_constants;

/* The distance to the table's centre. */
q_curve q_curve_of_drift(const q_samples *t, const q_drift *d, const q_constants *c);
/* The distance from the centre to the fixed point, from the constants of the mean ODE. */
double q_curve_offset(job *job, const q_constants *c);
/* For a table whose updates are convex combinations, and so never leave one interval. */
q_curve q_curve_of_interval(job *job, const problem *p);

/* Each is rounded up, also as printed, and may be infinite. */
double q_curve_at(job *job, const q_curve *curve, uint64_t steps);
double q_curve_geometric_term(job *job, const q_curve *curve, uint64_t steps);
double q_curve_floor(job *job, const q_curve *curve);
double q_curve_rate(job *job, const q_curve *curve); /* sqrt(q) */
