/* What `check` shows of a small switching problem by listing its modes, one for each policy. */
#pragma once

#include "io/file.h"
#include "rules/rule.h"

/* Refuses --modes or --lyapunov where they do not apply or the modes are too many. Gives the file
 * of --modes, or nullptr. */
output *modes_prepare(job *job, const problem *p, const dynamics *mean);
/* As a set of matrices that `jsr` reads, with the policy of each. */
void write_modes(job *job, const problem *p, output *file, value *result);
/* Puts `lyapunov`. Its default rate comes from the result's `jsr`. */
void put_lyapunov(job *job, const problem *p, const dynamics *mean, value *result);
