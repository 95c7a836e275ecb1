/* The region of a linear rule from the roots of its boundary polynomial (proof/crossings.h). */
#include "prover/boundary.h"

#include "linear/exact_region.h"
#include "linear/real_roots.h"
#include "proof/crossings.h"

#include <math.h>

enum { ROOT_BITS = 96, FARTHEST_OCTAVE = 48, SURE_BITS = 32, WIDEST_OCTAVE = 1000 };

typedef struct family {
    const proof *proof;
    characteristic characteristic;
    fmpz_poly_struct *boundary; /* the exact one, once it is known */
} family;

static verdict verdict_within(const void *data, const fmpq *low, const fmpq *high) {
    const family *f = data;
    job *job = f->proof->job;
    return characteristic_verdict(job, &f->characteristic,
                                  ball_between(job, low, high, f->characteristic.precision));
}

static const fmpz_poly_struct *boundary_of(const void *data) {
    const family *f = data;
    return f->boundary ? f->boundary : characteristic_boundary(f->proof, &f->characteristic);
}

static void add_root(crossing_list *list, const fmpq_t root) {
    list->ends[list->count++] = enclose_crossing(
        list->job, ball_between(list->job, root, root, 2 * ROOT_BITS), ROOT_BITS, NAN);
}

static fmpq *rational_of_double(job *job, double binary) {
    fmpq *exact = new_fmpq(job, 1);
    arb_ptr ball = new_arb(job, 1);
    arb_set_d(ball, binary);
    arf_get_fmpq(exact, arb_midref(ball));
    return exact;
}

static bool decays_at(const family *f, const fmpq *step) {
    return verdict_within(f, step, step) == f->characteristic.common;
}

/* Halves on a logarithmic scale, and then on a linear one. */
static void place_longest_step(const family *f, crossing_list *list, value *cuts) {
    job *job = list->job;
    fmpq *ends[] = {new_fmpq(job, 1), new_fmpq(job, 1)};
    list->ends = NEW(job, exact_end, 1);
    if (f->characteristic.degree > 0 && decays_at(f, ends[0])) {
        int octaves[] = {-WIDEST_OCTAVE, WIDEST_OCTAVE};
        while (octaves[1] - octaves[0] > 1) {
            int middle = (octaves[0] + octaves[1]) / 2;
            octaves[!decays_at(f, rational_of_double(job, ldexp(1.1, middle)))] = middle;
        }
        for (int side = 0; side < 2; side++) /* 1.1 keeps the cuts off round steps */
            ends[side] = rational_of_double(job, ldexp(1.1, octaves[side]));
        for (int bit = 0; bit < ROOT_BITS; bit++) {
            fmpq *middle = new_fmpq(job, 1);
            fmpq_add(middle, ends[0], ends[1]);
            fmpq_div_2exp(middle, middle, 1);
            ends[!decays_at(f, middle)] = middle;
        }
        add_root(list, ends[0]);
    } else if (f->characteristic.degree > 0 && verdict_within(f, ends[0], ends[0]) != UNSTABLE) {
        list->lower = ldexp(1, -FARTHEST_OCTAVE);
        ends[1] = rational_of_double(job, list->lower / 2);
    }
    for (int side = 0; side < 2; side++)
        put_text(cuts, nullptr, "%s", rational_text(job, ends[side]));
}

static bool has_sure_sign(job *job, const arb_poly_t q, double at, slong precision) {
    arb_ptr point = new_arb(job, 2);
    arb_set_d(point, at);
    arb_poly_evaluate(point + 1, q, point, precision);
    return arb_is_nonzero(point + 1) && arb_rel_accuracy_bits(point + 1) > SURE_BITS;
}

/* Balls hide a root at an end of the range. This is origin + sign 2^(side k), for the largest k at
 * which they do not hide the polynomial's sign. */
static double edge_of(job *job, const arb_poly_t q, double origin, double sign, int side,
                      slong precision) {
    for (int k = FARTHEST_OCTAVE; k > SURE_BITS / 2; k--)
        if (has_sure_sign(job, q, origin + sign * ldexp(1, side * k), precision))
            return origin + sign * ldexp(1, side * k);
    job_fail(job, RLSTAB_NUMERICAL_FAILURE, "the polynomial of the crossings is lost in rounding");
}

static fmpz_poly_struct *scaled_midpoints(job *job, const arb_poly_t q) {
    fmpq_poly_struct *midpoints = new_fmpq_poly(job, 1);
    fmpq *coefficient = new_fmpq(job, 1);
    for (slong k = 0; k < q->length; k++) {
        if (!arb_is_finite(q->coeffs + k))
            job_fail(job, RLSTAB_NUMERICAL_FAILURE, "the precision is too low for these dynamics");
        arf_get_fmpq(coefficient, arb_midref(q->coeffs + k));
        fmpq_poly_set_coeff_fmpq(midpoints, k, coefficient);
    }
    fmpz_poly_struct *whole = new_fmpz_poly(job, 1);
    fmpq_poly_get_numerator(whole, midpoints);
    if (!whole->length)
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "two eigenvalues mirror each other at every value");
    return whole;
}

static void place_crossings(family *f, crossing_list *list, value *cuts) {
    job *job = list->job;
    slong precision = f->characteristic.precision;
    const arb_poly_struct *q = boundary_in_range(f->proof, &f->characteristic, &f->boundary);
    const fmpz_poly_struct *midpoints = scaled_midpoints(job, q);
    bool is_bounded = isfinite(list->upper);
    double low = 0, high = list->upper;
    if (!has_sure_sign(job, q, 0, precision)) {
        low = edge_of(job, q, 0, 1, -1, precision);
        list->lower = 2 * low;
    }
    if (is_bounded ? !has_sure_sign(job, q, 1, precision)
                   : !arb_is_nonzero(q->coeffs + q->length - 1)) {
        high = is_bounded ? edge_of(job, q, 1, -1, -1, precision)
                          : edge_of(job, q, 0, 1, 1, precision);
        list->upper = rational_bound(rational_of_double(job, high), ARF_RND_FLOOR);
    }
    real_roots found =
        positive_roots(job, midpoints, low > 0 ? rational_of_double(job, low) : nullptr,
                       isfinite(high) ? rational_of_double(job, high) : nullptr, ROOT_BITS);
    for (size_t i = 0; i + (is_bounded && high == 1) < found.cut_count; i++)
        put_text(cuts, nullptr, "%s", rational_text(job, found.cuts[i]));
    list->ends = NEW(job, exact_end, found.root_count);
    for (size_t i = 0; i < found.root_count; i++)
        add_root(list, found.roots[i]);
}

region region_by_boundary(const proof *subject, value *evidence) {
    proof p = *subject;
    p.evidence = evidence;
    family f = {&p, characteristic_over_parameter(&p)};
    double top = problem_range_top(p.problem);
    crossing_list list = {p.job, .upper = top, .data = &f, .verdict_within = verdict_within,
                          .boundary = f.characteristic.exact_precision ? boundary_of : nullptr};
    if (problem_varied(p.problem) == OPTION_STEP_SIZE)
        place_longest_step(&f, &list, put_list(evidence, "cuts"));
    else
        place_crossings(&f, &list, put_list(evidence, "cuts"));
    region r = region_of_crossings(&list, p.settings->exact);
    if (list.upper < top)
        r.intervals[r.interval_count++] = (interval){list.upper, top, UNDECIDED};
    for (size_t i = 0; i < r.interval_count; i++) /* the checker would pass a shrug */
        if (r.intervals[i].verdict == UNDECIDED && r.intervals[i].lower >= list.lower &&
            r.intervals[i].upper <= list.upper &&
            r.intervals[i].upper > 1.000001 * r.intervals[i].lower)
            job_fail(p.job, RLSTAB_NUMERICAL_FAILURE, "Routh's test is lost in rounding");
    return r;
}
