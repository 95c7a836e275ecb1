/* `check`: from the verdict on the mean dynamics to the answer to the question asked. */
#pragma once

#include "rules/rule.h"

void command_check(job *job, const problem *p, value *result);
/* What `check` says with these settings, in about that time at most. */
const value *quick_check(job *job, const model *m, settings s, double seconds);
