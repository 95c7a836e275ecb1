/* The sampled run of a linear rule, as jump systems for the difference of two runs that see the
 * same samples. docs/sampled-runs.md says what the parts are. */
#pragma once

#include "algebra/jumps.h"
#include "rules/rule.h"

/* nullptr if the run is such a system; else what rules that out, such as "a trace". */
const char *jumps_obstacle(const problem *p);
/* How many outcomes the parts have at most, without building them. */
double jumps_outcomes(const problem *p);
double jumps_rank(const problem *p); /* likewise, the terms of one outcome */
/* In the field of `mean`, whose coordinates the first part has. The step is not part of them. */
jump_parts problem_jumps(const problem *p, const dynamics *mean);
