/* Stretches of a path that have one verdict throughout, shown without a grid.
 *
 * Between two probes let X, the step and the excess (step times shift) move in a straight line.
 * Then step L X is a cubic, and positive definite all the way if its four Bernstein coefficients
 * are. While it is, no X_s can turn from positive definite to anything else, or back. */
#pragma once

#include "linear/second_moment.h"

/* Probes with one verdict, in order along the path, each joined to the next in that way. */
typedef struct moment_cover {
    probe **knots;
    size_t count;
    bool from_zero;   /* the steps from 0 to the first knot are covered too */
    bool to_infinity; /* and so are all steps beyond the last */
} moment_cover;

/* The line runs through the probes' forms times this. */
double knot_scale(const probe *knot, size_t part);

moment_cover cover_from(probe *first);
/* Extends a stable cover to `limit`, which may be infinite, or else to the first edge on the way.
 * If that is sharp, the cover reaches its `inside`. */
moment_edge cover_towards(const moment_path *path, moment_cover *cover, double limit);
/* As much as can be covered, from `lower` on, of a stretch that should be unstable. */
moment_cover growing_cover(const moment_path *path, double lower, double upper);
/* Whether one set of forms shows growth at this place and at every later one. */
bool grows_from_here_on(const moment_path *path, double at);

/* The steps below which all are stable. Needs a path along the step. */
typedef struct safe_steps {
    moment_cover cover; /* has no knots if no step was shown to be stable */
    moment_edge edge;
} safe_steps;

safe_steps first_stable_steps(const moment_path *path, probe *hint);
