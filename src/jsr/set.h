/* What the search for a joint spectral radius (JSR) works on: sets of matrices, and products. */
#pragma once

#include "base/job.h"

/* `count` finite square matrices, one after another and each by rows. */
typedef struct matrix_set {
    size_t size, count;
    const double *entries;
    bool is_nonnegative;
} matrix_set;

static inline const double *set_matrix(const matrix_set *set, size_t index) {
    return set->entries + index * set->size * set->size;
}

/* The matrix A[factors[length - 1]] ... A[factors[0]]: the first factor is applied first. */
typedef struct product {
    size_t length;
    const uint32_t *factors;
    double rate; /* its spectral radius to the power 1 / length, in floating point */
} product;

/* For square matrices by rows, with plain loops where those beat BLAS. No result may overlap an
 * operand. */
void square_multiply(size_t size, const double *a, const double *b, double *ab);
void square_apply(size_t size, const double *a, const double *x, double *ax);
void square_apply_transposed(size_t size, const double *a, const double *y, double *ya);
double square_spectral_radius(job *job, size_t size, const double *a); /* 0 on failure */

/* Sets `scaled` to the product over 2^e, with its largest entry near 1, and returns e. */
long product_matrix(job *job, const matrix_set *set, product p, double *scaled);
/* Copies the factors, and finds the rate. */
product product_new(job *job, const matrix_set *set, const uint32_t *factors, size_t length);

/* Matrices that may be too many to list. A member is known by a label of `label_length` numbers:
 * its index in a listed set, or a policy. */
typedef struct matrix_family {
    size_t size, label_length;
    const void *data;
    /* Labels the member A that has the largest y'Ax. */
    void (*worst)(job *job, const void *data, const double *y, const double *x, uint32_t *label);
    /* Sets `image` to A x, or to A'x. */
    void (*apply)(job *job, const void *data, const uint32_t *label, bool transposed,
                  const double *x, double *image);
} matrix_family;

matrix_family set_as_family(const matrix_set *set);
