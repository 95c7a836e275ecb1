#include "algebra/power.h"

#include "algebra/scalar.h"

enum { LARGEST_DENSE = 6000 };
static const double MOST_SPARSE_TERMS = 2e9;
static const double DENSE_SPEED_UP = 100; /* of a term in BLAS over one in a sparse product */

static double terms_of_product(const matrix *a, const matrix *b) {
    if (!a->column)
        return (double)a->rows * (double)matrix_stored(b);
    double terms = 0;
    for (size_t k = 0; k < matrix_stored(a); k++)
        terms += (double)(matrix_begin(b, a->column[k] + 1) - matrix_begin(b, a->column[k]));
    return terms;
}

/* Fractions double in length with each squaring, and FLINT aborts when memory runs out. */
static void require_room_to_square(const matrix *m) {
    double bits = 0;
    for (size_t k = 0; k < matrix_stored(m); k++)
        bits += 2 * (double)fmpq_height_bits(matrix_entry(m, k));
    /* A byte for each bit leaves room for the product and for copies of the factors. */
    job_require_memory(m->algebra.job, bits, "the exact chain over --n-step steps");
}

static matrix *multiply(const matrix *a, const matrix *b) {
    job *job = a->algebra.job;
    double size = (double)a->rows, terms = terms_of_product(a, b);
    job_poll(job);
    if (a->algebra.field == RATIONALS)
        require_room_to_square(a);
    if (size > LARGEST_DENSE && terms > MOST_SPARSE_TERMS)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "--n-step: over that many steps the chain of %zu states is no longer sparse, and "
                 "the limit for a dense one is %d; `rlstab simulate` does not need it",
                 a->rows, LARGEST_DENSE);
    if (size > LARGEST_DENSE || DENSE_SPEED_UP * terms < size * size * size)
        return matrix_multiply(a, b);
    matrix *left = a->column ? matrix_dense(a) : NULL;
    matrix *right = b->column ? matrix_dense(b) : NULL;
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
