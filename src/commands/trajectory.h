/* The records of `simulate --mean --output` for a rule with a maximum. Each has the weights, the
 * greedy policy, and the stochastic policy under which the next step of the error is linear. */
#pragma once

#include "rules/rule.h"
#include "simulate/ensemble.h"

#include <stdio.h>

/* As run_mean, but writes the records itself: every step's, if the run is short. */
void write_trajectory(job *job, const problem *p, FILE *csv, run_result *ending, value *result);
