/* On which side of the imaginary axis a real polynomial's roots lie. */
#pragma once

#include "base/exact.h"
#include "base/verdict.h"

/* STABLE if, for every polynomial within the balls, there are `degree` roots and all lie left of
 * the axis; UNSTABLE if each has a root right of it; else UNDECIDED. */
verdict ball_verdict(job *job, const arb_poly_t p, slong degree, slong precision);
/* Also MARGINAL, if none lies to the right but one is on the axis. A degree below `degree` counts
 * as a root on the axis, at infinity. */
verdict exact_verdict(job *job, const fmpz_poly_t p, slong degree, slong precision);
verdict verdict_of_product(verdict a, verdict b);
