#include "proof/eigenpair.h"

#include "algebra/dense.h"

#include <math.h>

enum { INFLATIONS = 8 };

matrix *shifted_by(const matrix *m, const matrix *value) {
    return matrix_dense(
        matrix_subtract(m, matrix_scale(value, matrix_identity(m->algebra, m->rows))));
}

/* Hold the vector's largest entry j. A correction y, whose entry j is the eigenvalue's and whose
 * others u are the vector's, is exact if y = J^-1 (y_j u - residual), where J is D - value I with
 * -vector for column j. If that maps a box into itself, Brouwer's theorem puts a solution there. */
eigenpair enclose_eigenpair(const proof *p, const matrix *m, eigenpair near) {
    algebra balls = m->algebra;
    size_t n = m->rows, held = 0;
    arb_ptr v = near.vector->entries;
    for (size_t i = 1; i < n; i++)
        held = arf_cmpabs(arb_midref(v + i), arb_midref(v + held)) > 0 ? i : held;
    matrix *jacobian = shifted_by(m, near.value);
    const matrix *residual = matrix_multiply(jacobian, near.vector);
    for (size_t i = 0; i < n; i++)
        arb_neg(matrix_entry(jacobian, i * n + held), v + i);
    const matrix *inverse = matrix_solve(jacobian, matrix_identity(balls, n));
    require(p, inverse, "the direction is not near that of a simple eigenvalue");

    matrix *box = matrix_zeros(balls, n, 1), *shift = matrix_zeros(balls, 1, 1);
    arb_ptr y = nullptr;
    bool is_inside = false;
    for (int round = 0; round < INFLATIONS && !is_inside; round++) {
        matrix *square = matrix_scale(matrix_pick_rows(box, &(uint32_t){(uint32_t)held}, 1), box);
        arb_zero(matrix_entry(square, held));
        y = matrix_multiply(inverse, matrix_subtract(square, residual))->entries;
        is_inside = true;
        for (size_t i = 0; i < n; i++) {
            arb_ptr side = matrix_entry(box, i);
            is_inside &= arb_is_finite(side) && arb_contains(side, y + i);
            arb_get_mag(arb_radref(side), y + i);
            mag_mul_ui(arb_radref(side), arb_radref(side), 3);
            mag_mul_2exp_si(arb_radref(side), arb_radref(side), -1);
        }
    }
    require(p, is_inside, "no eigenpair was enclosed near the given one");
    arb_swap(shift->entries, y + held);
    _arb_vec_add(v, v, y, (slong)n, balls.precision);
    return (eigenpair){matrix_add(near.value, shift), near.vector};
}

/* The nonzero rows of the reduced echelon form. */
static matrix *echelon_basis(const matrix *rows, uint32_t *pivots) {
    fmpq_mat_struct *echelon = matrix_to_fmpq(rows);
    double bits = 0;
    for (slong k = 0; k < echelon->r * echelon->c; k++)
        bits = fmax(bits, (double)fmpq_height_bits(echelon->entries + k));
    job_charge(rows->algebra.job,
               pow((double)rows->rows, 2) * (double)rows->columns * (1e-7 + 1e-10 * pow(bits, 1.5)),
               "finding an invariant subspace exactly");
    slong rank = fmpq_mat_rref(echelon, echelon);
    for (slong i = 0; i < rank; i++)
        for (pivots[i] = 0; fmpq_is_zero(fmpq_mat_entry(echelon, i, pivots[i]));)
            pivots[i]++;
    return matrix_pick_rows(matrix_from_fmpq(rows->algebra, echelon), nullptr, (size_t)rank);
}

row_space invariant_rows(algebra balls, const matrix *rows, const matrix *m) {
    uint32_t *pivots = NEW(balls.job, uint32_t, m->rows);
    const matrix *basis = echelon_basis(rows, pivots), *image = matrix_multiply(basis, m);
    for (size_t rank = 0; rank < basis->rows;) {
        rank = basis->rows;
        basis = echelon_basis(matrix_stack(basis, image), pivots);
        image = matrix_multiply(basis, m);
    }
    const matrix *action = matrix_pick_columns(image, pivots, basis->rows);
    return (row_space){matrix_from_fmpq(balls, matrix_to_fmpq(basis)),
                       matrix_from_fmpq(balls, matrix_to_fmpq(action)), pivots};
}
