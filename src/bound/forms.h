/* Small dense helpers for the searches in this folder, all in doubles. */
#pragma once

#include "rules/q_drift.h"

matrix *number_matrix(job *job, double x); /* 1 x 1 */
matrix *matrix_times(double factor, const matrix *m);
double entrywise_product(const matrix *a, const matrix *b); /* of dense ones, entry by entry */
bool is_finite_matrix(const matrix *m);                     /* false for nullptr */
/* The leading `size` rows and columns of a square matrix, or those padded with zeros. */
matrix *leading_block(const matrix *m, size_t size);

/* The rising eigenvalues of a x = value b x, and as rows the x with x' b x = 1. */
typedef struct eigenpairs {
    double *values; /* nullptr unless both are finite and b is positive definite */
    matrix *vectors;
} eigenpairs;
eigenpairs eigenpairs_of(const matrix *a, const matrix *b);

/* For the rows u_g, the m_g that make the trace of metric (u_g u_g' / m_g + m_g spread_g) least.
 * `shares`, unless nullptr, gets half of each such trace. */
matrix *balanced_multipliers(const q_samples *t, const matrix *rows, const matrix *metric,
                             double *shares);
double mean_square_update(const q_samples *t); /* over the outcomes, unweighted */
