#include "algebra/power.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"

#include <math.h>

enum { LARGEST_DENSE = 6000 };
static const double MOST_SPARSE_TERMS = 2e8;
static const double DENSE_SPEED_UP = 100; /* of a term in BLAS over one in a sparse product */

static double terms_of_product(const matrix *a, const matrix *b) {
    if (!a->column)
        return (double)a->rows * (double)matrix_stored(b);
    double terms = 0;
    for (size_t k = 0; k < matrix_stored(a); k++)
        terms += (double)(matrix_begin(b, a->column[k] + 1) - matrix_begin(b, a->column[k]));
    return terms;
}

static const char EXACT_POWER[] = "the exact chain over --n-step steps";

/* Fractions double in length with each squaring, and FLINT aborts when memory runs out. Gives the
 * seconds for a term of a sparse product. */
static double require_room_for_fractions(const matrix *factor) {
    double bits = 0;
    for (size_t k = 0; k < matrix_stored(factor); k++)
        bits += 2 * (double)fmpq_height_bits(matrix_entry(factor, k));
    /* A byte for each bit leaves room for the product and for copies of the factors. */
    job_require_memory(factor->algebra.job, bits, EXACT_POWER);
    return 2e-7 * pow(1 + bits / 64 / (double)matrix_stored(factor), 1.3);
}

static double seconds_a_term(const matrix *factor) {
    algebra algebra = factor->algebra;
    if (algebra.field == RATIONALS)
        return require_room_for_fractions(factor);
    return algebra.field == BALLS ? ball_product_seconds(algebra.precision) : 0;
}

static matrix *multiply(const matrix *a, const matrix *b) {
    job *job = a->algebra.job;
    double size = (double)a->rows, terms = terms_of_product(a, b);
    job_poll(job);
    double seconds = terms * seconds_a_term(b);
    if (size > LARGEST_DENSE && terms > MOST_SPARSE_TERMS)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "--n-step: over that many steps the chain of %zu states is no longer sparse, and "
                 "the limit for a dense one is %d; `rlstab simulate` does not need it",
                 a->rows, LARGEST_DENSE);
    if (size > LARGEST_DENSE || DENSE_SPEED_UP * terms < size * size * size) {
        job_charge(job, seconds, EXACT_POWER); /* a dense product makes its own charge */
        return matrix_multiply(a, b);
    }
    matrix *left = a->column ? matrix_dense(a) : nullptr;
    matrix *right = b->column ? matrix_dense(b) : nullptr;
    matrix *product = matrix_multiply(left ? left : a, right ? right : b);
    matrix_free(left);
    matrix_free(right);
    return product;
}

static reward_chain followed_by(reward_chain first, reward_chain second) {
    return (reward_chain){multiply(first.moves, second.moves),
                          matrix_add(first.reward, matrix_multiply(first.moves, second.reward))};
}

/* NOLINTNEXTLINE(misc-no-recursion): twice as deep as n has bits */
static reward_chain power_of(reward_chain step, uint64_t n) {
    if (n == 1)
        return step;
    reward_chain part = power_of(step, n % 2 ? n - 1 : n / 2);
    reward_chain whole = followed_by(n % 2 ? step : part, part);
    if (part.moves != step.moves)
        matrix_free(part.moves);
    return whole;
}

reward_chain reward_chain_power(reward_chain step, uint64_t n) {
    reward_chain whole = power_of(step, n);
    if (n > 1)
        matrix_free(step.moves);
    return whole;
}
