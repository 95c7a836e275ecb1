/* Evidence for the rate of one product of a block. */
#pragma once

#include "jsr/reduce.h"

typedef struct witness {
    double rate;     /* as the checker proves it, in the block's scale */
    bool is_sharp;   /* it is the product's rate but for rounding, whatever floating point said */
    value *evidence; /* a tree of its own, for the block's `lower` */
} witness;

witness witness_of_product(job *job, const block *b, product p);
/* Whether that takes a small part of a second. */
bool witness_is_cheap(const block *b, product p);
/* For a block of one matrix: fills the block's `upper`, and returns its bound in the block's scale,
 * or infinity. */
double bound_by_power(job *job, const block *b, double target, value *upper);
/* What the checker makes of a block's evidence for the upper bound; infinite if it rejects it. */
double checked_upper(job *job, const block *b, const value *evidence);
