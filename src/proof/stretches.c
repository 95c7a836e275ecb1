#include "proof/stretches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STRETCHES = 10000 };
static const double ROUNDING = 1e-15; /* relative: a few doubles */

static fmpz_poly_struct *read_polynomial(const proof *p, const value *list) {
    fmpz_poly_struct *polynomial = new_fmpz_poly(p->job, 1);
    fmpz *coefficient = new_fmpz(p->job, 1);
    for (size_t k = 0; k < rlstab_count(list); k++) {
        const char *digits = rlstab_text(rlstab_item(list, k));
        if (!digits || fmpz_set_str(coefficient, digits, 10))
            place_fail(proof_place(p, "polynomial"), list,
                       "each coefficient is an integer in quotes");
        fmpz_poly_set_coeff_fmpz(polynomial, (slong)k, coefficient);
    }
    return polynomial;
}

static void read_exact_end(const proof *p, stretch_end *end) {
    const char *key = rlstab_key(end->exact);
    if (rlstab_kind_of(end->exact) != RLSTAB_OBJECT) {
        end->low = end->high = rational_of(p, end->exact, key);
        end->polynomial = new_fmpz_poly(p->job, 1);
        fmpz_poly_set_coeff_fmpz(end->polynomial, 0, fmpq_numref(end->low));
        fmpz_poly_neg(end->polynomial, end->polynomial);
        fmpz_poly_set_coeff_fmpz(end->polynomial, 1, fmpq_denref(end->low));
        return;
    }
    require_only_keys(p, end->exact, "|interval|polynomial|");
    const value *interval = list_of(p, end->exact, "interval");
    end->low = rational_of(p, rlstab_item(interval, 0), key);
    end->high = rational_of(p, rlstab_item(interval, 1), key);
    if (rlstab_count(interval) != 2 || fmpq_sgn(end->low) <= 0 || fmpq_cmp(end->low, end->high) > 0)
        place_fail(proof_place(p, key), interval,
                   "an interval is its lower end and its upper one, both positive");
    if (rlstab_get(end->exact, "polynomial"))
        end->polynomial = read_polynomial(p, list_of(p, end->exact, "polynomial"));
}

bool is_infinite_end(const value *end) {
    return strcmp(rlstab_key(end), "upper") == 0 &&
           (rlstab_kind_of(end) == RLSTAB_NULL || rlstab_number(end) == INFINITY);
}

static stretch_end read_end(const proof *p, const value *item, const char *key) {
    stretch_end end = {.printed = member_of(p, item, key),
                       .exact = rlstab_get(item, job_format(p->job, "%s_exact", key))};
    if (rlstab_kind_of(end.exact) == RLSTAB_NULL)
        end.exact = nullptr;
    if (is_infinite_end(end.printed)) {
        require(p, !end.exact, "an infinite end has a finite exact value");
        return end;
    }
    end.low = end.high = rational_of(p, end.printed, key);
    if (end.exact)
        read_exact_end(p, &end);
    double printed = read_number(proof_place(p, key), end.printed).value;
    require(p,
            fabs(rational_nearest(end.low) - printed) <= ROUNDING * printed &&
                fabs(rational_nearest(end.high) - printed) <= ROUNDING * printed,
            "the end %.17g is not its exact value, rounded", printed);
    return end;
}

/* Printed ends that coincide claim nothing: that stretch is narrower than doubles can show. */
static void check_rounded_inward(const proof *p, const stretch *s) {
    if (s->verdict == UNDECIDED || value_equal(s->lower.printed, s->upper.printed))
        return;
    require(p,
            fmpq_cmp(rational_of(p, s->lower.printed, "lower"), s->lower.high) >= 0 &&
                (!s->upper.low ||
                 fmpq_cmp(rational_of(p, s->upper.printed, "upper"), s->upper.low) <= 0),
            "a printed end of the %s stretch from %.9g lies outside the exact one",
            verdict_name(s->verdict), rational_nearest(s->lower.low));
}

static int by_lower_end(const void *a, const void *b) {
    return fmpq_cmp(((const stretch *)a)->lower.low, ((const stretch *)b)->lower.low);
}

static void check_joint(const proof *p, const stretch *before, const stretch *after) {
    double at = rational_nearest(after->lower.low);
    require(p,
            before->upper.low && fabs(rational_nearest(before->upper.low) - at) <= ROUNDING * at &&
                value_equal(before->upper.exact, after->lower.exact),
            "the stretch from %.17g does not begin where the one before it ends", at);
    /* Only an exact root shows that something happens between two stretches that are alike. */
    require(p,
            before->verdict != after->verdict || after->verdict == UNSTABLE ||
                (after->verdict == STABLE && after->lower.polynomial),
            "nothing shows why the %s stretch is split at %.17g", verdict_name(after->verdict), at);
}

/* A run may well be stable where its averaged update is not. */
static verdict answer_of(const stretch *s) { return s->is_of_mean ? UNDECIDED : s->verdict; }

static void check_threshold(const proof *p, const stretches *all) {
    const stretch *first = all->items;
    const value *claimed = member_of(p, p->claim, "threshold");
    bool is_over_eta = problem_varied(p->problem) == OPTION_ETA;
    bool is_known = first->verdict == STABLE && all->count > 1 && answer_of(first + 1) != UNDECIDED;
    bool follows = is_over_eta && answer_of(first) == UNSTABLE ? rlstab_number(claimed) == 0
                   : is_over_eta && is_known ? value_equal(claimed, first->upper.printed)
                                             : rlstab_kind_of(claimed) == RLSTAB_NULL;
    require(p, follows, "`threshold` is not the first value at which stability is lost");
}

static void read_list(const proof *p, verdict v, stretches *all) {
    const value *list = list_of(p, p->claim, verdict_name(v));
    if (all->count + rlstab_count(list) > MOST_STRETCHES)
        place_too_large(proof_place(p, verdict_name(v)), list, "past the limit of %d stretches",
                        MOST_STRETCHES);
    all->items = job_resize(p->job, all->items, all->count + rlstab_count(list), sizeof(stretch));
    for (size_t i = 0; i < rlstab_count(list); i++) {
        const value *item = rlstab_item(list, i);
        require_only_keys(p, item, "|lower|upper|lower_exact|upper_exact|question|");
        bool is_of_mean = rlstab_get(item, "question");
        if (is_of_mean)
            word_of(p, item, "question", (const char *[]){question_name(MEAN_QUESTION)}, 1);
        require(p, !is_of_mean || question_asked(p->problem) == SAMPLED_QUESTION,
                "only a region of the sampled run has stretches with a question of their own");
        all->items[all->count] =
            (stretch){read_end(p, item, "lower"), read_end(p, item, "upper"), v, is_of_mean};
        check_rounded_inward(p, all->items + all->count++);
    }
}

static bool is_top(const proof *p, const stretch_end *end, double top) {
    if (isinf(top) || !end->low)
        return isinf(top) && !end->low;
    return fmpq_is_one(end->low) && fmpq_is_one(end->high) &&
           fmpq_is_one(rational_of(p, end->printed, "upper")) &&
           rlstab_kind_of(end->exact) != RLSTAB_OBJECT;
}

stretches read_stretches(const proof *p) {
    stretches all = {};
    for (verdict v = STABLE; v <= UNDECIDED; v++)
        if (v != MARGINAL || rlstab_get(p->claim, verdict_name(v)))
            read_list(p, v, &all);
    qsort(all.items, all.count, sizeof(stretch), by_lower_end);
    double top = problem_range_top(p->problem);
    require(p,
            all.count && fmpq_is_zero(all.items[0].lower.high) &&
                is_top(p, &all.items[all.count - 1].upper, top),
            "the stretches do not run from 0 to %s", isinf(top) ? "infinity" : "1");
    stretch_end *outer[] = {&all.items[0].lower, &all.items[all.count - 1].upper};
    for (int side = 0; side < 2; side++) /* these are no crossings */
        *outer[side] =
            (stretch_end){outer[side]->low, outer[side]->high, nullptr, outer[side]->printed};
    for (size_t i = 1; i < all.count; i++)
        check_joint(p, all.items + i - 1, all.items + i);
    check_threshold(p, &all);
    return all;
}
