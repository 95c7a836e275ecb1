/* Characteristic polynomials and resultants, exactly or in balls. */
#pragma once

#include "algebra/matrix.h"
#include "base/exact.h"

/* det(zI + m), whose roots are the eigenvalues of -m. */
fmpq_poly_struct *exact_characteristic(const matrix *rationals);
arb_poly_struct *ball_characteristic(const matrix *balls);
double characteristic_seconds(const matrix *m); /* what either will charge */

/* Turns the values at the nodes into the coefficients of the polynomial through them. */
void interpolate(algebra algebra, const void *nodes, void *values, size_t count);

/* Let the sum of t^j terms[j](z) be E(z^2) + z O(z^2), of the given formal degree. This is the
 * product of its first and last coefficients and the resultant of E and O, as a polynomial in t: it
 * vanishes just where two roots (or one, taken twice) sum to zero, or the degree drops. It comes
 * with each root once, and is zero if every t is such a place. */
fmpz_poly_struct *boundary_polynomial(job *job, const fmpz_poly_struct *terms, size_t count,
                                      slong degree);
/* The same in balls, with repeated roots, but less those at 0 that the exact zeros imply. */
arb_poly_struct *ball_boundary_polynomial(algebra balls, const arb_poly_struct *terms, size_t count,
                                          slong degree);
/* The sum of t^j terms[j]. */
void sum_of_terms(arb_poly_t sum, const arb_poly_struct *terms, size_t count, const arb_t t,
                  slong precision);
void make_squarefree(job *job, fmpz_poly_t p);
