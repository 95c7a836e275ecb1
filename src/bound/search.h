/* The finders for sampled Q-learning's second moments. Each proposes evidence for the checker. */
#pragma once

#include "rules/q_curve.h"

/* For one drift: in a quick search, and in one that the user has asked for. */
static const double QUICK_OPERATIONS = 1e8, MOST_OPERATIONS = 5e9;

typedef enum search_outcome { FOUND, NOT_FOUND, LEAVES_SPAN, TOO_LARGE } search_outcome;

/* Why no search can begin, if one drift may take `operations`; NOT_FOUND if one can. */
search_outcome search_obstacle(job *job, const problem *p, double operations);
/* The whole search takes several times `operations`. */
search_outcome find_bounded_moments(job *job, const problem *p, double operations, value *evidence);
/* There must be no obstacle: here `operations` only limits the tuning. `centre` is close to the
 * fixed point, and the curve comes from floating point. */
search_outcome find_error_curve(job *job, const problem *p, const matrix *centre, double operations,
                                q_curve *curve, value *evidence);
