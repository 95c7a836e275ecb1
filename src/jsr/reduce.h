/* From a set to its diagonal blocks, each ready for floating point. */
#pragma once

#include "jsr/set.h"
#include "proof/jsr.h"

typedef struct block {
    ball_set balls;  /* as the checker will see it */
    value *evidence; /* its place in the whole, with `rows` and any `stand_ins` */

    /* Matrix k of `set` is, but for its sign, matrix member[k] of `balls`, with entry [i][j] times
     * 2^(row_exponent[j] - row_exponent[i] - exponent), and negated if one of i and j is. */
    matrix_set set;
    uint32_t *member;
    long exponent, *row_exponent;
    bool *is_negated;
} block;

typedef struct block_list {
    size_t count;
    block *items;
} block_list;

/* Puts `blocks` into the evidence. */
block_list reduce_to_blocks(job *job, const ball_set *set, value *evidence);

/* balance.c: fills `set`, the exponents and the signs, from the balls and `count` members. */
void block_balance(job *job, block *b, size_t count);
void block_put_scaling(const block *b, bool transposed, value *evidence);

/* subspace.c: a basis S in which each S A S^-1 is block triangular, or nullptr if none is found. */
fmpq_mat_struct *triangular_basis(job *job, const ball_set *exact);
