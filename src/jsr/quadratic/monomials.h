/* The monomials m(x) of one degree, ordered by their last variable, then by the one before it, and
 * so on: x0 x0, x0 x1, x1 x1, x0 x2, ... */
#pragma once

#include "sdp/sdp.h"

typedef struct monomials monomials;

double monomial_count(size_t variables, size_t degree);
monomials *monomials_new(job *job, size_t variables, size_t degree);

/* The L of m(x + step G x) = m(x) + step L m(x), or at step 0 of m' = L m along x' = G x. */
void lift_generator(job *job, const monomials *m, double step, const double *generator,
                    double *lifted);
/* The diagonal F with |F m(x)| = |x|^degree. */
double *euclidean_factor(job *job, const monomials *m);
/* A basis of the symmetric N with m(x)' N m(x) = 0 for all x. */
sdp_swap *vanishing_forms(job *job, const monomials *m, size_t *count);
