/* Behaviours that follow the weights: epsilon-greedy, and softmax. */
#pragma once

#include "simulate/engine.h"

exploration exploration_of(const problem *p);

/* Draws an available action, and keeps the state's `likely` action up to date. `coin` is 16 fresh
 * bits. Under epsilon-greedy, a coin above the cut and a lone greedy action draw nothing more. */
uint32_t choose_action(const engine *e, run *r, double scale, uint32_t state, uint16_t coin);
