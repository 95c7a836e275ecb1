#include "proof/crossings.h"

#include "algebra/dense.h"
#include "algebra/polynomial.h"

#include <math.h>

/* A cell from a short binary fraction is cheaper. nullptr stands for any other. */
static double descartes_seconds(const arb_poly_t q, const fmpq *low, slong precision) {
    double length = (double)arb_poly_length(q), product = ball_product_seconds(precision);
    bool is_short = low && fmpq_height_bits(low) <= 256 && fmpz_popcnt(fmpq_denref(low)) == 1;
    return 2e-6 +
           length * (length * (is_short ? ball_scaling_seconds(precision) : product) + 2 * product);
}

/* c(x) becomes c(x + by), by Horner's rule. FLINT 3 has only a function that picks its own method,
 * which would change the cost and the width of the balls. */
static void shift_argument(arb_ptr c, slong length, const arb_t by, slong precision) {
    for (slong first = length - 2; first >= 0; first--)
        for (slong k = first; k < length - 1; k++)
            if (arb_is_one(by))
                arb_add(c + k, c + k, c + k + 1, precision);
            else
                arb_addmul(c + k, c + k + 1, by, precision);
}

bool surely_has_no_root(job *job, const arb_poly_t q, const fmpq_t low, const fmpq_t high,
                        slong precision) {
    slong length = arb_poly_length(q);
    job_charge(job, descartes_seconds(q, low, precision), "Descartes' test");
    job_mark_t mark = job_mark(job);
    arb_ptr c = new_arb(job, (size_t)length + 3);
    arb_ptr from = c + length, width = from + 1, power = from + 2;
    _arb_vec_set_round(c, q->coeffs, length, precision);
    arb_set_fmpq(from, low, precision);
    shift_argument(c, length, from, precision);
    if (high) { /* x = low + width / (1 + y) takes y >= 0 and its limit onto the interval */
        arb_set_fmpq(width, high, precision);
        arb_sub(width, width, from, precision);
        arb_one(power);
        for (slong k = 0; k < length; k++, arb_mul(power, power, width, precision))
            arb_mul(c + k, c + k, power, precision);
        _arb_poly_reverse(c, c, length, length);
        arb_one(power);
        shift_argument(c, length, power, precision);
    }
    bool keeps_sign = length > 0;
    for (slong k = 0; k < length; k++)
        keeps_sign &= arb_is_positive(c) ? arb_is_positive(c + k) : arb_is_negative(c + k);
    job_release(job, mark);
    return keeps_sign;
}

/* a(iw) conj(b(iw)) = real(x) + i w imaginary(x), where x = w^2. */
typedef struct on_axis {
    arb_poly_struct *real, *imaginary;
} on_axis;

static on_axis times_conjugate(job *job, const arb_poly_t a, const arb_poly_t b, slong precision) {
    arb_poly_struct *product = new_arb_poly(job, 3);
    on_axis parts = {product + 1, product + 2};
    arb_poly_set(product, b);
    for (slong k = 1; k < arb_poly_length(b); k += 2)
        arb_neg(product->coeffs + k, product->coeffs + k);
    arb_poly_mul(product, product, a, precision);
    for (slong k = 0; k < arb_poly_length(product); k++) {
        if (k / 2 % 2)
            arb_neg(product->coeffs + k, product->coeffs + k);
        arb_poly_set_coeff_arb(k % 2 ? parts.imaginary : parts.real, k / 2, product->coeffs + k);
    }
    return parts;
}

/* Where both parts vanish, so does `fixed` or `slope` but not both: no positive eta has a root
 * there. */
static void drop_shared_roots(const proof *p, on_axis parts, slong precision) {
    fmpz_poly_struct *imaginary = integers_of(p, parts.imaginary);
    fmpz_poly_struct *shared = integers_of(p, parts.real);
    while (!fmpz_poly_is_zero(imaginary)) {
        fmpz_poly_gcd(shared, shared, imaginary);
        if (fmpz_poly_degree(shared) < 1)
            break;
        fmpz_poly_div(imaginary, imaginary, shared);
    }
    arb_poly_set_fmpz_poly(parts.imaginary, imaginary, precision);
}

/* Adds the eta with a + eta b = 0, where that can be positive. */
static void add_suspect(suspects *found, const arb_t a, const arb_t b, slong precision) {
    if (arb_is_zero(b) && arb_is_nonzero(a))
        return;
    arb_ptr eta = found->balls + found->count;
    arb_div(eta, a, b, precision);
    arb_neg(eta, eta);
    found->count += !arb_is_nonpositive(eta);
}

arb_ptr ball_between(job *job, const fmpq_t low, const fmpq_t high, slong precision) {
    arb_ptr ball = new_arb(job, 2);
    arb_set_fmpq(ball, low, precision);
    arb_set_fmpq(ball + 1, high, precision);
    arb_union(ball, ball, ball + 1, precision);
    return ball;
}

/* nullptr past the last. */
static const fmpq *cut_after(const proof *p, const value *cuts, size_t index, const fmpq_t low) {
    const fmpq *cut =
        index < rlstab_count(cuts) ? rational_of(p, rlstab_item(cuts, index), "cuts") : nullptr;
    if (cut && fmpq_cmp(low, cut) >= 0)
        place_fail(proof_place(p, "cuts"), cuts, "they must be positive and rising");
    return cut;
}

suspects suspects_by_frequency(const proof *p, const characteristic *c) {
    const value *cuts = list_of(p, p->evidence, "cuts");
    slong precision = c->precision;
    slong wide = c->exact_precision ? c->exact_precision : precision;
    suspects found = {new_arb(p->job, rlstab_count(cuts) + 3), 0};
    arb_ptr a = new_arb(p->job, 2);
    arb_ptr b = a + 1;
    for (int at_infinity = 0; at_infinity < 2; at_infinity++) { /* the frequencies 0 and infinity */
        arb_poly_get_coeff_arb(a, c->terms, at_infinity * c->degree);
        arb_poly_get_coeff_arb(b, c->terms + 1, at_infinity * c->degree);
        add_suspect(&found, a, b, precision);
    }

    /* At any other, fixed conj(slope) + eta |slope|^2 = 0, so its imaginary part vanishes. */
    on_axis mixed = times_conjugate(p->job, c->terms, c->terms + 1, wide);
    const arb_poly_struct *size = times_conjugate(p->job, c->terms + 1, c->terms + 1, wide).real;
    if (c->exact_precision)
        drop_shared_roots(p, mixed, wide);
    arb_poly_shift_right(mixed.imaginary, mixed.imaginary,
                         FLINT_MAX(0, arb_poly_valuation(mixed.imaginary)));
    job_require_budget(
        p->job, (double)rlstab_count(cuts) * descartes_seconds(mixed.imaginary, nullptr, precision),
        "testing so many cuts");
    const fmpq *low = new_fmpq(p->job, 1);
    for (size_t i = 0; i <= rlstab_count(cuts); i++) {
        const fmpq *high = cut_after(p, cuts, i, low);
        if (!surely_has_no_root(p->job, mixed.imaginary, low, high, precision)) {
            require(p, high, "a crossing may lie above the last cut");
            arb_srcptr cell = ball_between(p->job, low, high, precision);
            arb_poly_evaluate(a, mixed.real, cell, precision);
            arb_poly_evaluate(b, size, cell, precision);
            add_suspect(&found, a, b, precision);
        }
        low = high;
    }
    return found;
}

/* An eigenvalue of the update moves along a ray from 1 as the step grows, so once it has left the
 * unit disc it stays outside. */
static suspects suspects_over_step(const proof *p, const characteristic *c, const value *cuts) {
    if (c->degree == 0)
        return (suspects){};
    const fmpq *low = rational_of(p, rlstab_item(cuts, 0), "cuts");
    const fmpq *high = rational_of(p, rlstab_item(cuts, 1), "cuts");
    require(p,
            fmpq_sgn(low) <= 0 ||
                characteristic_verdict(p->job, c, ball_between(p->job, low, low, c->precision)) ==
                    c->common,
            "some mode does not decay at the first cut");
    require(p,
            fmpq_sgn(high) >= 0 &&
                characteristic_verdict(p->job, c, ball_between(p->job, high, high, c->precision)) ==
                    UNSTABLE,
            "no mode grows at the second cut");
    return (suspects){ball_between(p->job, low, high, c->precision), 1};
}

arb_poly_struct *boundary_in_range(const proof *p, const characteristic *c,
                                   fmpz_poly_struct **exact) {
    arb_poly_struct *boundary = new_arb_poly(p->job, 1);
    if (c->exact_precision) {
        *exact = characteristic_boundary(p, c);
        fmpz_poly_struct *inner = new_fmpz_poly(p->job, 2), *at_top = inner + 1;
        fmpz_poly_set_coeff_si(at_top, 0, 1);
        fmpz_poly_set_coeff_si(at_top, 1, -1);
        if (isinf(problem_range_top(p->problem)) || !fmpz_poly_divides(inner, *exact, at_top))
            fmpz_poly_set(inner, *exact);
        arb_poly_set_fmpz_poly(boundary, inner, c->precision);
    } else {
        boundary = ball_boundary_polynomial((algebra){p->job, BALLS, c->precision}, c->terms,
                                            c->term_count, c->degree);
    }
    arb_poly_shift_right(boundary, boundary, FLINT_MAX(0, arb_poly_valuation(boundary)));
    return boundary;
}

suspects suspects_by_boundary(const proof *p, const characteristic *c) {
    const value *cuts = list_of(p, p->evidence, "cuts");
    if (problem_varied(p->problem) == OPTION_STEP_SIZE)
        return suspects_over_step(p, c, cuts);
    suspects found = {new_arb(p->job, rlstab_count(cuts) + 1)};
    const arb_poly_struct *boundary = boundary_in_range(p, c, &found.boundary);
    fmpq *one = new_fmpq(p->job, 2);
    const fmpq *low = one + 1, *top = isinf(problem_range_top(p->problem)) ? nullptr : one;
    fmpq_one(one);
    job_require_budget(p->job,
                       (double)rlstab_count(cuts) * descartes_seconds(boundary, low, c->precision),
                       "testing so many cuts");
    for (size_t i = 0; i <= rlstab_count(cuts); i++) {
        const fmpq *high = cut_after(p, cuts, i, low);
        if (!surely_has_no_root(p->job, boundary, low, high ? high : top, c->precision)) {
            if (high)
                arb_swap(found.balls + found.count++,
                         ball_between(p->job, low, high, c->precision));
            else
                found.reach = low;
        }
        low = high;
    }
    return found;
}
