/* Where in eta a root of the characteristic polynomial can be on the boundary. */
#pragma once

#include "proof/characteristic.h"

typedef struct suspects {
    arb_ptr balls; /* together they hold every such eta above 0 */
    size_t count;
} suspects;

/* The evidence's `cuts` divide the squared frequencies into cells, most of them free of crossings.
 */
suspects find_suspects(const proof *p, const characteristic *c);

/* By Descartes' rule of signs, on [low, high]. A NULL `high` is infinity. */
bool surely_has_no_root(job *job, const arb_poly_t q, const fmpq_t low, const fmpq_t high,
                        slong precision);
