/* det(zI + A) as a polynomial in the parameter that varies. docs/regions.md bounds its degree. */
#include "algebra/dense.h"
#include "algebra/polynomial.h"
#include "algebra/scalar.h"
#include "proof/characteristic.h"
#include "proof/kinds.h"
#include "proof/pieces.h"

#include <math.h>

enum { HIGHEST_DEGREE = 1000 };

/* The power of that matrix's determinant which clears its inverse from det(zI + A). A trace comes
 * in once, as a Schur complement; the discount is in the emphasis of every row. */
static size_t clearing_power(const problem *p, const dynamics *mean, size_t index) {
    if (matrix_is_affine(p))
        return 0;
    if (index > 0 || !p->rule->has_emphasis)
        return 1;
    return problem_varied(p) == OPTION_DISCOUNT ? mean->size : 0;
}

/* A custom rule may have eta in any entry. */
static bool scales_further_rows(const problem *p) {
    return problem_varied(p) == OPTION_ETA && !p->rule->is_custom;
}

size_t varying_degree(const problem *p, const dynamics *mean, size_t k) {
    bool is_in_few_rows =
        scales_further_rows(p) || (problem_varied(p) == OPTION_REGULARIZATION && !p->rule->control);
    size_t degree = is_in_few_rows ? FLINT_MIN(k, mean->further + (mean->left != nullptr)) : k;
    for (size_t i = 0; i < mean->inverted_count; i++)
        degree += clearing_power(p, mean, i) * mean->inverted[i]->rows;
    return degree;
}

/* The coefficients of det(zI + a), from z^0 up, as a column. */
static matrix *characteristic_column(const matrix *a) {
    matrix *column = matrix_zeros(a->algebra, a->rows + 1, 1);
    const fmpq_poly_struct *exact = a->algebra.field == BALLS ? nullptr : exact_characteristic(a);
    const arb_poly_struct *balls = exact ? nullptr : ball_characteristic(a);
    for (size_t k = 0; k <= a->rows; k++)
        if (exact)
            fmpq_poly_get_coeff_fmpq(matrix_entry(column, k), exact, (slong)k);
        else
            arb_poly_get_coeff_arb(matrix_entry(column, k), balls, (slong)k);
    return column;
}

static matrix *determinant(const matrix *m) {
    algebra algebra = m->algebra;
    matrix *found = matrix_zeros(algebra, 1, 1);
    job_charge(algebra.job,
               algebra.field == BALLS
                   ? pow((double)m->rows, 3) / 3 * ball_product_seconds(algebra.precision)
                   : characteristic_seconds(m) / 3,
               "a trace's determinant");
    if (algebra.field == BALLS)
        arb_mat_det(found->entries, matrix_to_arb(m), algebra.precision);
    else
        fmpq_mat_det(found->entries, matrix_to_fmpq(m));
    return found;
}

static matrix *cleared_characteristic(const proof *at, algebra algebra) {
    const dynamics *mean = linear_dynamics(at, algebra);
    matrix *column = characteristic_column(dynamics_matrix(mean, at->problem->settings.eta));
    for (size_t i = 0; i < mean->inverted_count; i++) {
        size_t power = clearing_power(at->problem, mean, i);
        for (const matrix *factor = power ? determinant(mean->inverted[i]) : nullptr; power;
             power--)
            column = matrix_scale(factor, column);
    }
    return column;
}

/* With z = 2s / (1 - t s), the term z^k becomes (2s)^k (1 - t s)^(n - k). */
static matrix *over_step_size(const matrix *a) {
    algebra algebra = a->algebra;
    size_t n = a->rows;
    const matrix *column = characteristic_column(a);
    matrix *rows = matrix_zeros(algebra, n + 1, n + 1);
    fmpq *factor = new_fmpq(algebra.job, 1);
    for (size_t k = 0; k <= n; k++)
        for (size_t j = 0; j + k <= n; j++) {
            void *entry = matrix_entry(rows, j * (n + 1) + j + k);
            fmpz_bin_uiui(fmpq_numref(factor), n - k, j);
            fmpq_mul_2exp(factor, factor, k);
            fmpq_mul_si(factor, factor, j % 2 ? -1 : 1);
            scalar_set_rational(algebra, entry, factor);
            scalar_mul(algebra, entry, entry, matrix_entry(column, k));
        }
    return rows;
}

/* Evenly spaced within (0, 1), which every range includes. */
static number node_at(job *job, size_t index, size_t count) {
    fmpq *node = new_fmpq(job, 1);
    fmpq_set_si(node, (slong)index + 1, UWORD(2) << FLINT_BIT_COUNT(count));
    return number_from_rational(job, node);
}

static const matrix *matrix_at_node(const proof *p, algebra algebra, size_t index, size_t count) {
    proof at = proof_at(p, node_at(p->job, index, count));
    return dynamics_matrix(linear_dynamics(&at, algebra), at.problem->settings.eta);
}

/* Row k holds the coefficient of z^k at each node. */
static matrix *sample(const proof *p, algebra algebra, size_t n, size_t count) {
    matrix *values = matrix_zeros(algebra, n + 1, count);
    bool is_affine = matrix_is_affine(p->problem);
    const matrix *a = is_affine ? matrix_at_node(p, algebra, 0, count) : nullptr;
    const matrix *rise =
        is_affine ? matrix_subtract(matrix_at_node(p, algebra, 1, count), a) : nullptr;
    for (size_t i = 0; i < count; i++) {
        job_poll(p->job);
        job_mark_t mark = job_mark(p->job);
        double budget = job_budget(p->job);
        proof at = proof_at(p, node_at(p->job, i, count));
        const matrix *steps = matrix_of_number(algebra, (number){(double)i, nullptr});
        const matrix *column = is_affine
                                   ? characteristic_column(matrix_add(a, matrix_scale(steps, rise)))
                                   : cleared_characteristic(&at, algebra);
        for (size_t k = 0; k <= n; k++)
            scalar_set(algebra, matrix_entry(values, k * count + i), matrix_entry(column, k));
        job_release(p->job, mark);
        if (isfinite(budget))
            job_require_budget(p->job, (budget - job_budget(p->job)) * (double)(count - 1 - i),
                               "the characteristic polynomials");
    }
    return values;
}

matrix *varying_characteristic(const proof *p, algebra algebra) {
    const dynamics *mean = linear_dynamics(p, algebra);
    const matrix *a = dynamics_matrix(mean, p->problem->settings.eta);
    if (problem_varied(p->problem) == OPTION_STEP_SIZE)
        return over_step_size(a);
    size_t n = a->rows, count = varying_degree(p->problem, mean, n) + 1;
    if (count > HIGHEST_DEGREE + 1)
        job_fail(p->job, RLSTAB_TOO_LARGE,
                 "the characteristic polynomial's degree in %s is past the limit of %d",
                 p->problem->settings.over, HIGHEST_DEGREE);
    job_charge(p->job,
               (double)((n + 1) * count * count) *
                   (algebra.field == BALLS ? ball_scaling_seconds(algebra.precision) : 5e-6),
               "interpolation");
    matrix *values = sample(p, algebra, n, count), *rows = matrix_zeros(algebra, count, n + 1);
    void *nodes = scalars_new(algebra, count);
    for (size_t i = 0; i < count; i++)
        scalar_set_number(algebra, scalar_at(algebra, nodes, i), node_at(p->job, i, count));
    /* A minor of order n - k takes at least this many of the rows that eta multiplies. */
    for (size_t k = 0; k <= n; k++) {
        size_t lowest =
            scales_further_rows(p->problem) && mean->further > k ? mean->further - k : 0;
        size_t length = varying_degree(p->problem, mean, n - k) + 1;
        interpolate(algebra, nodes, matrix_entry(values, k * count), length);
        for (size_t j = lowest; j < length; j++)
            scalar_set(algebra, matrix_entry(rows, j * (n + 1) + k),
                       matrix_entry(values, k * count + j));
    }
    return rows;
}
