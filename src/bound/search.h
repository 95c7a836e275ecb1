/* The finders for sampled Q-learning's second moments. Each proposes evidence for the checker. */
#pragma once

#include "rules/q_curve.h"

typedef enum search_outcome { FOUND, NOT_FOUND, LEAVES_SPAN, TOO_LARGE } search_outcome;

/* Neither searches unless one drift takes at most `operations`; the whole takes several times it.
 */
search_outcome find_bounded_moments(job *job, const problem *p, double operations, value *evidence);
/* `centre` is close to the fixed point. The curve is from floating point. */
search_outcome find_error_curve(job *job, const problem *p, const matrix *centre, double operations,
                                q_curve *curve, value *evidence);
/* What stops both before they begin; NOT_FOUND if nothing does. */
search_outcome search_obstacle(job *job, const problem *p, double operations);
