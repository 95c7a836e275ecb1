/* A model's probabilities as normalised matrices, in any field. Rows go by the chain's visited
 * states or pairs; columns by all of the model's states. */
#pragma once

#include "algebra/matrix.h"
#include "model/chain.h"

/* What one step does from each row. */
typedef struct transitions {
    matrix *next;   /* rows x states: the probability of going on to each state */
    matrix *ends;   /* a column: the probability that the episode ends instead */
    matrix *reward; /* a column: the expected reward */
} transitions;

transitions pair_transitions(algebra algebra, const chain *c);
transitions state_transitions(algebra algebra, const chain *c, policy_weight *policy);
/* `next`, where an episode's end leads on to a start state. Frees the matrix that it replaces. */
void transitions_restart(transitions *step, const model *m);

/* Columns that sum to 1: `sampling`, or else the behaviour's stationary distribution. */
matrix *state_distribution(algebra algebra, const chain *c);
matrix *pair_distribution(algebra algebra, const chain *c);
matrix *start_distribution(algebra algebra, const model *m); /* a sparse row over all states */

/* Keeps the columns of the visited states. Uses `next` up. */
matrix *among_visited(const chain *c, matrix *next);
