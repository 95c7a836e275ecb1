#include "proof/quadratic.h"

#include "algebra/dense.h"
#include "proof/quadratic_lift.h"

#include <math.h>

enum { MOST_LENGTH = 64, MOST_MONOMIALS = 500 };

/* V(x) = m(basis x)' gram m(basis x), and what it must do under each generator in turn. */
typedef struct form_check {
    const proof *p;
    algebra balls;
    size_t power, checked;
    const matrix *basis, *inverse, *gram, *corrections;
    const matrix *step, *growth; /* 1 x 1 */
} form_check;

static size_t whole_of(const proof *p, const value *evidence, const char *key, size_t most) {
    return read_whole(proof_place(p, key), member_of(p, evidence, key), 1, most);
}

static matrix *one_by_one(algebra balls, const arb_t entry) {
    matrix *m = matrix_zeros(balls, 1, 1);
    arb_set(matrix_entry(m, 0), entry);
    return m;
}

/* For `count` generators of the set's size. */
static form_check read_form(const proof *p, const value *evidence, const ball_set *set,
                            double count) {
    size_t n = set->size, power = whole_of(p, evidence, "power", MOST_FORM_POWER);
    double monomials = count_monomials(n, power);
    require(p, monomials <= MOST_MONOMIALS, "the form has more than %d monomials", MOST_MONOMIALS);
    size_t size = (size_t)monomials;
    /* Cholesky's method in balls loses a bit or two with each row. */
    algebra balls = {p->job, BALLS, 128 + 2 * (long)size};
    job_charge(p->job, count * (1e-5 + pow(monomials, 3) * ball_product_seconds(balls.precision)),
               "checking a common form");
    form_check f = {p, balls, power, .basis = evidence_matrix(p, evidence, "basis", balls, n, n)};
    f.inverse = matrix_solve(f.basis, matrix_dense(matrix_identity(balls, n)));
    require(p, f.inverse, "the form's basis is not shown to be regular");
    f.gram = matrix_identity(balls, size);
    if (power > 1) {
        const matrix *factor = evidence_matrix(p, evidence, "factor", balls, size, size);
        f.gram = matrix_multiply(matrix_transpose(factor), factor);
        f.corrections =
            evidence_matrix(p, evidence, "corrections", balls, (size_t)count * size, size);
    }
    return f;
}

static matrix *in_basis(const form_check *f, const arb_mat_t a) {
    return matrix_multiply(f->basis, matrix_multiply(matrix_from_arb(f->balls, a), f->inverse));
}

static matrix *next_correction(const form_check *f) {
    size_t size = f->gram->rows;
    matrix *correction = matrix_zeros(f->balls, size, size);
    _arb_vec_set(correction->entries, matrix_entry(f->corrections, f->checked * size * size),
                 (slong)(size * size));
    make_form_vanish(correction, f->basis->rows, f->power);
    return correction;
}

/* A lower bound on the symmetric part, doubled. An error E within the radii is at least minus the
 * diagonal of their row sums, and moving them there keeps them from growing in the factorisation.
 */
static matrix *symmetric_floor(const matrix *a) {
    matrix *sum = matrix_dense(matrix_add(a, matrix_transpose(a)));
    arb_ptr radius = new_arb(a->algebra.job, 1);
    for (size_t i = 0; i < sum->rows; i++) {
        arb_ptr row = matrix_entry(sum, i * sum->rows);
        for (size_t j = 0; j < sum->rows; j++)
            if (j != i) {
                arb_get_rad_arb(radius, row + j);
                arb_get_mid_arb(row + j, row + j);
                arb_sub(row + i, row + i, radius, a->algebra.precision);
            }
    }
    return sum;
}

/* With X the Gram matrix and L the lift, growth X - (2 I + step L)' X L + correction must be
 * positive definite. The generator is in the form's basis. */
static void check_generator(form_check *f, const matrix *generator) {
    const matrix *lifted = lifted_generator(generator, f->power, matrix_entry(f->step, 0));
    const matrix *half = matrix_multiply(f->gram, lifted);
    const matrix *square = matrix_multiply(matrix_transpose(lifted), half);
    const matrix *rise = matrix_add(matrix_add(half, half), matrix_scale(f->step, square));
    const matrix *room = matrix_subtract(matrix_scale(f->growth, f->gram), rise);
    if (f->corrections)
        room = matrix_add(room, next_correction(f));
    require(f->p, surely_positive_definite(symmetric_floor(room)),
            "the form is not shown to fall under matrix or product %zu", f->checked);
    f->checked++;
}

void require_common_form(const proof *p, const value *evidence, const ball_set *generators,
                         const arb_t step, const arb_t growth) {
    form_check f = read_form(p, evidence, generators, (double)generators->count);
    f.step = one_by_one(f.balls, step);
    f.growth = one_by_one(f.balls, growth);
    for (size_t i = 0; i < generators->count; i++) {
        job_mark_t mark = job_mark(p->job);
        check_generator(&f, in_basis(&f, generators->matrices[i]));
        job_release(p->job, mark);
    }
}

/* Each product P of `length` more factors after `before`, as the generator P - I. */
static void check_products(form_check *f, matrix *const *factors, size_t count,
                           const matrix *before, size_t length) {
    if (length == 0) {
        check_generator(f, matrix_subtract(before, matrix_identity(f->balls, f->basis->rows)));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        job_mark_t mark = job_mark(f->p->job);
        check_products(f, factors, count, before ? matrix_multiply(factors[i], before) : factors[i],
                       length - 1);
        job_release(f->p->job, mark);
    }
}

/* V falls under every product of `length` of the matrices over `bound`. */
void by_common_form(const proof *p, const value *evidence, const ball_set *block, arb_t upper) {
    size_t length = whole_of(p, evidence, "length", MOST_LENGTH);
    const fmpq *bound = rational_of(p, member_of(p, evidence, "bound"), "bound");
    require(p, fmpq_sgn(bound) > 0, "the form's bound is not positive");
    double count = pow((double)block->count, (double)length);
    require(p, count <= 1e9, "the form has more than a billion products to fall under");
    form_check f = read_form(p, evidence, block, count);
    f.step = matrix_ones(f.balls, 1, 1);
    f.growth = matrix_zeros(f.balls, 1, 1);
    arb_set_fmpq(upper, bound, f.balls.precision);
    matrix *shrink = matrix_zeros(f.balls, 1, 1);
    arb_inv(matrix_entry(shrink, 0), upper, f.balls.precision);
    matrix **factors = NEW(p->job, matrix *, block->count);
    for (size_t i = 0; i < block->count; i++)
        factors[i] = matrix_scale(shrink, in_basis(&f, block->matrices[i]));
    check_products(&f, factors, block->count, nullptr, length);
}
