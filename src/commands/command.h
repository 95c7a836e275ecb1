/* The commands behind the public functions. Each fills `result`, which for a command on a rule
 * already has `parameters` and `notes`.
 *
 * The text form leads with these keys, where they are set: `summary` (one line that starts with
 * the verdict, if there is one), `question`, `reason` and `advice` (full sentences). */
#pragma once

#include "base/reader.h"
#include "check/check.h"
#include "region/region.h"

void command_inspect(job *job, const model *m, value *result);
/* For two parameters in --over. Gives the problem of one of its rows. */
const problem *command_region_map(job *job, const model *m, const settings *s, value *result);
void command_bound(job *job, const problem *p, value *result);
void command_simulate(job *job, const problem *p, value *result);
void command_jsr(job *job, const settings *s, const tensor *matrices, value *result);
void command_verify(job *job, const char *path, value *result);
void command_compare(job *job, const model *m, const settings *s, value *result);
void command_rules(value *result);
void command_search(job *job, const model *m, const settings *s,
                    value *result); /* m may be nullptr */
