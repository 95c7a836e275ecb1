/* Bounds on a joint spectral radius from evidence. docs/jsr.md has the format and the arguments. */
#pragma once

#include "proof/ball_set.h"

/* Indices into a set; the first factor is applied first. */
typedef struct factors {
    size_t length;
    const uint32_t *index;
} factors;

/* Read as shortest decimals. `upper` may be infinite. */
typedef struct jsr_bounds {
    double lower, upper;
} jsr_bounds;

/* For every set within the balls, the JSR is at most `upper`, and the product's spectral radius to
 * the power 1 / length is at least `lower`. Otherwise it rejects. Of `p` it uses only the job and
 * the source. */
jsr_bounds jsr_proved_bounds(const proof *p, const ball_set *set, const value *product,
                             const value *evidence);

/* ---- The steps for one diagonal block ---- */

/* Sets `lower` to a ball whose bottom is at most the product's rate, from the block's `lower`. */
void jsr_block_lower(const proof *p, const value *evidence, const ball_set *block, factors product,
                     arb_t lower);
/* From the block's `upper`, and its `stand_ins` and `scaling` if it has them. */
jsr_upper_bound jsr_block_upper;

/* The exact set in the evidence's `basis`. */
ball_set ball_set_in_basis(const proof *p, const ball_set *block, const value *evidence);
/* A list of whole numbers below `limit`. */
uint32_t *indices_of(const proof *p, const value *list, const char *key, size_t limit);
/* The product to the evidence's `power`, which it returns, at the evidence's `precision`. */
ulong product_power(const proof *p, const value *evidence, const ball_set *block, factors product,
                    arb_mat_t result);
/* Replaces a nonnegative exact number by its root of the degree `power` times `length`. */
void take_root(arb_t x, ulong power, size_t length, slong precision);

enum { LONGEST_PRODUCT = 100000 };
