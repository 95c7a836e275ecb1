/* What differential TD with features takes from TD. */
#pragma once

#include "rules/rule.h"
#include "simulate/engine.h"

dynamics *td_dynamics(algebra algebra, const problem *p);
const rule_loops *td_loop_for(const learner *l);
bool td_is_idle(const problem *p, const sample *s);
