/* What `check` and `region` share for the second moments of a linear rule. */
#pragma once

#include "linear/second_moment_cover.h"
#include "prover/prover.h"

/* nullptr if the exact test applies; else why not, as a clause. */
const char *moments_obstacle(job *job, const problem *p, const dynamics *mean);
/* nullptr if the updates overflow. */
moments *moments_of_problem(const problem *p, const dynamics *mean, double *work);
bool ode_is_stable(const problem *p, const dynamics *mean); /* so that short steps are */

/* Evidence; see proof/second_moment.h. The signs are those of one of the knots. */
void put_moment_precision(value *evidence, const moments *m);
void put_knot(value *knot, const probe *found);
void put_signs(value *evidence, const probe *found);
/* Refuses at once evidence that the checker could not afford to test at this many points. */
void require_affordable_moments(job *job, const moments *m, double points);
