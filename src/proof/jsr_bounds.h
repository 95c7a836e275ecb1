/* The kinds of evidence for an upper bound on a joint spectral radius. A new one is a file in this
 * folder and a row of the table in jsr_upper.c. */
#pragma once

#include "proof/evidence.h"

/* Square matrices, each entry within its ball. An entry that is zero is exactly so. */
typedef struct ball_set {
    size_t size, count;
    arb_mat_struct **matrices;
    slong precision;         /* to compute with */
    fmpq_mat_struct **exact; /* the same matrices, or nullptr */
} ball_set;

/* Sets `upper` to a ball whose top is at least the JSR of every set within the block's balls, or
 * rejects the evidence. Of `p` it uses only the job and the source, and it charges its work.
 *
 * A finder's block may be nonnegative where this one differs from it by signs. So a kind for
 * nonnegative matrices takes the entries' absolute values, which cannot lower the JSR. */
typedef void jsr_upper_bound(const proof *p, const value *evidence, const ball_set *block,
                             arb_t upper);

jsr_upper_bound by_row_sums;
jsr_upper_bound by_common_form;
jsr_upper_bound by_polytope, by_elliptic_polytope, by_monotone_polytope;
