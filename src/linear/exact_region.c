#include "linear/exact_region.h"

#include <flint/fmpz_poly_factor.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* mantissa 10^exponent, and its text. */
static fmpq *decimal(job *job, const fmpz_t mantissa, slong exponent, const char **text) {
    char *digits = integer_text(job, mantissa);
    *text =
        job_format(job, "%c.%se%ld", digits[0], digits + 1, exponent + (slong)strlen(digits) - 1);
    fmpq *rational = new_fmpq(job, 1);
    rational_from_number(rational, (number){0, *text});
    return rational;
}

exact_end enclose_crossing(job *job, const arb_t at, slong bits, double frequency) {
    slong precision = 8 * bits;
    double rounded = arf_get_d(arb_midref(at), ARF_RND_NEAR);
    if (!isnormal(rounded))
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "a crossing lies outside the range of a double");
    slong exponent = (slong)floor(log10(rounded) - 0.225 * (double)bits);
    arb_ptr scaled = new_arb(job, 1);
    arb_ui_pow_ui(scaled, 10, (ulong)labs(exponent), precision);
    (exponent < 0 ? arb_mul : arb_div)(scaled, at, scaled, precision);
    fmpz *mantissa = new_fmpz(job, 1);
    arf_get_fmpz(mantissa, arb_midref(scaled), ARF_RND_NEAR);
    exact_end end = {.frequency = frequency};
    fmpz_sub_ui(mantissa, mantissa, 1);
    end.low = decimal(job, mantissa, exponent, &end.low_text);
    fmpz_add_ui(mantissa, mantissa, 2);
    end.high = decimal(job, mantissa, exponent, &end.high_text);
    return end;
}

static int by_eta(const void *a, const void *b) {
    return fmpq_cmp(((const exact_end *)a)->low, ((const exact_end *)b)->low);
}

static void merge_overlaps(crossing_list *f) {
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

static void clear_factors(void *factors, size_t) { fmpz_poly_factor_clear(factors); }

static fmpz_poly_factor_struct *boundary_factors(const crossing_list *f) {
    const fmpz_poly_struct *boundary = f->boundary(f->data);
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
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "two crossings near %s were not told apart",
                 end->low_text);
    if (fmpz_poly_degree(end->polynomial) > 1)
        return;
    fmpq_set_fmpz_frac(values, end->polynomial->coeffs, end->polynomial->coeffs + 1);
    fmpq_neg(values, values);
    if (strlen(rational_text(job, values)) <= LONGEST_NUMBER) /* else it could not be read back */
        end->low = end->high = values;
}

/* Between the crossings `after - 1` and `after`. */
static verdict verdict_before(const crossing_list *f, size_t after) {
    fmpq *t = new_fmpq(f->job, 2), *above = t + 1;
    rational_from_number(t, (number){f->lower, nullptr});
    if (after > 0)
        fmpq_set(t, f->ends[after - 1].high);
    if (after < f->count) {
        fmpq_set(above, f->ends[after].low);
    } else if (isfinite(f->upper)) {
        rational_from_number(above, (number){f->upper, nullptr});
    } else {
        fmpq_mul_si(above, t, 3);
        fmpq_add_si(above, above, 4);
    }
    fmpq_add(t, t, above);
    fmpq_div_2exp(t, t, 1);
    return f->verdict_within(f->data, t, t);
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
    last->exact_upper = names_ends ? end : nullptr;
    r->intervals[r->interval_count++] = (interval){above, INFINITY, next, last->exact_upper};
}

region region_of_crossings(crossing_list *f, bool names_ends) {
    qsort(f->ends, f->count, sizeof *f->ends, by_eta);
    merge_overlaps(f);
    region r = {NEW(f->job, interval, 2 * f->count + 3), 0, NEW(f->job, crossing, f->count),
                f->count};
    if (f->lower > 0)
        r.intervals[r.interval_count++] = (interval){0, f->lower, UNDECIDED};
    r.intervals[r.interval_count++] = (interval){f->lower, INFINITY, verdict_before(f, 0)};
    const fmpz_poly_factor_struct *factors = nullptr;
    for (size_t i = 0; i < f->count; i++) {
        exact_end *end = f->ends + i;
        r.crossings[i] = (crossing){.eta = rational_nearest(end->low), .frequency = end->frequency};
        verdict next = verdict_before(f, i + 1);
        if (next == UNSTABLE && r.intervals[r.interval_count - 1].verdict == UNSTABLE &&
            f->verdict_within(f->data, end->low, end->high) == UNSTABLE)
            continue;
        if (names_ends && f->boundary)
            name_end(f->job, end, factors = factors ? factors : boundary_factors(f));
        cross(&r, end, next, names_ends);
    }
    r.intervals[r.interval_count - 1].upper = f->upper;
    return r;
}
