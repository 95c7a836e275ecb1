/* An order of elimination for a sparse matrix, and the pattern of its factors without pivoting. */
#pragma once

#include "algebra/matrix.h"
#include "base/graph.h"

typedef struct fill {
    uint32_t *order, *place; /* row order[i] is eliminated i-th; `place` is the inverse */
    double operations;       /* an estimate for one factorisation */
    graph earlier;           /* for each place, its earlier neighbours in the matrix */
    graph lower, upper;      /* the factors' entries off the diagonal, by rising place */
} fill;

fill *fill_new(job *job, const matrix *sparse);
void fill_find_pattern(job *job, fill *f); /* sets `lower` and `upper`, which may be large */
