/* Several steps of a chain at once. */
#pragma once

#include "algebra/matrix.h"

/* The chain P with a column r of rewards. */
typedef struct reward_chain {
    matrix *moves, *reward;
} reward_chain;

/* P^n and r + P r + ... + P^(n-1) r, for n >= 1. P^n is found without subtraction, so each entry is
 * accurate however small. Gives `step` itself for n = 1, and else frees its moves. */
reward_chain reward_chain_power(reward_chain step, uint64_t n);
