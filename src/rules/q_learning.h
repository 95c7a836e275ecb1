/* Q-learning's update, which with a discount of 1 and a reward rate is differential Q-learning's.
 */
#pragma once

#include "rules/rule.h"

dynamics *q_learning_dynamics(algebra algebra, const problem *p);
extern const struct sampled_rule Q_LEARNING_SAMPLED;
