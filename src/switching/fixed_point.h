/* Solves base x = drive + gain max(choices x + offset), with the maximum taken within each group.
 */
#pragma once

#include "switching/family.h"

/* The solution is unique if the family is stable, as it must be. nullptr if none was found to
 * within rounding, or in time. */
double *family_fixed_point(job *job, const family *f, const double *drive, const double *offset);
/* For a monotone family in which a policy that is not stable is never the best: from one that is.
 */
double *family_fixed_point_from(job *job, const family *f, const double *drive,
                                const double *offset, uint32_t *policy);
/* For any family, with little effort. */
double *family_some_fixed_point(job *job, const family *f, const double *drive,
                                const double *offset);
