/* Limited-memory BFGS, in a form that lets the objective keep its best point itself. */
#pragma once

#include "base/job.h"

/* Returns the value at `point` and sets `gradient`, or returns infinity outside the domain. */
typedef double objective(void *data, const double *point, double *gradient);

/* Moves `point` downhill with at most `evaluations` calls. Its entries should be of order 1. */
void descend(job *job, objective *function, void *data, size_t count, int evaluations,
             double *point);
