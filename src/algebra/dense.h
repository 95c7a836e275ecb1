/* Dense matrices as their field's own library knows them. */
#pragma once

#include "algebra/matrix.h"
#include "base/exact.h"

/* Copies, in and out. */
arb_mat_struct *matrix_to_arb(const matrix *balls);
fmpq_mat_struct *matrix_to_fmpq(const matrix *rationals);
matrix *matrix_from_arb(algebra balls, const arb_mat_t source);
matrix *matrix_from_fmpq(algebra any, const fmpq_mat_t source); /* rounded or enclosed */

matrix *dense_multiply(const matrix *a, const matrix *b);
double ball_product_seconds(long precision); /* of two numbers, for job_charge */
/* Of a number and a short one, with a sum. */
static inline double ball_scaling_seconds(long precision) {
    return 1e-7 + 6e-11 * (double)precision;
}
