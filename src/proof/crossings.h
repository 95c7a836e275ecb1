/* Where in the parameter a root of the characteristic polynomial can be on the boundary. */
#pragma once

#include "proof/characteristic.h"

typedef struct suspects {
    arb_ptr balls; /* together they hold every such value in the range, up to `reach` */
    size_t count;
    const fmpq *reach;          /* nullptr for the whole range */
    fmpz_poly_struct *boundary; /* characteristic_boundary, if that was needed */
} suspects;

/* The evidence's `cuts` divide the squared frequencies into cells, most of them free of crossings.
 */
suspects suspects_by_frequency(const proof *p, const characteristic *c);
/* Here they divide the parameter's range or, for the step size, enclose its only crossing. */
suspects suspects_by_boundary(const proof *p, const characteristic *c);
/* It vanishes at every crossing inside the range. Sets `exact` where the arithmetic is. */
arb_poly_struct *boundary_in_range(const proof *p, const characteristic *c,
                                   fmpz_poly_struct **exact);
arb_ptr ball_between(job *job, const fmpq_t low, const fmpq_t high, slong precision);

/* By Descartes' rule of signs, on [low, high]. A nullptr `high` is infinity. */
bool surely_has_no_root(job *job, const arb_poly_t q, const fmpq_t low, const fmpq_t high,
                        slong precision);
