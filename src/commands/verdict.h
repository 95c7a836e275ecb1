/* What `check` and `region` share: the questions, the verdicts, and how one follows from another.
 */
#pragma once

#include "commands/prover.h"

/* Puts `verdict`, `question`, `mean_verdict` and `proved`, as they follow from the verdict on the
 * mean dynamics. Returns the first. */
verdict put_verdicts(const problem *p, verdict of_mean, bool is_proved, value *claim);

/* Each judges the mean dynamics: the ODE, or the averaged update at a constant step. It puts its
 * figures, `reason` and `advice` in the result, and `fixed_point` if those dynamics have one limit.
 * command_check derives the rest. */
verdict check_linear(prover *pr, const dynamics *mean);
verdict check_switching(prover *pr, const dynamics *mean);
void check_linear_require_size(job *job, const problem *p, size_t size); /* of the dynamics */
