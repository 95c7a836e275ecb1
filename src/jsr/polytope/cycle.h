/* A product with its leading eigenvectors: the orbit that a polytope is built around. */
#pragma once

#include "jsr/set.h"

#include <complex.h>

typedef struct cycle {
    product product;
    /* Real parts, then imaginary ones, and of length 1. Large nonnegative sets get no `left`. */
    double *right, *left;
    double complex overlap; /* left' right */
    bool is_complex;
} cycle;

cycle cycle_new(job *job, const matrix_set *set, product p);

/* The multiple of `right` to which the product's powers, scaled, take a point of `width` numbers;
 * 0 unless the point is already near that limit. */
double cycle_limit(const cycle *c, size_t size, size_t width, const double *point);

/* Sets `image` to A x / rate, for a point of `width` numbers. */
void point_image(const matrix_set *set, size_t factor, double rate, size_t width, const double *x,
                 double *image);
