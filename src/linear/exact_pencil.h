/* The characteristic polynomial of base + eta left right', for the finder of exact regions. Nothing
 * here is rigorous: from balls it takes the midpoints. */
#pragma once

#include "algebra/matrix.h"
#include "base/exact.h"
#include "base/verdict.h"

/* It is a factor that eta does not move, times fixed + eta slope. Stable roots lie to the left. */
typedef struct exact_pencil {
    job *job;
    fmpz_poly_struct *fixed, *slope; /* next to each other */
    slong degree, precision;
    verdict common;
    bool is_exact, has_step;
} exact_pencil;

/* The matrices are rationals or balls. `base` has `zero_modes` zero eigenvalues, of which eta moves
 * one. `step` is nullptr for the ODE. */
exact_pencil exact_pencil_of(const matrix *base, const matrix *left, const matrix *right,
                             size_t zero_modes, const number *step, slong precision);

/* With `lenient`, a root that is almost on the boundary counts as stable. */
verdict exact_pencil_verdict(const exact_pencil *p, const fmpq_t eta, bool lenient);
