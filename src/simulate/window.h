/* The last n steps of a trajectory as one sample: from the first state to the last, with the sum of
 * the rewards and the product of the ratios. */
#pragma once

#include "simulate/engine.h"

window *window_new(job *job, size_t length);
size_t window_size(const window *w); /* in bytes, all plain */
/* Draws the n - 1 steps that precede a run's first update, so that every later step makes one. */
void window_start(const engine *e, run *r);
/* As `loop` on a block with steps and no samples, but each sample spans the run's window. */
size_t window_block(const engine *e, block_loop *loop, run *r, block b);
