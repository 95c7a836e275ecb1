/* The characteristic polynomial of a linear rule, in a variable for which stable means left of the
 * imaginary axis. */
#pragma once

#include "proof/evidence.h"

/* It is a constant factor, whose verdict is `common`, times the sum of t^j terms[j], where t is the
 * parameter that varies. */
typedef struct characteristic {
    verdict common;
    arb_poly_struct *terms;
    size_t term_count;
    slong degree; /* a leading coefficient that vanishes is a root on the boundary */
    slong precision;
    /* Nonzero if the coefficients are exact integers; products of two are exact at this precision.
     * Then the terms have no common factor. */
    slong exact_precision;
} characteristic;

characteristic characteristic_over_eta(const proof *p); /* where eta's term has rank one */
characteristic characteristic_over_parameter(const proof *p);
/* The verdict at every t in the ball; else UNDECIDED. */
verdict characteristic_verdict(job *job, const characteristic *c, const arb_t t);
/* Every crossing is a root of it. The characteristic polynomial must be exact. */
fmpz_poly_struct *characteristic_boundary(const proof *p, const characteristic *c);
fmpz_poly_struct *integers_of(const proof *p, const arb_poly_t exact);

/* ---- varying.c ---- */

/* Row j holds the coefficients of t^j in det(zI + A(t)), times a factor with no root in the range.
 * Over the step size, z is already the variable for which stable means left of the axis. */
matrix *varying_characteristic(const proof *p, algebra algebra);
/* At most the degree in t of the coefficient of z^(n - k) there. */
size_t varying_degree(const problem *p, const dynamics *mean, size_t k);
