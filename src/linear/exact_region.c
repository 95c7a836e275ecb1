#include "linear/exact_region.h"

#include "algebra/polynomial.h"
#include "linear/real_roots.h"

#include <flint/fmpz_poly_factor.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct finding {
    job *job;
    const exact_pencil *pencil;
    slong root_bits;
    exact_end *ends;
    size_t count;
} finding;

/* mantissa 10^exponent, and its text. */
static fmpq *decimal(job *job, const fmpz_t mantissa, slong exponent, const char **text) {
    char *digits = integer_text(job, mantissa);
    *text =
        job_format(job, "%c.%se%ld", digits[0], digits + 1, exponent + (slong)strlen(digits) - 1);
    fmpq *rational = new_fmpq(job, 1);
    rational_from_number(rational, (number){0, *text});
    return rational;
}

/* Adds eta = -a / b if it is positive, keeping three quarters of the root's digits. */
static void add_crossing(finding *f, arb_t a, const arb_t b, double frequency) {
    slong precision = 2 * f->pencil->precision;
    arb_div(a, a, b, precision);
    arb_neg(a, a);
    double eta = arf_get_d(arb_midref(a), ARF_RND_NEAR);
    if (!arb_is_positive(a))
        return;
    if (!isnormal(eta))
        job_fail(f->job, RLSTAB_NUMERICAL_FAILURE, "a crossing lies outside the range of a double");
    slong exponent = (slong)floor(log10(eta) - 0.225 * (double)f->root_bits);
    arb_ptr unit = new_arb(f->job, 1);
    arb_ui_pow_ui(unit, 10, (ulong)labs(exponent), precision);
    (exponent < 0 ? arb_mul : arb_div)(a, a, unit, precision);
    fmpz *mantissa = new_fmpz(f->job, 1);
    arf_get_fmpz(mantissa, arb_midref(a), ARF_RND_NEAR);
    exact_end *end = f->ends + f->count++;
    fmpz_sub_ui(mantissa, mantissa, 1);
    end->low = decimal(f->job, mantissa, exponent, &end->low_text);
    fmpz_add_ui(mantissa, mantissa, 2);
    end->high = decimal(f->job, mantissa, exponent, &end->high_text);
    end->frequency = f->pencil->has_step ? 2 * atan(frequency) : frequency;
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

static int by_eta(const void *a, const void *b) {
    return fmpq_cmp(((const exact_end *)a)->low, ((const exact_end *)b)->low);
}

static void find_crossings(finding *f, value *evidence) {
    const exact_pencil *p = f->pencil;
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
    real_roots squares = positive_roots(job, imaginary, f->root_bits);
    value *cuts = put_list(evidence, "cuts");
    for (size_t i = 0; i < squares.cut_count; i++)
        put_text(cuts, NULL, "%s", rational_text(job, squares.cuts[i]));

    f->ends = NEW(job, exact_end, squares.root_count + 2);
    const fmpz_poly_struct *size = parts_on_axis(job, p->slope, p->slope);
    arb_ptr x = new_arb(job, 3);
    arb_ptr a = x + 1, b = x + 2;
    for (size_t i = 0; i < squares.root_count; i++) {
        arb_set_fmpq(x, squares.roots[i], 2 * p->precision);
        arb_fmpz_poly_evaluate_arb(a, mixed, x, 2 * p->precision);
        arb_fmpz_poly_evaluate_arb(b, size, x, 2 * p->precision);
        add_crossing(f, a, b, sqrt(rational_nearest(squares.roots[i])));
    }
    for (slong k = 0; k <= p->degree; k += FLINT_MAX(1, p->degree)) {
        if (k >= p->fixed->length || k >= p->slope->length)
            continue;
        arb_set_fmpz(a, p->fixed->coeffs + k);
        arb_set_fmpz(b, p->slope->coeffs + k);
        add_crossing(f, a, b, k ? INFINITY : 0);
    }
    qsort(f->ends, f->count, sizeof *f->ends, by_eta);
}

static void merge_overlaps(finding *f) {
    size_t kept = 0;
    for (const exact_end *end = f->ends; end < f->ends + f->count; end++) {
        if (kept && fmpq_cmp(end->low, f->ends[kept - 1].high) <= 0) {
            f->ends[kept - 1].high = end->high;
            f->ends[kept - 1].high_text = end->high_text;
        } else {
            f->ends[kept++] = *end;
        }
    }
    f->count = kept;
}

static void clear_factors(void *factors, size_t count) {
    (void)count;
    fmpz_poly_factor_clear(factors);
}

static fmpz_poly_factor_struct *boundary_factors(const finding *f) {
    const fmpz_poly_struct *boundary =
        boundary_polynomial(f->job, f->pencil->fixed, f->pencil->slope, f->pencil->degree);
    fmpz_poly_factor_struct *factors =
        job_alloc_cleared_by(f->job, 1, sizeof *factors, clear_factors);
    fmpz_poly_factor_init(factors);
    fmpz_poly_factor(factors, boundary);
    return factors;
}

static void name_end(job *job, exact_end *end, const fmpz_poly_factor_t factors) {
    fmpq *values = new_fmpq(job, 2);
    for (const fmpz_poly_struct *factor = factors->p; factor < factors->p + factors->num;
         factor++) {
        fmpz_poly_evaluate_fmpq(values, factor, end->low);
        fmpz_poly_evaluate_fmpq(values + 1, factor, end->high);
        if (fmpq_sgn(values) != fmpq_sgn(values + 1))
            end->polynomial = factor;
    }
    if (!end->polynomial)
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "two crossings near eta = %s were not told apart",
                 end->low_text);
    if (fmpz_poly_degree(end->polynomial) > 1)
        return;
    fmpq_set_fmpz_frac(values, end->polynomial->coeffs, end->polynomial->coeffs + 1);
    fmpq_neg(values, values);
    if (strlen(rational_text(job, values)) <= LONGEST_NUMBER) /* else it could not be read back */
        end->low = end->high = values;
}

/* Between the crossings `after - 1` and `after`. */
static verdict verdict_before(const finding *f, size_t after) {
    fmpq *eta = new_fmpq(f->job, 1);
    if (after > 0)
        fmpq_set(eta, f->ends[after - 1].high);
    if (after < f->count)
        fmpq_add(eta, eta, f->ends[after].low);
    else
        fmpq_add_si(eta, eta, 1);
    (after < f->count ? fmpq_div_2exp : fmpq_mul_2exp)(eta, eta, 1);
    return exact_pencil_verdict(f->pencil, eta, false);
}

/* Ends the last interval at the crossing, and starts one of the `next` verdict after it. */
static void cross(region *r, const exact_end *end, verdict next, bool names_ends) {
    interval *last = r->intervals + r->interval_count - 1;
    double below = rational_bound(end->low, ARF_RND_FLOOR);
    double above = rational_bound(end->high, ARF_RND_CEIL);
    last->upper = fmax(last->lower, below);
    /* Without its exact value, nothing shows whether a root touches the boundary here or misses it.
     */
    if (next == last->verdict && next != UNSTABLE && !(next == STABLE && end->polynomial)) {
        r->intervals[r->interval_count++] = (interval){below, above, UNDECIDED};
        names_ends = false;
    }
    last->exact_upper = names_ends ? end : NULL;
    r->intervals[r->interval_count++] = (interval){above, INFINITY, next, last->exact_upper};
}

region exact_region_of(const exact_pencil *p, bool names_ends, value *evidence) {
    finding f = {p->job, p, p->precision / 4};
    find_crossings(&f, evidence);
    merge_overlaps(&f);
    region r = {NEW(p->job, interval, 2 * f.count + 1), 1, NEW(p->job, crossing, f.count), f.count};
    r.intervals[0] = (interval){0, INFINITY, verdict_before(&f, 0)};
    const fmpz_poly_factor_struct *factors = NULL;
    for (size_t i = 0; i < f.count; i++) {
        exact_end *end = f.ends + i;
        r.crossings[i] = (crossing){.eta = rational_nearest(end->low), .frequency = end->frequency};
        verdict next = verdict_before(&f, i + 1);
        if (next == UNSTABLE && r.intervals[r.interval_count - 1].verdict == UNSTABLE &&
            exact_pencil_verdict(p, end->low, true) == UNSTABLE)
            continue;
        if (names_ends && p->is_exact)
            name_end(p->job, end, factors = factors ? factors : boundary_factors(&f));
        cross(&r, end, next, names_ends);
    }
    return r;
}
