/* The parts of `check`, each of which judges one kind of problem. */
#pragma once

#include "prover/prover.h"

/* Each judges the mean dynamics: the ODE, or the averaged update at a constant step. It puts its
 * figures, `reason` and `advice` in the result, and `fixed_point` if those dynamics have one limit.
 * command_check derives the rest. */
verdict check_linear(prover *pr, const dynamics *mean);
verdict check_switching(prover *pr, const dynamics *mean);
verdict check_average_control(prover *pr, const dynamics *mean); /* by either, or by a theorem */
void check_linear_require_size(job *job, const problem *p, size_t size); /* of the dynamics */

/* The verdict on the sampled run at a constant step, with its `reason` and `advice` put before
 * those on the mean dynamics. It is proved if the prover has kept evidence for it. */
verdict check_sampled(prover *pr, const dynamics *mean, verdict of_mean);
verdict check_convex_update(prover *pr); /* its part that holds under any behaviour */
verdict check_moments(prover *pr, const dynamics *mean, verdict of_mean); /* for a linear rule */
/* Only `second_moment_growth`, where it is cheap, for a run that is known to be stable. */
void put_moment_growth(job *job, const problem *p, const dynamics *mean, value *result);
void prefix_text(job *job, value *result, const char *key, const char *sentence);
