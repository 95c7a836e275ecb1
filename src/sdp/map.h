/* A constraint as a linear map from the solver's vector to a symmetric matrix.
 *
 * The vector starts with the shared variables: each unknown's lower triangle, where y_ab stands for
 * y_ab (e_a e_b' + e_b e_a'), and then the margin. Each constraint's swaps follow. */
#pragma once

#include "sdp/sdp.h"

typedef struct sdp_layout {
    size_t unknown_count;
    const size_t *sizes;
    size_t *first;         /* of each unknown in the vector */
    size_t shared, length; /* the margin is the last of the shared */
    size_t widest;         /* of the unknowns and constraints */
    double *scratch[2];    /* widest x widest */
} sdp_layout;

typedef struct sdp_map {
    sdp_constraint constraint;
    const double *margin; /* the matrix that -t multiplies; nullptr for none */
    size_t first_swap;    /* in the vector */
} sdp_map;

static inline size_t triangle(size_t n) { return n * (n + 1) / 2; }

void unpack_unknown(const sdp_layout *layout, size_t unknown, const double *vector, double *x);
void unpack_swaps(const sdp_map *map, const double *vector, double *free_matrix);

void map_apply(const sdp_layout *layout, const sdp_map *map, const double *vector, double *image);
void map_apply_swap(const sdp_map *map, size_t swap, double *image); /* to a unit vector */
/* Adds the adjoint at the symmetric q to the shared variables, and to this map's swaps. */
void map_add_adjoint(const sdp_layout *layout, const sdp_map *map, const double *q, double *shared,
                     double *swaps);

/* Room for a congruent map, and the map of g (image) g' written into that room. */
sdp_map map_blank_copy(job *job, const sdp_layout *layout, const sdp_map *map);
void map_transform(const sdp_layout *layout, const sdp_map *map, const double *g, sdp_map *blank);
