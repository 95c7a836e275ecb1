/* Where the mean dynamics of a rule with a maximum come to rest. `mean` is in doubles. */
#pragma once

#include "rules/rule.h"

/* For stable dynamics, which have just one. nullptr if it could not be computed. */
const double *only_fixed_point(job *job, const problem *p, const dynamics *mean);
/* For any dynamics, with little effort. It need not be unique, nor attract. nullptr if none is
 * found.
 */
const double *some_fixed_point(job *job, const problem *p, const dynamics *mean);

/* For a table at discount 1 without regularisation: what becomes of policies that never end. */
typedef enum endless_policies {
    NO_ENDLESS_POLICY,     /* or the problem is of another kind */
    ENDLESS_POLICIES_LOSE, /* without bound, and some policy ends from every state */
    ENDLESS_POLICIES_MAY_PAY
} endless_policies;
endless_policies endless_policies_of(job *job, const problem *p);
