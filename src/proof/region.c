/* A linear rule's verdict is constant between crossings, so one sample decides a stretch. */
#include "proof/crossings.h"
#include "proof/hurwitz.h"
#include "proof/kinds.h"

#include <stdlib.h>

typedef struct checking {
    const proof *proof;
    characteristic characteristic;
    suspects suspects;
} checking;

static verdict verdict_at(const checking *c, const arb_t t) {
    return characteristic_verdict(c->proof->job, &c->characteristic, t);
}

static arb_ptr ball_of(const checking *c, const fmpq_t low, const fmpq_t high) {
    return ball_between(c->proof->job, low, high, c->characteristic.precision);
}

static bool is_monotone(const checking *c, const fmpz_poly_t q, const arb_t over) {
    job *job = c->proof->job;
    slong precision = c->characteristic.precision;
    arb_poly_struct *slope = new_arb_poly(job, 1);
    arb_poly_set_fmpz_poly(slope, q, precision);
    arb_poly_derivative(slope, slope, precision);
    arb_ptr bound = new_arb(job, 1);
    fmpq *ends = new_fmpq(job, 2);
    arb_get_lbound_arf(arb_midref(bound), over, precision);
    arf_get_fmpq(ends, arb_midref(bound));
    arb_get_ubound_arf(arb_midref(bound), over, precision);
    arf_get_fmpq(ends + 1, arb_midref(bound));
    return surely_has_no_root(job, slope, ends, ends + 1, precision);
}

static int sign_at(job *job, const fmpz_poly_t q, const fmpq_t at) {
    fmpq *found = new_fmpq(job, 1);
    fmpz_poly_evaluate_fmpq(found, q, at);
    return fmpq_sgn(found);
}

/* For an end that is claimed as a root: a ball in which no other crossing lies. Else nullptr. */
static arb_ptr isolate(checking *c, const stretch_end *end) {
    const proof *p = c->proof;
    const characteristic *q = &c->characteristic;
    if (!end->polynomial)
        return nullptr;
    double at = rational_nearest(end->low);
    require(p, q->exact_precision, "the exact end near %.9g needs exact arithmetic", at);
    if (!c->suspects.boundary)
        c->suspects.boundary = characteristic_boundary(p, q);
    const fmpz_poly_struct *boundary = c->suspects.boundary;
    require(p,
            fmpz_poly_degree(end->polynomial) > 0 &&
                fmpz_poly_divides(new_fmpz_poly(p->job, 1), boundary, end->polynomial),
            "no eigenvalue is on the boundary at the exact end near %.9g", at);
    require(p,
            sign_at(p->job, end->polynomial, end->low) *
                    sign_at(p->job, end->polynomial, end->high) <=
                0,
            "the polynomial of the end near %.9g has no root in its interval", at);
    arb_ptr own = ball_of(c, end->low, end->high);
    arb_ptr around = ball_of(c, end->low, end->high);
    for (size_t i = 0; i < c->suspects.count; i++)
        if (arb_overlaps(own, c->suspects.balls + i))
            arb_union(around, around, c->suspects.balls + i, q->precision);
    require(p, arb_is_finite(around) && is_monotone(c, boundary, around),
            "another crossing may lie next to the end near %.9g", at);
    return around;
}

/* Whether the suspect may be strictly inside the stretch, which reaches at least to the `inner`
 * ends, and has its true ones within `around`. */
static bool intrudes(const arb_t suspect, arb_ptr const inner[2], arb_ptr const around[2]) {
    for (int side = 0; side < 2; side++)
        if (around[side] && arb_contains(around[side], suspect))
            return false;
    return !arb_le(suspect, inner[0]) && !(inner[1] && arb_ge(suspect, inner[1]));
}

static void check_stretch(checking *c, const stretch *s, arb_ptr const around[2]) {
    const proof *p = c->proof;
    double from = rational_nearest(s->lower.high);
    require(p, !s->upper.low || fmpq_cmp(s->lower.high, s->upper.low) < 0,
            "the stretch from %.9g is empty", from);
    require(
        p, !c->suspects.reach || (s->upper.high && fmpq_cmp(s->upper.high, c->suspects.reach) <= 0),
        "a crossing may lie above the last cut, inside the stretch from %.9g", from);
    arb_ptr inner[2] = {ball_of(c, s->lower.high, s->lower.high),
                        s->upper.low ? ball_of(c, s->upper.low, s->upper.low) : nullptr};
    /* A crossing is harmless where another root stays to the right of the axis meanwhile. */
    for (arb_srcptr suspect = c->suspects.balls; suspect < c->suspects.balls + c->suspects.count;
         suspect++)
        require(
            p,
            !intrudes(suspect, inner, around) ||
                (s->verdict == UNSTABLE && verdict_at(c, suspect) == UNSTABLE),
            "an eigenvalue may reach the boundary at %s = %.12g, inside the %s stretch from %.9g",
            p->problem->settings.over, arf_get_d(arb_midref(suspect), ARF_RND_NEAR),
            verdict_name(s->verdict), from);
    fmpq *sample = new_fmpq(p->job, 1);
    if (s->upper.low) {
        fmpq_add(sample, s->lower.high, s->upper.low);
        fmpq_div_2exp(sample, sample, 1);
    } else {
        fmpq_mul_2exp(sample, s->lower.high, 1);
        fmpq_add_si(sample, sample, 1);
    }
    verdict found = verdict_at(c, ball_of(c, sample, sample));
    require(p, found == s->verdict, "Routh's test at %s = %.12g gives `%s`, not `%s`",
            p->problem->settings.over, rational_nearest(sample), verdict_name(found),
            verdict_name(s->verdict));
}

static void check_stretches(checking c, const stretches *claimed) {
    const proof *p = c.proof;
    arb_ptr around[2] = {nullptr, nullptr}; /* neighbours have the same exact end */
    for (const stretch *s = claimed->items; s < claimed->items + claimed->count; s++) {
        job_charge(p->job, 2e-6 * (double)c.suspects.count, "placing the crossings");
        around[0] = around[1];
        around[1] = isolate(&c, &s->upper);
        if (s->verdict != UNDECIDED)
            check_stretch(&c, s, around);
    }
}

void by_crossing_polynomial(const proof *p, const stretches *claimed) {
    characteristic q = characteristic_over_eta(p);
    check_stretches((checking){p, q, suspects_by_frequency(p, &q)}, claimed);
}

void by_boundary_polynomial(const proof *p, const stretches *claimed) {
    characteristic q = characteristic_over_parameter(p);
    check_stretches((checking){p, q, suspects_by_boundary(p, &q)}, claimed);
}
