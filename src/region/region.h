/* `region`: the verdict of `check` for every value of one parameter. */
#pragma once

#include "rules/rule.h"

void command_region(job *job, const problem *p, value *result);
