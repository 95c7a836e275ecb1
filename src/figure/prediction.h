/* The averaged update along a run of any length. */
#pragma once

#include "rules/rule.h"

typedef void prediction_reader(void *data, uint64_t step, const double *weights,
                               double reward_rate);

/* Calls `read` at step 0 and at log-spaced steps, up to the last or an overflow. Linear dynamics
 * leap over many steps at their mean size; others end early once about a second's work is done. */
void predict(job *job, const problem *p, prediction_reader *read, void *data);
