/* The crossings of a rank-one pencil, from the frequencies at which they happen. */
#include "algebra/polynomial.h"
#include "linear/exact_region.h"
#include "linear/real_roots.h"

#include <math.h>

/* Adds eta = -a / b if it is positive. */
static void add_crossing(crossing_list *list, const exact_pencil *p, arb_t a, const arb_t b,
                         double frequency) {
    arb_div(a, a, b, 2 * p->precision);
    arb_neg(a, a);
    if (arb_is_positive(a))
        list->ends[list->count++] = enclose_crossing(p->job, a, p->precision / 4,
                                                     p->has_step ? 2 * atan(frequency) : frequency);
}

/* a(iw) conj(b(iw)) has the real part parts[0](w^2) and the imaginary part w parts[1](w^2). */
static fmpz_poly_struct *parts_on_axis(job *job, const fmpz_poly_t a, const fmpz_poly_t b) {
    fmpz_poly_struct *parts = new_fmpz_poly(job, 3);
    fmpz_poly_struct *product = parts + 2;
    fmpz_poly_set_coeff_si(product, 1, -1);
    fmpz_poly_compose(product, b, product);
    fmpz_poly_mul(product, product, a);
    for (slong k = 0; k < product->length; k++) {
        fmpz_mul_si(product->coeffs + k, product->coeffs + k, k % 4 < 2 ? 1 : -1);
        fmpz_poly_set_coeff_fmpz(parts + k % 2, k / 2, product->coeffs + k);
    }
    return parts;
}

static void find_crossings(crossing_list *f, const exact_pencil *p, value *evidence) {
    job *job = f->job;
    fmpz_poly_struct *mixed = parts_on_axis(job, p->fixed, p->slope);
    fmpz_poly_struct *imaginary = mixed + 1, *shared = mixed + 2;
    if (fmpz_poly_is_zero(imaginary))
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "every frequency is a crossing");
    for (fmpz_poly_set(shared, mixed); p->is_exact && fmpz_poly_degree(shared) != 0;) {
        fmpz_poly_gcd(shared, shared, imaginary);
        fmpz_poly_div(imaginary, imaginary, shared);
    }
    while (fmpz_is_zero(imaginary->coeffs))
        fmpz_poly_shift_right(imaginary, imaginary, 1);
    real_roots squares = positive_roots(job, imaginary, nullptr, nullptr, p->precision / 4);
    value *cuts = put_list(evidence, "cuts");
    for (size_t i = 0; i < squares.cut_count; i++)
        put_text(cuts, nullptr, "%s", rational_text(job, squares.cuts[i]));

    f->ends = NEW(job, exact_end, squares.root_count + 2);
    const fmpz_poly_struct *size = parts_on_axis(job, p->slope, p->slope);
    arb_ptr x = new_arb(job, 3);
    arb_ptr a = x + 1, b = x + 2;
    for (size_t i = 0; i < squares.root_count; i++) {
        arb_set_fmpq(x, squares.roots[i], 2 * p->precision);
        arb_fmpz_poly_evaluate_arb(a, mixed, x, 2 * p->precision);
        arb_fmpz_poly_evaluate_arb(b, size, x, 2 * p->precision);
        add_crossing(f, p, a, b, sqrt(rational_nearest(squares.roots[i])));
    }
    for (slong k = 0; k <= p->degree; k += FLINT_MAX(1, p->degree)) {
        if (k >= p->fixed->length || k >= p->slope->length)
            continue;
        arb_set_fmpz(a, p->fixed->coeffs + k);
        arb_set_fmpz(b, p->slope->coeffs + k);
        add_crossing(f, p, a, b, k ? INFINITY : 0);
    }
}

static verdict verdict_within(const void *pencil, const fmpq *low, const fmpq *high) {
    return exact_pencil_verdict(pencil, low, low != high);
}

static const fmpz_poly_struct *boundary_of(const void *pencil) {
    const exact_pencil *p = pencil;
    return boundary_polynomial(p->job, p->fixed, 2, p->degree);
}

region exact_region_of(const exact_pencil *p, bool names_ends, value *evidence) {
    crossing_list list = {p->job, .upper = INFINITY, .data = p, .verdict_within = verdict_within,
                          .boundary = p->is_exact ? boundary_of : nullptr};
    find_crossings(&list, p, evidence);
    return region_of_crossings(&list, names_ends);
}
