/* Where a polytope starts: coordinates in which it is well rounded, and the best products. */
#pragma once

#include "jsr/polytope/cycle.h"
#include "jsr/polytope/hull.h"

enum { MOST_CYCLES = 8 };

typedef struct frame {
    hull_kind kind;
    const double *basis; /* T, by rows; nullptr for a monotone hull, which keeps its coordinates */
    matrix_set set;      /* each T^-1 A T */
    double rate;         /* of the best product */
    cycle cycles[MOST_CYCLES]; /* the best, then those nearly as good */
    size_t cycle_count;
    double
        first_level; /* a multiple of the best's eigenvector that the frame's orbits stay below */
} frame;

/* The products are as in a method_turn. nullptr if rounding or overflow leaves no frame. */
const frame *frame_new(job *job, const matrix_set *block, const product *products, size_t count);
