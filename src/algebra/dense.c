#include "algebra/dense.h"

#include "algebra/scalar.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

arb_mat_struct *matrix_to_arb(const matrix *balls) {
    arb_mat_struct *copy = new_arb_mat(balls->algebra.job, balls->rows, balls->columns);
    for (size_t i = 0; i < balls->rows; i++)
        for (size_t k = matrix_begin(balls, i); k < matrix_begin(balls, i + 1); k++)
            arb_set(arb_mat_entry(copy, i, matrix_column(balls, i, k)), matrix_entry(balls, k));
    return copy;
}

fmpq_mat_struct *matrix_to_fmpq(const matrix *rationals) {
    const matrix *m = rationals;
    fmpq_mat_struct *copy = new_fmpq_mat(m->algebra.job, m->rows, m->columns);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t k = matrix_begin(m, i); k < matrix_begin(m, i + 1); k++)
            fmpq_set(fmpq_mat_entry(copy, (slong)i, (slong)matrix_column(m, i, k)),
                     matrix_entry(m, k));
    return copy;
}

matrix *matrix_from_arb(algebra balls, const arb_mat_t source) {
    matrix *m = matrix_zeros(balls, (size_t)source->r, (size_t)source->c);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t j = 0; j < m->columns; j++)
            arb_set(matrix_entry(m, i * m->columns + j), arb_mat_entry(source, i, j));
    return m;
}

matrix *matrix_from_fmpq(algebra any, const fmpq_mat_t source) {
    matrix *m = matrix_zeros(any, (size_t)source->r, (size_t)source->c);
    for (size_t k = 0; k < matrix_stored(m); k++)
        scalar_set_rational(
            any, matrix_entry(m, k),
            fmpq_mat_entry(source, (slong)(k / m->columns), (slong)(k % m->columns)));
    return m;
}

double ball_product_seconds(long precision) { return 3e-8 + 6e-11 * pow((double)precision, 1.2); }

/* About the length of the entries once each row's denominators are cleared. */
static double longest_row_bits(const matrix *rationals) {
    const flint_bitcnt_t HOPELESS = 1 << 22;
    fmpz *common = new_fmpz(rationals->algebra.job, 1);
    double longest = 0;
    for (size_t i = 0; i < rationals->rows && longest < (double)HOPELESS; i++) {
        fmpz_one(common);
        for (size_t k = matrix_begin(rationals, i);
             k < matrix_begin(rationals, i + 1) && fmpz_bits(common) < HOPELESS; k++) {
            const fmpq *entry = matrix_entry(rationals, k);
            fmpz_lcm(common, common, fmpq_denref(entry));
            longest = fmax(longest, (double)(fmpz_bits(common) + fmpz_bits(fmpq_numref(entry)) -
                                             fmpz_bits(fmpq_denref(entry))));
        }
        longest = fmax(longest, (double)fmpz_bits(common));
    }
    return longest;
}

/* a b, or with `solves` the x of a x = b: nullptr if there is none to be had. */
static matrix *with_balls(const matrix *a, const matrix *b, bool solves) {
    job *job = a->algebra.job;
    double products = (double)a->rows * (double)a->columns *
                      (double)(solves ? 3 * a->rows + b->columns : b->columns);
    /* Large products go through integer matrices, which is several times faster. */
    job_charge(job,
               products * ball_product_seconds(a->algebra.precision) /
                   (a->rows > 60 && (solves || b->columns > 60) ? 4 : 1),
               "a matrix product in ball arithmetic");
    arb_mat_struct *left = matrix_to_arb(a);
    arb_mat_struct *right = matrix_to_arb(b);
    arb_mat_struct *answer = new_arb_mat(job, a->rows, b->columns);
    if (!solves)
        arb_mat_mul(answer, left, right, a->algebra.precision);
    bool found = !solves || arb_mat_solve(answer, left, right, a->algebra.precision);
    matrix *m = found ? matrix_from_arb(a->algebra, answer) : nullptr;
    job_free(job, left);
    job_free(job, right);
    job_free(job, answer);
    return m;
}

static matrix *with_rationals(const matrix *a, const matrix *b, bool solves) {
    job *job = a->algebra.job;
    fmpq_mat_struct *left = matrix_to_fmpq(a);
    fmpq_mat_struct *right = matrix_to_fmpq(b);
    fmpq_mat_struct *answer = new_fmpq_mat(job, a->rows, b->columns);
    double bits = longest_row_bits(a) + (solves ? 0 : longest_row_bits(b));
    job_charge(job,
               (double)a->rows * (double)a->columns * (double)b->columns *
                   (solves ? (double)a->rows : 10) * (1e-9 + 5e-13 * bits * bits),
               "exact linear algebra");
    if (!solves)
        fmpq_mat_mul(answer, left, right);
    bool found = !solves || fmpq_mat_solve(answer, left, right);
    matrix *m = found ? matrix_from_fmpq(a->algebra, answer) : nullptr;
    job_free(job, left);
    job_free(job, right);
    job_free(job, answer);
    return m;
}

matrix *dense_multiply(const matrix *a, const matrix *b) {
    if (!a->rows || !a->columns || !b->columns)
        return matrix_zeros(a->algebra, a->rows, b->columns);
    if (a->algebra.field != DOUBLES)
        return a->algebra.field == BALLS ? with_balls(a, b, false) : with_rationals(a, b, false);
    matrix *product = matrix_zeros(a->algebra, a->rows, b->columns);
    if (b->columns == 1)
        matrix_apply(a, 1, b->entries, product->entries);
    else
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)a->rows, (int)b->columns,
                    (int)a->columns, 1, a->entries, (int)a->columns, b->entries, (int)b->columns, 0,
                    product->entries, (int)b->columns);
    return product;
}

/* LAPACK reads our rows as columns, so it factors the transpose. */
static matrix *solve_doubles(const matrix *a, const matrix *b) {
    int size = (int)a->rows;
    matrix *factors = matrix_dense(a);
    matrix *dense_b = matrix_dense(b);
    matrix *columns = matrix_transpose(dense_b);
    int *pivots = NEW(a->algebra.job, int, a->rows);
    bool found =
        !LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, factors->entries, size, pivots) &&
        !LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'T', size, (int)b->columns, factors->entries, size,
                             pivots, columns->entries, size);
    for (size_t k = 0; k < matrix_stored(columns) && found; k++)
        found = isfinite(matrix_doubles(columns)[k]);
    matrix *x = found ? matrix_transpose(columns) : nullptr;
    matrix_free(factors);
    matrix_free(dense_b);
    matrix_free(columns);
    job_free(a->algebra.job, pivots);
    return x;
}

matrix *matrix_solve(const matrix *a, const matrix *b) {
    if (!a->rows || !b->columns)
        return matrix_zeros(a->algebra, a->rows, b->columns);
    if (a->algebra.field == DOUBLES)
        return solve_doubles(a, b);
    return a->algebra.field == BALLS ? with_balls(a, b, true) : with_rationals(a, b, true);
}
