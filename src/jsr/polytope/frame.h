/* Where a polytope starts: coordinates in which it is well rounded, and leading eigenvectors. */
#pragma once

#include "jsr/polytope/hull.h"
#include "jsr/set.h"

typedef struct frame {
    hull_kind kind;
    const double *basis; /* T, by rows; NULL for a monotone hull, which keeps its coordinates */
    matrix_set set;      /* each T^-1 A T */
    const double *root;  /* the product's leading eigenvector, far outside the unit vectors */
    product cycle;
} frame;

/* NULL if rounding or overflow leaves none. */
const frame *frame_new(job *job, const matrix_set *block, product best);

/* Sets `image` to A x / rate, for a point of `width` numbers. */
void point_image(const matrix_set *set, size_t factor, double rate, size_t width, const double *x,
                 double *image);
