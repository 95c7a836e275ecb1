/* Where in t a polynomial in z and t has two roots that sum to zero. */
#include "algebra/dense.h"
#include "algebra/polynomial.h"

#include <math.h>
#include <stdlib.h>

static const char BOUNDARY[] = "the polynomial of the crossings";

void sum_of_terms(arb_poly_t sum, const arb_poly_struct *terms, size_t count, const arb_t t,
                  slong precision) {
    arb_poly_zero(sum);
    for (size_t j = count; j-- > 0;) {
        arb_poly_scalar_mul(sum, sum, t, precision);
        arb_poly_add(sum, sum, terms + j, precision);
    }
}

/* The coefficient of z^k, as a polynomial in t. */
static arb_poly_struct *coefficient_of(job *job, const arb_poly_struct *terms, size_t count,
                                       slong k) {
    arb_poly_struct *coefficient = new_arb_poly(job, 1);
    for (size_t j = 0; j < count; j++)
        if (k < terms[j].length)
            arb_poly_set_coeff_arb(coefficient, (slong)j, terms[j].coeffs + k);
    return coefficient;
}

/* The resultant is Hurwitz's determinant of the coefficients c[2j - i], for 0 < i, j < n. If f is
 * concave and bounds their degrees, each of its products has a degree of at most f(1) + ... +
 * f(n - 1), since f(2j - i) <= 2 f(j) - f(i). With `side` -1 this bounds minus the lowest power. */
static slong resultant_degree(job *job, const arb_poly_struct *terms, size_t count, slong n,
                              slong side) {
    double *powers = NEW(job, double, (size_t)n + 1), sum = 0;
    for (slong k = 0; k <= n; k++) {
        const arb_poly_struct *c = coefficient_of(job, terms, count, k);
        powers[k] = !c->length ? -(double)count * (side < 0)
                    : side > 0 ? (double)arb_poly_degree(c)
                               : -(double)arb_poly_valuation(c);
    }
    for (slong k = 1; k < n; k++) {
        double highest = powers[k];
        for (slong i = 0; i < k; i++)
            for (slong j = k + 1; j <= n; j++)
                highest = fmax(highest, powers[i] + (powers[j] - powers[i]) * (double)(k - i) /
                                                        (double)(j - i));
        sum += highest;
    }
    return (slong)floor(sum + 0.5); /* not below the floor of the exact sum */
}

/* The coefficients of z^parity, z^(parity + 2), and so on. */
static void take_alternate(fmpz_poly_t part, const fmpz_poly_t p, slong parity) {
    fmpz_poly_zero(part);
    for (slong k = parity; k < fmpz_poly_length(p); k += 2)
        fmpz_poly_set_coeff_fmpz(part, k / 2, p->coeffs + k);
}

/* The values are taken where neither part loses degree, since only there is the resultant of the
 * values the value of the resultant. */
static void interpolate_resultant(job *job, fmpz_poly_t resultant, const fmpz_poly_struct *terms,
                                  size_t count, slong needed) {
    fmpz *points = new_fmpz(job, (size_t)needed), *values = new_fmpz(job, (size_t)needed);
    fmpz_poly_struct *parts = new_fmpz_poly(job, 3), *member = parts + 2;
    slong lengths[2] = {0, 0};
    for (size_t j = 0; j < 2 * count; j++) {
        take_alternate(parts, terms + j / 2, (slong)j % 2);
        lengths[j % 2] = FLINT_MAX(lengths[j % 2], parts->length);
    }
    for (slong t = 0, taken = 0; taken < needed; t = t > 0 ? -t : 1 - t) {
        job_poll(job);
        job_progress(job, BOUNDARY, (double)taken / (double)needed);
        fmpz_poly_zero(member);
        for (size_t j = count; j-- > 0;) {
            fmpz_poly_scalar_mul_si(member, member, t);
            fmpz_poly_add(member, member, terms + j);
        }
        take_alternate(parts, member, 0);
        take_alternate(parts + 1, member, 1);
        if (parts[0].length == lengths[0] && parts[1].length == lengths[1]) {
            fmpz_set_si(points + taken, t);
            fmpz_poly_resultant(values + taken++, parts, parts + 1);
        }
    }
    fmpz_poly_interpolate_fmpz_vec(resultant, points, values, needed);
}

fmpz_poly_struct *boundary_polynomial(job *job, const fmpz_poly_struct *terms, size_t count,
                                      slong degree) {
    fmpz_poly_struct *boundary = new_fmpz_poly(job, 1);
    job_mark_t mark = job_mark(job);
    arb_poly_struct *pattern = new_arb_poly(job, count);
    double bits = 0, n = (double)degree;
    for (size_t j = 0; j < count; j++) {
        arb_poly_set_fmpz_poly(pattern + j, terms + j, 2);
        bits = fmax(bits, (double)labs(fmpz_poly_max_bits(terms + j)) + 8 * (double)j);
    }
    slong needed = resultant_degree(job, pattern, count, degree, 1) + 1;
    double primes = n * bits / 60;
    job_charge(job,
               (double)needed * primes *
                   (3e-6 + 3e-7 * n + 1.5e-9 * n * n + 2e-9 * primes + 1e-8 * (double)needed),
               BOUNDARY);
    fmpz_poly_one(boundary);
    if (degree > 1)
        interpolate_resultant(job, boundary, terms, count, needed);
    fmpz_poly_struct *end = new_fmpz_poly(job, 1);
    for (slong k = 0; k <= degree; k += FLINT_MAX(degree, 1)) {
        fmpz_poly_zero(end);
        for (size_t j = 0; j < count; j++)
            if (k < terms[j].length)
                fmpz_poly_set_coeff_fmpz(end, (slong)j, terms[j].coeffs + k);
        fmpz_poly_mul(boundary, boundary, end);
    }
    make_squarefree(job, boundary);
    job_release(job, mark);
    return boundary;
}

/* The product of the inner pivots of Routh's array, which is built in `c`. */
static void hurwitz_determinant(arb_t product, const arb_poly_t p, slong degree, arb_ptr c,
                                slong precision) {
    arb_ptr ratio = c + degree + 1;
    for (slong k = 0; k <= degree; k++)
        arb_poly_get_coeff_arb(c + k, p, degree - k);
    arb_one(product);
    for (slong k = 1; k < degree; k++) {
        arb_mul(product, product, c + k, precision);
        arb_div(ratio, c + k - 1, c + k, precision);
        for (slong j = k + 1; j < degree; j += 2)
            arb_submul(c + j, ratio, c + j + 1, precision);
    }
}

arb_poly_struct *ball_boundary_polynomial(algebra balls, const arb_poly_struct *terms, size_t count,
                                          slong degree) {
    job *job = balls.job;
    slong precision = balls.precision, lowest = -resultant_degree(job, terms, count, degree, -1);
    slong length = FLINT_MAX(1, resultant_degree(job, terms, count, degree, 1) + 1 - lowest);
    double n = (double)degree, nodes_count = (double)length;
    job_charge(job,
               nodes_count * ((n * n / 4 + 3 * n) * ball_product_seconds(precision) +
                              (n * (double)count + nodes_count) * ball_scaling_seconds(precision)),
               BOUNDARY);
    arb_poly_struct *boundary = new_arb_poly(job, 2), *member = boundary + 1;
    arb_ptr nodes = new_arb(job, (size_t)length), scratch = new_arb(job, (size_t)degree + 2);
    arb_poly_fit_length(boundary, length);
    for (slong i = 0; i < length; i++, job_poll(job)) {
        /* Spread over (0, 1), and off the round values at which a pivot is likely to vanish. */
        arb_set_si(nodes + i, 1024 * i + 683);
        arb_mul_2exp_si(nodes + i, nodes + i, -10 - (slong)FLINT_BIT_COUNT((ulong)length));
        sum_of_terms(member, terms, count, nodes + i, precision);
        hurwitz_determinant(boundary->coeffs + i, member, degree, scratch, precision);
        arb_pow_ui(scratch, nodes + i, (ulong)lowest, precision);
        arb_div(boundary->coeffs + i, boundary->coeffs + i, scratch, precision);
    }
    _arb_poly_set_length(boundary, length);
    interpolate(balls, nodes, boundary->coeffs, (size_t)length);
    for (slong k = 0; k <= degree; k += FLINT_MAX(degree, 1))
        arb_poly_mul(boundary, boundary, coefficient_of(job, terms, count, k), precision);
    return boundary;
}
