/* Chains on which differential TD is unstable. Its matrix is L + u e', for a Laplacian L and a
 * positive u, and scaling reaches any such pair. So the search raises the largest angle of an
 * eigenvalue, which past 90 degrees is instability. */
#pragma once

#include "base/exact.h"
#include "search/ascent.h"

typedef struct chain_search {
    size_t states;
    number most_ratio; /* of two sampling probabilities; may be infinite */
    double power;      /* the clock's weights are the probabilities to this power */
} chain_search;

/* Heights are angles in degrees. */
landscape chain_landscape(job *job, const chain_search *search);

typedef struct exact_chain {
    fmpq_mat_struct *transitions;
    fmpq *distribution;
    double eta, angle, ratio;
} exact_chain;

/* The chain of a summit in the fewest digits that keep it unstable, in floating point. */
bool round_chain(job *job, const chain_search *search, const double *x, exact_chain *rounded);
