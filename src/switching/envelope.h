/* Every generator is C + sum_g u_g s_g', with C the mean one, u_g a column of the gain and s_g a
 * choice's offset from its group's mean. With W_g >= s_g s_g' for each choice, and multipliers m_g,
 *
 *     2 y'G x <= 2 y'C x + x'Q x + y'R y,   Q = sum m_g W_g,   R = sum u_g u_g' / m_g.
 *
 * So one symmetric matrix bounds the growth of all modes. Dense. */
#pragma once

#include "switching/family.h"

/* In some coordinates, with the multipliers folded in: Q = spreads' spreads, R = gains' gains. */
typedef struct envelope {
    matrix *centre;
    matrix *gains;   /* a row for each group */
    matrix *spreads; /* a row for each choice */
} envelope;

envelope envelope_of(const family *f); /* with multipliers of 1 */
/* `multipliers` may be nullptr. */
envelope envelope_in(const family *f, const envelope *given, const matrix *transform,
                     const matrix *inverse, const double *multipliers);
double generator_size(const envelope *e); /* at least the norm of any generator */

/* Its top eigenvalue bounds the rate. At step 0 it is (C + C' + Q + R) / 2, and otherwise
 * ([step Q, I + step C'; I + step C, step R] - I) / step. */
matrix *rate_matrix(const envelope *e, double step);
/* Negative definite just if that is, and well scaled however the rates of the coordinates differ:
 * the same form in v and z, where x = units v and y = x + sqrt(step) z. */
matrix *sign_matrix(const envelope *e, double step, const double *units);
/* The rate that a sign matrix shows if its entries are off by `error` in norm; infinite if none. */
double rate_from_sign(const matrix *sign, double step, const double *units, double error);

static inline matrix *transposed_times(const matrix *a, const matrix *b) {
    return matrix_multiply(matrix_transpose(a), b);
}
static inline matrix *times_transposed(const matrix *a, const matrix *b) {
    return matrix_multiply(a, matrix_transpose(b));
}
static inline double *row_of(const matrix *m, size_t row) {
    return matrix_doubles(m) + row * m->columns;
}
