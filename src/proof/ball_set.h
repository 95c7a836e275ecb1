/* Sets of matrices for the checker, and the steps that keep their joint spectral radius. */
#pragma once

#include "proof/jsr_bounds.h"

/* Up to this many entries a set is exact too. Past it, an entry is only known to the last bit of
 * its double, since printing a million shortest decimals takes seconds. */
enum { MOST_EXACT_ENTRIES = 50000 };

ball_set ball_set_of_tensor(job *job, const tensor *matrices); /* as read_matrices gives them */
ball_set ball_set_of_rationals(job *job, fmpq_mat_struct **exact, size_t count);
/* The diagonal block of each matrix on these rows, which must be distinct. */
ball_set ball_set_block(job *job, const ball_set *set, const uint32_t *rows, size_t size);
/* S A S^-1 for each A of an exact set. Rejects a singular S. */
ball_set ball_set_similar(const proof *p, const ball_set *set, const fmpq_mat_t basis);
/* Whether the matrices surely are equal, or each other's negative. */
bool ball_set_repeats(job *job, const ball_set *set, size_t first, size_t second);
/* One of the matrices, as tightly as the precision and the set allow. */
const arb_mat_struct *ball_set_member(job *job, const ball_set *set, size_t index, slong precision);

double ball_set_entries(const ball_set *set);
/* For job_charge: one product of two of the matrices. */
double ball_set_product_seconds(const ball_set *set, slong precision);
