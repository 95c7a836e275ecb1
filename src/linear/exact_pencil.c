#include "linear/exact_pencil.h"

#include "algebra/polynomial.h"

static fmpq_poly_struct *characteristic_of(const matrix *m) {
    if (m->algebra.field == RATIONALS)
        return exact_characteristic(m);
    const arb_poly_struct *balls = ball_characteristic(m);
    fmpq_poly_struct *midpoints = new_fmpq_poly(m->algebra.job, 1);
    fmpq *coefficient = new_fmpq(m->algebra.job, 1);
    for (slong k = 0; k < balls->length; k++) {
        if (!arb_is_finite(balls->coeffs + k))
            job_fail(m->algebra.job, RLSTAB_NUMERICAL_FAILURE,
                     "the precision is too low for these dynamics");
        arf_get_fmpq(coefficient, arb_midref(balls->coeffs + k));
        fmpq_poly_set_coeff_fmpq(midpoints, k, coefficient);
    }
    return midpoints;
}

/* The Cayley map from the update's unit circle to the axis: 1 / z = (step / 2) (1 / s - 1). */
static void to_left_half_plane(job *job, fmpq_poly_t q, slong degree, const number *step) {
    if (!step)
        return;
    fmpq *half = new_fmpq(job, 1);
    fmpq_poly_struct *line = new_fmpq_poly(job, 1);
    rational_from_number(half, *step);
    fmpq_div_2exp(half, half, 1);
    fmpq_poly_set_coeff_si(line, 0, -1);
    fmpq_poly_set_coeff_si(line, 1, 1);
    fmpq_poly_scalar_mul_fmpq(line, line, half);
    fmpq_poly_reverse(q, q, degree + 1);
    fmpq_poly_compose(q, q, line);
    fmpq_poly_reverse(q, q, degree + 1);
}

/* Stieltjes: stable just if the even part over the odd one is a continued fraction with positive
 * terms. With `lenient`, of the polynomial whose roots are moved a little to the left, or to the
 * left of infinity. */
static bool seems_stable(job *job, const fmpq_poly_t q, slong degree, slong precision,
                         bool lenient) {
    job_mark_t mark = job_mark(job);
    arb_poly_struct *parts = new_arb_poly(job, 4);
    arb_poly_struct *whole = parts + 2, *quotient = parts + 3;
    arb_ptr shift = new_arb(job, 1);
    arb_set_ui(shift, lenient);
    arb_mul_2exp_si(shift, shift, -precision / 8);
    arb_poly_set_fmpq_poly(whole, q, 2 * precision);
    for (int turn = 0; turn < 2; turn++) {
        arb_poly_taylor_shift(whole, whole, shift, 2 * precision);
        arb_poly_fit_length(whole, degree + 1);
        _arb_poly_reverse(whole->coeffs, whole->coeffs, whole->length, degree + 1);
        _arb_poly_set_length(whole, degree + 1);
        _arb_poly_normalise(whole);
    }
    for (slong k = 0; k < whole->length; k++)
        arb_poly_set_coeff_arb(parts + (degree - k) % 2, k, whole->coeffs + k);
    bool is_stable = arb_poly_degree(parts) == degree;
    for (slong k = degree; k > 0 && is_stable; k--) {
        is_stable = arb_poly_degree(parts + 1) == k - 1 &&
                    arb_poly_divrem(quotient, whole, parts, parts + 1, 2 * precision) &&
                    arb_is_positive(quotient->coeffs + 1);
        arb_poly_swap(parts, parts + 1);
        arb_poly_swap(parts + 1, whole);
    }
    job_release(job, mark);
    return is_stable;
}

static verdict split_off_common_factor(job *job, fmpq_poly_t fixed, fmpq_poly_t slope,
                                       const number *step, slong precision) {
    fmpq_poly_struct *common = new_fmpq_poly(job, 1);
    fmpq_poly_gcd(common, fixed, slope);
    fmpq_poly_div(fixed, fixed, common);
    fmpq_poly_div(slope, slope, common);
    slong degree = fmpq_poly_degree(common);
    to_left_half_plane(job, common, degree, step);
    if (seems_stable(job, common, degree, precision, false))
        return STABLE;
    return seems_stable(job, common, degree, precision, true) ? MARGINAL : UNSTABLE;
}

exact_pencil exact_pencil_of(const matrix *base, const matrix *left, const matrix *right,
                             size_t zero_modes, const number *step, slong precision) {
    job *job = base->algebra.job;
    /* Two are needed here and two by the checker, without which these are of no use. */
    job_require_budget(job, 4.5 * characteristic_seconds(base), "the characteristic polynomials");
    fmpq_poly_struct *fixed = characteristic_of(base);
    fmpq_poly_struct *slope =
        characteristic_of(matrix_add(base, matrix_multiply(left, matrix_transpose(right))));
    fmpq_poly_sub(slope, slope, fixed);
    fmpz_poly_struct *terms = new_fmpz_poly(job, 2);
    exact_pencil p = {job,
                      terms,
                      terms + 1,
                      .precision = precision,
                      .is_exact = base->algebra.field == RATIONALS,
                      .has_step = step};
    if (p.is_exact) {
        p.common = split_off_common_factor(job, fixed, slope, step, precision);
    } else {
        p.common = zero_modes > 1 ? MARGINAL : STABLE;
        if (zero_modes) {
            fmpq_poly_shift_right(fixed, fixed, (slong)zero_modes - 1);
            fmpq_poly_shift_right(slope, slope, (slong)zero_modes - 1);
            fmpq_poly_set_coeff_si(fixed, 0, 0);
        }
    }
    p.degree = fmpq_poly_degree(fixed);
    to_left_half_plane(job, fixed, p.degree, step);
    to_left_half_plane(job, slope, p.degree, step);
    fmpz *scale = new_fmpz(job, 1);
    fmpz_lcm(scale, fmpq_poly_denref(fixed), fmpq_poly_denref(slope));
    fmpq_poly_scalar_mul_fmpz(fixed, fixed, scale);
    fmpq_poly_scalar_mul_fmpz(slope, slope, scale);
    fmpq_poly_get_numerator(p.fixed, fixed);
    fmpq_poly_get_numerator(p.slope, slope);
    return p;
}

verdict exact_pencil_verdict(const exact_pencil *p, const fmpq_t eta, bool lenient) {
    fmpq_poly_struct *member = new_fmpq_poly(p->job, 2);
    fmpq_poly_set_fmpz_poly(member, p->slope);
    fmpq_poly_scalar_mul_fmpq(member, member, eta);
    fmpq_poly_set_fmpz_poly(member + 1, p->fixed);
    fmpq_poly_add(member, member, member + 1);
    return seems_stable(p->job, member, p->degree, p->precision, lenient) ? p->common : UNSTABLE;
}
