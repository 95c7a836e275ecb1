/* A common form V, quadratic or a sum of squares, as evidence. docs/jsr-quadratic.md has the
 * proofs.
 */
#pragma once

#include "proof/jsr_bounds.h"

/* Returns only if the evidence gives a positive definite V, of degree 2 `power`, such that for each
 * generator G and each x other than 0,
 *
 *     V(x + step G x) < (1 + step growth) V(x),    or at step 0,    V' < growth V along x' = G x.
 *
 * The step must not be negative. At growth 0, this proves the switched system stable. */
void require_common_form(const proof *p, const value *evidence, const ball_set *generators,
                         const arb_t step, const arb_t growth);
