/* The positive roots of an integer polynomial, by bisection under Descartes' rule of signs. */
#pragma once

#include "base/exact.h"

typedef struct real_roots {
    /* Rising. From 0 to infinity, each cell between them either shows no change of sign or is
     * narrow. */
    fmpq **cuts;
    size_t cut_count;
    fmpq **roots; /* a point of each narrow cell: it holds a root, or is very near a complex pair */
    size_t root_count;
} real_roots;

/* Narrow is a relative width of 2^-bits. The polynomial must not vanish at 0. With a `low` or a
 * `high`, that is the first or last cut, and roots beyond it are not sought. */
real_roots positive_roots(job *job, const fmpz_poly_t q, fmpq *low, fmpq *high, slong bits);
