/* What `region` says of its stretches. */
#pragma once

#include "prover/stretches.h"

typedef enum region_method {
    BY_CROSSINGS,
    BY_PIECES,
    BY_EQUAL_WEIGHTS,
    BY_RUN_ALONE
} region_method;

/* Puts `summary`, `reason`, `advice` and `crossings`. `answer` is what put_stretches gave. */
void explain_region(job *job, const problem *p, const region *answer, const region *of_mean,
                    region_method method, value *result);
