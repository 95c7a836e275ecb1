/* The last n steps of a trajectory as one sample: from the first state to the last, with the sum of
 * the rewards and the product of the ratios. */
#pragma once

#include "base/fields.h"
#include "simulate/engine.h"

window *window_new(job *job, size_t length);
void pass_window(fields *f, window *w);
bool window_is_possible(const window *w, size_t rows);
void window_clear(window *w);
/* Takes in one more step. From the nth on, the result spans the last n. */
sample window_slide(window *w, sample step);
/* As `loop` on one run's block, but each sample spans the run's window. */
size_t window_block(const engine *e, block_loop *loop, run *r, block b);
