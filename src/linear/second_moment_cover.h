/* Stretches of a path that have one verdict throughout, shown without a grid.
 *
 * Between two probes let X, the step and the excess (step times shift) move in a straight line.
 * Then step L X is a cubic, and positive definite all the way if its four Bernstein coefficients
 * are. While it is, no X_s can turn from positive definite to anything else, or back. */
#pragma once

#include "linear/second_moment.h"

/* Probes with one verdict, by rising place, each joined to the next in that way. */
typedef struct moment_cover {
    const probe **knots;
    size_t count;
    bool from_zero; /* the steps from 0 to the first knot are covered too */
} moment_cover;

/* The line runs through the probes' forms times this. */
double knot_scale(const probe *knot, size_t part);

moment_cover cover_from(const probe *first);
/* Extends the cover up to `last`, as far as it can. Returns NULL if it got there, and otherwise
 * the probe that stopped it: one with another verdict, if there is such a one. */
probe *cover_extend(const moment_path *path, moment_cover *cover, probe *last);

/* The steps below which all are stable. Needs a path along the step. */
typedef struct safe_steps {
    moment_cover cover; /* has no knots if no step was shown to be stable */
    moment_edge edge;   /* if it is sharp, the cover reaches its `inside` */
} safe_steps;

safe_steps first_stable_steps(const moment_path *path, probe *hint);
