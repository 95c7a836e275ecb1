#include "proof/hurwitz.h"

#include "algebra/dense.h"
#include "algebra/polynomial.h"

/* Routh's array, in place: c holds the coefficients from the highest down, and its entries become
 * the pivots one by one. All pivots have one sign just if p is stable. A polynomial with no root to
 * the right is a limit of stable ones, so its pivots cannot change sign before one is zero. */
static verdict routh(arb_ptr c, slong degree, arb_t ratio, slong precision) {
    for (slong k = 0; k <= degree; k++) {
        if (arb_contains_zero(c + k))
            return UNDECIDED;
        if (arb_is_positive(c + k) != arb_is_positive(c))
            return UNSTABLE;
        if (k == 0)
            continue;
        arb_div(ratio, c + k - 1, c + k, precision);
        for (slong j = k + 1; j < degree; j += 2)
            arb_submul(c + j, ratio, c + j + 1, precision);
    }
    return STABLE;
}

/* The reversed polynomial has the roots 1 / z, which lie on the same sides. */
static verdict routh_from_either_end(job *job, const arb_poly_t p, slong degree, slong precision) {
    arb_ptr c = new_arb(job, (size_t)degree + 2);
    verdict found = UNDECIDED;
    for (int reversed = 0; reversed < 2 && found == UNDECIDED; reversed++) {
        job_charge(job, (double)degree * (double)degree * ball_product_seconds(precision),
                   "Routh's test");
        for (slong k = 0; k <= degree; k++)
            arb_poly_get_coeff_arb(c + k, p, reversed ? k : degree - k);
        found = routh(c, degree, c + degree + 1, precision);
    }
    return found;
}

verdict ball_verdict(job *job, const arb_poly_t p, slong degree, slong precision) {
    job_mark_t mark = job_mark(job);
    verdict found = routh_from_either_end(job, p, degree, precision);
    if (found == UNDECIDED) {
        /* A zero pivot goes when the axis moves a little to the right. */
        arb_poly_struct *moved = new_arb_poly(job, 1);
        arb_ptr shift = new_arb(job, 1);
        arb_one(shift);
        arb_mul_2exp_si(shift, shift, -precision / 4);
        arb_poly_taylor_shift(moved, p, shift, precision);
        if (routh_from_either_end(job, moved, degree, precision) == UNSTABLE)
            found = UNSTABLE;
    }
    job_release(job, mark);
    return found;
}

verdict verdict_of_product(verdict a, verdict b) {
    if (a == UNSTABLE || b == UNSTABLE)
        return UNSTABLE;
    if (a == UNDECIDED || b == UNDECIDED)
        return UNDECIDED;
    return a == STABLE ? b : a;
}

static verdict enclosed_verdict(job *job, const fmpz_poly_t p, slong precision) {
    arb_poly_struct *balls = new_arb_poly(job, 1);
    arb_poly_set_fmpz_poly(balls, p, precision);
    return ball_verdict(job, balls, fmpz_poly_degree(p), precision);
}

/* The roots on the axis are among those of m = gcd(p(z), p(-z)), whose others pair off across it.
 * With each root taken once, all of m's are on the axis just if m + m' is stable. */
verdict exact_verdict(job *job, const fmpz_poly_t p, slong degree, slong precision) {
    fmpz_poly_struct *mirrored = new_fmpz_poly(job, 2);
    fmpz_poly_struct *rest = mirrored + 1;
    fmpz_poly_set(mirrored, p);
    for (slong k = 1; k < fmpz_poly_length(p); k += 2)
        fmpz_neg(mirrored->coeffs + k, mirrored->coeffs + k);
    fmpz_poly_gcd(mirrored, mirrored, p);
    fmpz_poly_div(rest, p, mirrored);
    verdict found = enclosed_verdict(job, rest, precision);
    if (fmpz_poly_degree(mirrored) == 0 && fmpz_poly_degree(p) == degree)
        return found;
    make_squarefree(job, mirrored);
    fmpz_poly_derivative(rest, mirrored);
    fmpz_poly_add(rest, rest, mirrored);
    return verdict_of_product(verdict_of_product(found, MARGINAL),
                              enclosed_verdict(job, rest, precision));
}
