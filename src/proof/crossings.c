#include "proof/crossings.h"

#include "algebra/dense.h"

static double descartes_seconds(const arb_poly_t q, slong precision) {
    double length = (double)arb_poly_length(q);
    return 2e-6 + length * length * ball_product_seconds(precision);
}

bool surely_has_no_root(job *job, const arb_poly_t q, const fmpq_t low, const fmpq_t high,
                        slong precision) {
    slong length = arb_poly_length(q);
    job_charge(job, descartes_seconds(q, precision), "Descartes' test");
    job_mark_t mark = job_mark(job);
    arb_ptr c = new_arb(job, (size_t)length + 3);
    arb_ptr from = c + length, width = from + 1, power = from + 2;
    _arb_vec_set_round(c, q->coeffs, length, precision);
    arb_set_fmpq(from, low, precision);
    _arb_poly_taylor_shift_horner(c, from, length, precision);
    if (high) { /* x = low + width / (1 + y) takes y >= 0 and its limit onto the interval */
        arb_set_fmpq(width, high, precision);
        arb_sub(width, width, from, precision);
        arb_one(power);
        for (slong k = 0; k < length; k++, arb_mul(power, power, width, precision))
            arb_mul(c + k, c + k, power, precision);
        _arb_poly_reverse(c, c, length, length);
        arb_one(power);
        _arb_poly_taylor_shift_horner(c, power, length, precision);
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

suspects find_suspects(const proof *p, const characteristic *c) {
    const value *cuts = list_of(p, p->evidence, "cuts");
    slong precision = c->precision;
    slong wide = c->exact_precision ? c->exact_precision : precision;
    suspects found = {new_arb(p->job, rlstab_count(cuts) + 3), 0};
    arb_ptr a = new_arb(p->job, 4);
    arb_ptr b = a + 1, cell = a + 2, top = a + 3;
    for (int at_infinity = 0; at_infinity < 2; at_infinity++) { /* the frequencies 0 and infinity */
        arb_poly_get_coeff_arb(a, c->fixed, at_infinity * c->degree);
        arb_poly_get_coeff_arb(b, c->slope, at_infinity * c->degree);
        add_suspect(&found, a, b, precision);
    }

    /* At any other, fixed conj(slope) + eta |slope|^2 = 0, so its imaginary part vanishes. */
    on_axis mixed = times_conjugate(p->job, c->fixed, c->slope, wide);
    const arb_poly_struct *size = times_conjugate(p->job, c->slope, c->slope, wide).real;
    if (c->exact_precision)
        drop_shared_roots(p, mixed, wide);
    arb_poly_shift_right(mixed.imaginary, mixed.imaginary,
                         FLINT_MAX(0, arb_poly_valuation(mixed.imaginary)));
    job_require_budget(p->job,
                       (double)rlstab_count(cuts) * descartes_seconds(mixed.imaginary, precision),
                       "testing so many cuts");
    const fmpq *low = new_fmpq(p->job, 1);
    for (size_t i = 0; i <= rlstab_count(cuts); i++) {
        const fmpq *high =
            i < rlstab_count(cuts) ? rational_of(p, rlstab_item(cuts, i), "cuts") : NULL;
        if (high && fmpq_cmp(low, high) >= 0)
            place_fail(proof_place(p, "cuts"), cuts, "they must be positive and rising");
        if (!surely_has_no_root(p->job, mixed.imaginary, low, high, precision)) {
            require(p, high, "a crossing may lie above the last cut");
            arb_set_fmpq(cell, low, precision);
            arb_set_fmpq(top, high, precision);
            arb_union(cell, cell, top, precision);
            arb_poly_evaluate(a, mixed.real, cell, precision);
            arb_poly_evaluate(b, size, cell, precision);
            add_suspect(&found, a, b, precision);
        }
        low = high;
    }
    return found;
}
