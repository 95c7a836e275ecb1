/* Solves base x = drive + gain max(choices x + offset), with the maximum taken within each group.
 */
#pragma once

#include "switching/family.h"

/* The solution is unique if the family is stable, as it must be. NULL if none was found to within
 * rounding, or in time. */
double *family_fixed_point(job *job, const family *f, const double *drive, const double *offset);
