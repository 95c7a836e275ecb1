#include "algebra/polynomial.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"

#include <flint/fmpz_vec.h>
#include <flint/nmod.h>
#include <flint/nmod_mat.h>
#include <flint/nmod_poly.h>
#include <flint/ulong_extras.h>
#include <math.h>

enum { PRIME_BITS = FLINT_BITS - 6 };
static const char CHARACTERISTIC[] = "the characteristic polynomial";

/* m = diag(scales)^-1 whole. Then prod(scales) det(zI + m) = det(z diag(scales) + whole). */
typedef struct cleared_rows {
    fmpz_mat_struct *whole;
    fmpz *scales, *scale_product;
    double bits; /* of that polynomial's coefficients, at most */
} cleared_rows;

/* Each row has its own denominator, since a common one would be n times as long. The coefficients
 * are sums of scaled principal minors, so Hadamard bounds them by prod(scale + |row|). */
static cleared_rows clear_rows(const matrix *m) {
    job *job = m->algebra.job;
    size_t n = m->rows;
    cleared_rows c = {new_fmpz_mat(job, n, n), new_fmpz(job, n), new_fmpz(job, 1), 1};
    fmpq_mat_get_fmpz_mat_rowwise(c.whole, c.scales, matrix_to_fmpq(m));
    fmpz_one(c.scale_product);
    fmpz *length = new_fmpz(job, 1);
    for (slong i = 0; i < (slong)n; i++) {
        _fmpz_vec_dot(length, fmpz_mat_entry(c.whole, i, 0), fmpz_mat_entry(c.whole, i, 0),
                      (slong)n);
        fmpz_sqrt(length, length);
        fmpz_add(length, length, c.scales + i); /* and 1 for the root's rounding, in the bits */
        c.bits += (double)fmpz_bits(length);
        fmpz_mul(c.scale_product, c.scale_product, c.scales + i);
    }
    return c;
}

static void add_residues(fmpz_poly_t sum, const fmpz_t modulus, const cleared_rows *c,
                         ulong prime) {
    slong n = c->whole->r;
    nmod_mat_t negated;
    nmod_poly_t residues;
    nmod_mat_init(negated, n, n, prime);
    nmod_poly_init(residues, prime);
    fmpz_mat_get_nmod_mat(negated, c->whole);
    for (slong i = 0; i < n; i++) {
        ulong factor = prime - n_invmod(fmpz_fdiv_ui(c->scales + i, prime), prime);
        for (slong j = 0; j < n; j++)
            nmod_mat_entry(negated, i, j) =
                nmod_mul(nmod_mat_entry(negated, i, j), factor, negated->mod);
    }
    nmod_mat_charpoly(residues, negated);
    nmod_poly_scalar_mul_nmod(residues, residues, fmpz_fdiv_ui(c->scale_product, prime));
    fmpz_poly_CRT_ui(sum, sum, modulus, residues, 1);
    nmod_mat_clear(negated);
    nmod_poly_clear(residues);
}

static double exact_seconds(double n, double bits) {
    return bits / PRIME_BITS * (1.5e-9 * n * n * n + 3e-8 * n * n + 1e-10 * n * bits);
}

double characteristic_seconds(const matrix *m) {
    if (m->algebra.field == BALLS)
        return pow((double)m->rows, 4) / 5 * ball_product_seconds(m->algebra.precision);
    job_mark_t mark = job_mark(m->algebra.job);
    double bits = clear_rows(m).bits;
    job_release(m->algebra.job, mark);
    return exact_seconds((double)m->rows, bits);
}

fmpq_poly_struct *exact_characteristic(const matrix *rationals) {
    job *job = rationals->algebra.job;
    double n = (double)rationals->rows;
    fmpq_poly_struct *characteristic = new_fmpq_poly(job, 1);
    job_mark_t mark = job_mark(job);
    job_require_budget(job, exact_seconds(n, PRIME_BITS), CHARACTERISTIC);
    cleared_rows c = clear_rows(rationals);
    job_charge(job, exact_seconds(n, c.bits), CHARACTERISTIC);
    fmpz_poly_struct *sum = new_fmpz_poly(job, 1);
    fmpz *modulus = new_fmpz(job, 1);
    fmpz_one(modulus);
    for (ulong prime = UWORD(1) << PRIME_BITS; (double)fmpz_bits(modulus) <= c.bits + 1;) {
        job_poll(job);
        job_progress(job, CHARACTERISTIC, (double)fmpz_bits(modulus) / c.bits);
        prime = n_nextprime(prime, 1);
        if (fmpz_fdiv_ui(c.scale_product, prime) == 0)
            continue;
        add_residues(sum, modulus, &c, prime);
        fmpz_mul_ui(modulus, modulus, prime);
    }
    fmpq_poly_set_fmpz_poly(characteristic, sum);
    fmpq_poly_scalar_div_fmpz(characteristic, characteristic, c.scale_product);
    job_release(job, mark);
    return characteristic;
}

arb_poly_struct *ball_characteristic(const matrix *balls) {
    job *job = balls->algebra.job;
    slong precision = balls->algebra.precision;
    job_charge(job, characteristic_seconds(balls), CHARACTERISTIC);
    arb_poly_struct *characteristic = new_arb_poly(job, 1);
    arb_mat_struct *negated = matrix_to_arb(balls);
    arb_mat_neg(negated, negated);
    arb_mat_charpoly(characteristic, negated, precision);
    job_free(job, negated);
    return characteristic;
}

void make_squarefree(job *job, fmpz_poly_t p) {
    if (fmpz_poly_degree(p) < 1)
        return;
    fmpz_poly_struct *repeated = new_fmpz_poly(job, 1);
    fmpz_poly_derivative(repeated, p);
    fmpz_poly_gcd(repeated, repeated, p);
    fmpz_poly_div(p, p, repeated);
    fmpz_poly_primitive_part(p, p);
}

/* Newton's divided differences, and then his form multiplied out. */
void interpolate(algebra algebra, const void *nodes, void *values, size_t count) {
    void *term = scalars_new(algebra, 1);
    for (size_t order = 1; order < count; order++)
        for (size_t i = count - 1; i >= order; i--) {
            void *entry = scalar_at(algebra, values, i);
            scalar_sub(algebra, entry, entry, scalar_at(algebra, values, i - 1));
            scalar_sub(algebra, term, scalar_at(algebra, nodes, i),
                       scalar_at(algebra, nodes, i - order));
            scalar_div(algebra, entry, entry, term);
        }
    for (size_t order = count; order-- > 0; job_poll(algebra.job))
        for (size_t i = order; i + 1 < count; i++) {
            void *entry = scalar_at(algebra, values, i);
            scalar_mul(algebra, term, scalar_at(algebra, nodes, order),
                       scalar_at(algebra, values, i + 1));
            scalar_sub(algebra, entry, entry, term);
        }
}
