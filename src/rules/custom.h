/* A user's own linear rule, whose A and b for each transition are part of the model. */
#pragma once

#include "algebra/jumps.h"
#include "model/steps.h"
#include "rules/rule.h"

/* Sets the problem's weights, or refuses. */
void fit_custom(job *job, problem *p);
/* Sets the size and the factors: in the coordinates of the dynamics, or else on all weights. */
void put_custom_factors(const problem *p, const step_list *steps, bool on_span, jump_system *s);

extern const struct sampled_rule CUSTOM_SAMPLED;
