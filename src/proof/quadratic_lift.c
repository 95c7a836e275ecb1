#include "proof/quadratic_lift.h"

#include "algebra/dense.h"

typedef struct monomial {
    size_t degree;
    uint32_t variables[2 * MOST_FORM_POWER];
} monomial;

double count_monomials(size_t variables, size_t degree) {
    double count = 1;
    for (size_t k = 0; k < degree; k++)
        count = count * (double)(variables + k) / (double)(k + 1);
    return count;
}

/* Before it come, for each k, those that agree after place k and have only lower variables there.
 */
static size_t index_of(monomial m) {
    double index = 0;
    for (size_t k = 0; k < m.degree; k++)
        index += count_monomials(m.variables[k], k + 1);
    return (size_t)index;
}

static monomial monomial_at(size_t index, size_t degree) {
    monomial m = {degree};
    for (size_t k = degree; k-- > 0;) {
        while (count_monomials(m.variables[k] + 1, k + 1) <= (double)index)
            m.variables[k]++;
        index -= (size_t)count_monomials(m.variables[k], k + 1);
    }
    return m;
}

static monomial times_variable(monomial m, uint32_t variable) {
    size_t k = m.degree++;
    for (; k > 0 && m.variables[k - 1] > variable; k--)
        m.variables[k] = m.variables[k - 1];
    m.variables[k] = variable;
    return m;
}

/* If q moves by step dq, then q x_i moves by step (dq x_i + (q + step dq) (G x)_i). */
const matrix *lifted_generator(const matrix *generator, size_t degree, const arb_t step) {
    if (degree == 1)
        return generator;
    const matrix *below = lifted_generator(generator, degree - 1, step);
    algebra balls = generator->algebra;
    size_t n = generator->rows, size = (size_t)count_monomials(n, degree);
    job_charge(balls.job, (double)(size * below->rows * n) * ball_product_seconds(balls.precision),
               "lifting a matrix");
    matrix *lifted = matrix_zeros(balls, size, size);
    arb_ptr moved = new_arb(balls.job, 1);
    size_t *columns = NEW(balls.job, size_t, below->rows *n);
    for (size_t k = 0; k < below->rows * n; k++)
        columns[k] = index_of(times_variable(monomial_at(k / n, degree - 1), (uint32_t)(k % n)));
    for (size_t r = 0; r < size; r++) {
        monomial rest = monomial_at(r, degree);
        size_t i = rest.variables[--rest.degree], q = index_of(rest);
        arb_ptr row = matrix_entry(lifted, r * size);
        for (size_t c = 0; c < below->rows; c++) {
            arb_srcptr change = matrix_entry(below, q * below->rows + c);
            const size_t *column = columns + c * n;
            arb_add(row + column[i], row + column[i], change, balls.precision);
            arb_set_ui(moved, c == q);
            arb_addmul(moved, step, change, balls.precision);
            for (size_t j = 0; j < n; j++)
                arb_addmul(row + column[j], moved, matrix_entry(generator, i * n + j),
                           balls.precision);
        }
    }
    return lifted;
}

/* Each coefficient of the polynomial is taken off the first entry that adds to it. */
void make_form_vanish(matrix *form, size_t variables, size_t degree) {
    size_t size = form->rows;
    arb_ptr *first =
        NEW(form->algebra.job, arb_ptr, (size_t)count_monomials(variables, 2 * degree));
    for (size_t k = 0; k < size * size; k++) {
        monomial both = monomial_at(k / size, degree), other = monomial_at(k % size, degree);
        for (size_t i = 0; i < degree; i++)
            both = times_variable(both, other.variables[i]);
        arb_ptr *balance = first + index_of(both);
        if (*balance) {
            arb_sub(*balance, *balance, matrix_entry(form, k), form->algebra.precision);
        } else {
            *balance = matrix_entry(form, k);
            arb_zero(*balance);
        }
    }
}
