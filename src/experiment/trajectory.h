/* More columns for `simulate --mean --output` of a rule with a maximum: the greedy policy, and the
 * stochastic policy under which the next step of the error is linear. */
#pragma once

#include "rules/rule.h"

#include <stdio.h>

typedef struct trajectory trajectory; /* for one run */

/* nullptr where there are no such columns. Puts `error_origin`, or a note. */
trajectory *trajectory_new(job *job, const problem *p, value *result);
size_t trajectory_width(const trajectory *t);
void write_trajectory_names(FILE *csv, const trajectory *t); /* each after a comma */
void trajectory_read(trajectory *t, const double *coordinates, double *columns);
