/* The Newton equations: with M the sum over the maps of (adjoint)(map),
 *
 *     M step + multiplier trace = right side,    trace . step = 0.
 *
 * A pair of terms adds two Kronecker products to M, and each map's swaps are eliminated apart. */
#pragma once

#include "sdp/map.h"

typedef struct schur schur;

/* It borrows its arguments. `trace` spans the shared variables. */
schur *schur_new(job *job, const sdp_layout *layout, const sdp_map *maps, size_t count,
                 const double *trace);
/* From the maps as they now are. False if they are too ill-conditioned, or time is up. */
bool schur_factor(job *job, schur *s);
/* Overwrites the right side with the step, and returns the multiplier. */
double schur_solve(const schur *s, double *vector);
