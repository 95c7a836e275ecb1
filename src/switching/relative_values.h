/* Solves x = drive - rate + gain max(choices x) for x and the number `rate`, where the base is the
 * identity and each policy's gain times its choices is a stochastic matrix. */
#pragma once

#include "switching/family.h"

/* One of the solutions, which a constant can shift. nullptr if none was found to within rounding.
 */
double *relative_values(job *job, const family *f, const double *drive, double *rate);
