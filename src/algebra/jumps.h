/* A Markov jump linear system. At node from[o], outcome o comes with its probability, leads to node
 * to[o], and multiplies x by I - step G, where
 *
 *     G = diag(decay) + sum over k < rank of (row o of left[k])' (row o of right[k]).
 *
 * Independent samples have one node. */
#pragma once

#include "algebra/matrix.h"

typedef struct jump_system {
    size_t size, nodes, outcomes, rank;
    uint32_t *from, *to; /* `from` never falls */
    matrix *probability; /* a dense column */
    matrix **left, **right;
    matrix *decay; /* a dense column */
    /* In doubles, or else nullptr: for each outcome, the length of the terms whose difference is
     * its row of right[0]. Its rounding error is in proportion to that. */
    double *uncancelled;
    /* A run can leave the system, so that a node's probabilities may sum to less than 1. Otherwise
     * they sum to 1, and every node leads to every other. */
    bool is_transient;
} jump_system;

/* A run's second moments stay bounded if those of each part decay, and grow if any part's do. */
enum { MOST_JUMP_PARTS = 3 };
typedef struct jump_parts {
    size_t count;
    jump_system part[MOST_JUMP_PARTS];
} jump_parts;
