/* Solves with sI + L, where -L generates a Markov chain and s is complex.
 *
 * Each pivot comes from its row's sum, which is carried along, and not from the diagonal. So no
 * slow rate is lost against a fast one, as it is in LAPACK's and KLU's factors. */
#pragma once

#include "algebra/matrix.h"

#include <complex.h>

typedef struct elimination elimination;

/* Plans the work for L's pattern. A sparse L stays sparse unless it would fill in. */
elimination *elimination_new(job *job, const matrix *base);
bool elimination_is_affordable(const elimination *e);
bool elimination_is_cheap(const elimination *e); /* a large matrix with little fill */
/* `leak` is L e. Refuses work that is not affordable. Returns the largest ratio of the rest of a
 * row to its pivot, by which rounding errors may grow: at most about 1 for a dominant diagonal. */
double elimination_factor(elimination *e, const double *leak, double complex shift);
/* Overwrites `count` right-hand sides, which lie one after the other. */
void elimination_solve(const elimination *e, double complex *x, size_t count);
