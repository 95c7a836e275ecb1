/* The characteristic polynomial of a linear rule, in a variable for which stable means left of the
 * imaginary axis. */
#pragma once

#include "proof/evidence.h"

/* It is a constant factor, whose verdict is `common`, times fixed + eta slope. */
typedef struct characteristic {
    verdict common;
    arb_poly_struct *fixed, *slope;
    slong degree; /* a leading coefficient that vanishes is a root on the boundary */
    slong precision;
    /* Nonzero if the coefficients are exact integers; products of two are exact at this precision.
     * Then `fixed` and `slope` have no common factor. */
    slong exact_precision;
} characteristic;

characteristic characteristic_over_eta(const proof *p);
fmpz_poly_struct *integers_of(const proof *p, const arb_poly_t exact);
