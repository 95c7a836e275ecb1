/* How far a vector is from an affine set, to be asked many times. In doubles. */
#pragma once

#include "algebra/matrix.h"

/* The norm of map x - target, less its part along `free`. */
typedef struct distance {
    const matrix *map;
    const double *target;
    const double *free; /* of norm 1, or nullptr */
} distance;

/* `scratch` has room for the rows of the map. */
double distance_at(const distance *d, const double *x, double *scratch);
void remove_part_along(const double *unit, double *x, size_t count); /* `unit` may be nullptr */
/* Rows that are an orthonormal basis of the span of the columns, which are independent. */
matrix *orthonormal_rows(const matrix *columns);
