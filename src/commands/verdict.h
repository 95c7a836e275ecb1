/* What `check` and `region` share: the questions, the verdicts, and how one follows from another.
 */
#pragma once

#include "base/verdict.h"
#include "rules/rule.h"

typedef enum question { ODE_QUESTION, SAMPLED_QUESTION, MEAN_QUESTION } question;

const char *verdict_name(verdict v);
const char *question_name(question q);
question question_asked(const problem *p);

/* Each judges the mean dynamics: the ODE, or the averaged update at a constant step. It puts its
 * figures, `reason` and `advice` in the result, and `fixed_point` if those dynamics have one limit.
 * command_check derives the rest. */
verdict check_linear(job *job, const problem *p, const dynamics *mean, value *result);
verdict check_switching(job *job, const problem *p, const dynamics *mean, value *result);
void check_linear_require_size(job *job, const problem *p, size_t size); /* of the dynamics */
