#include "algebra/polynomial.h"

#include "algebra/dense.h"

#include <flint/fmpz_vec.h>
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

/* The coefficients of z^parity, z^(parity + 2), and so on. */
static fmpz_poly_struct *alternate_terms(job *job, const fmpz_poly_t p, slong parity) {
    fmpz_poly_struct *part = new_fmpz_poly(job, 1);
    for (slong k = parity; k < fmpz_poly_length(p); k += 2)
        fmpz_poly_set_coeff_fmpz(part, k / 2, p->coeffs + k);
    return part;
}

/* Res(E, O) has degree below n in t, so n values fix it. They are taken where neither part loses
 * degree, since only there is the resultant of the values the value of the resultant. */
static void interpolate_resultant(job *job, fmpz_poly_t resultant, const fmpz_poly_t fixed,
                                  const fmpz_poly_t slope, slong degree) {
    const fmpz_poly_struct *parts[2][2];
    for (slong parity = 0; parity < 2; parity++) {
        parts[parity][0] = alternate_terms(job, fixed, parity);
        parts[parity][1] = alternate_terms(job, slope, parity);
    }
    fmpz *points = new_fmpz(job, (size_t)degree);
    fmpz *values = new_fmpz(job, (size_t)degree);
    fmpz_poly_struct *member = new_fmpz_poly(job, 2);
    for (slong t = 0, count = 0; count < degree; t++) {
        job_poll(job);
        job_progress(job, "exact ends", (double)count / (double)degree);
        bool keeps_degree = true;
        for (slong parity = 0; parity < 2; parity++) {
            fmpz_poly_scalar_mul_si(member + parity, parts[parity][1], t);
            fmpz_poly_add(member + parity, member + parity, parts[parity][0]);
            keeps_degree &= member[parity].length ==
                            FLINT_MAX(parts[parity][0]->length, parts[parity][1]->length);
        }
        if (keeps_degree) {
            fmpz_set_si(points + count, t);
            fmpz_poly_resultant(values + count++, member, member + 1);
        }
    }
    fmpz_poly_interpolate_fmpz_vec(resultant, points, values, degree);
}

fmpz_poly_struct *boundary_polynomial(job *job, const fmpz_poly_t fixed, const fmpz_poly_t slope,
                                      slong degree) {
    double n = (double)degree;
    double primes =
        n * (double)FLINT_MAX(labs(fmpz_poly_max_bits(fixed)), labs(fmpz_poly_max_bits(slope))) /
        60;
    job_charge(job, n * primes * (3e-6 + 3e-7 * n + 1.5e-9 * n * n + 2e-9 * primes),
               "the polynomial of the exact ends");
    fmpz_poly_struct *boundary = new_fmpz_poly(job, 1);
    job_mark_t mark = job_mark(job);
    fmpz_poly_one(boundary);
    if (degree > 1)
        interpolate_resultant(job, boundary, fixed, slope, degree);
    fmpz_poly_struct *end = new_fmpz_poly(job, 1);
    for (slong k = 0; k <= degree; k += FLINT_MAX(degree, 1)) {
        fmpz_poly_zero(end);
        if (k < fmpz_poly_length(fixed))
            fmpz_poly_set_coeff_fmpz(end, 0, fixed->coeffs + k);
        if (k < fmpz_poly_length(slope))
            fmpz_poly_set_coeff_fmpz(end, 1, slope->coeffs + k);
        fmpz_poly_mul(boundary, boundary, end);
    }
    make_squarefree(job, boundary);
    job_release(job, mark);
    return boundary;
}
