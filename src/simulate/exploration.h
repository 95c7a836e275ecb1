/* Behaviours that follow the weights: epsilon-greedy, and softmax. */
#pragma once

#include "simulate/engine.h"

exploration exploration_of(const problem *p);

/* Chooses the row of the walk to draw from, and keeps the state's `likely` pair up to date. `coin`
 * is 16 fresh bits. Under epsilon-greedy, nothing more is drawn unless it is at the cut or a greedy
 * action must be picked among several. */
walk_row choose_row(const engine *e, run *r, double scale, uint32_t state, uint16_t coin);
