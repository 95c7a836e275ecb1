/* From the parts of the evidence to the verdict and the bounds of the claim. */
#include "proof/switching.h"

#include "proof/kinds.h"
#include "proof/switching_listed.h"

#include <string.h>

typedef struct bound_kind {
    const char *name;
    switching_part side;
    rate_bound *bound;
    /* If the kind fixes one norm: the keys that leave it as it is, as in "|a|b|". */
    const char *keys_beside_norm;
} bound_kind;

static const bound_kind KINDS[] = {
    {"positive-vector", UPPER_PART, by_positive_vector, "|"},
    {"quadratic-norm", UPPER_PART, by_quadratic_norm, "|multipliers|rate|"},
    {"extreme-modes", UPPER_PART, by_extreme_modes, "|"},
    {"common-forms", UPPER_PART, by_common_forms, "|"},
    {"listed-modes", UPPER_PART, by_listed_modes},
    {"nonnegative-vector", LOWER_PART, by_nonnegative_vector},
    {"avoided-coordinate", LOWER_PART, by_avoided_coordinate},
    {"product", LOWER_PART, by_policy_product},
};

static const bound_kind *kind_of(const proof *p, switching_part side, const value *part) {
    const bound_kind *kind = KIND_OF(p, part, KINDS);
    require(p, kind->side == side, "`%s` gives no %s bound", kind->name, switching_part_key(side));
    return kind;
}

const char *switching_part_key(switching_part which) {
    return (const char *[]){"upper", "lower", "witness", "linear"}[which];
}

static verdict by_linear_part(const proof *p, const value *part) {
    proof linear = *p;
    linear.evidence = part;
    word_of(p, part, "kind", (const char *[]){"characteristic-polynomial"}, 1);
    /* The polynomial is that of one point, and says nothing of a range. */
    return p->problem->spread == OPTION_COUNT ? by_characteristic_polynomial(&linear) : UNDECIDED;
}

void switching_check_part(const proof *p, const ball_family *f, switching_part which,
                          const value *part, switching_facts *facts) {
    job_mark_t mark = job_mark(p->job);
    verdict shown = UNDECIDED;
    if (which == UPPER_PART) {
        facts->upper = fmin(facts->upper, kind_of(p, which, part)->bound(p, f, part));
        shown = facts->upper < 0 ? STABLE : UNDECIDED;
    } else if (which == LOWER_PART) {
        facts->lower = fmax(facts->lower, kind_of(p, which, part)->bound(p, f, part));
        shown = facts->lower > 0 && has_one_mode(f->problem, f->mean) ? UNSTABLE : UNDECIDED;
    } else if (which == LINEAR_PART) {
        shown = by_linear_part(p, part);
    } else {
        shown = by_witness(p, part);
    }
    if (shown != UNDECIDED)
        facts->verdict = shown;
    job_release(p->job, mark);
}

/* constant + slope rate, as a decimal on the given side of it. */
static double printable(job *job, slong constant, const fmpq_t slope, double rate, arf_rnd_t side) {
    if (!isfinite(rate))
        return rate * fmpq_sgn(slope);
    arb_ptr binary = new_arb(job, 1);
    fmpq *exact = new_fmpq(job, 1);
    arb_set_d(binary, rate);
    arf_get_fmpq(exact, arb_midref(binary));
    fmpq_mul(exact, exact, slope);
    fmpq_add_si(exact, exact, constant);
    return rational_bound(exact, side);
}

static void put_interval(value *claim, const char *key, double lower, double upper) {
    value *interval = put_object(claim, key);
    put_number(interval, "lower", lower);
    put_number(interval, "upper", upper);
}

void put_rate_bounds(job *job, const problem *p, double lower, double upper, value *claim) {
    fmpq *slope = problem_parameter((algebra){job, RATIONALS, 0}, p, OPTION_STEP_SIZE)->entries;
    if (fmpq_is_zero(slope)) {
        fmpq_one(slope);
        put_interval(claim, "growth_bounds", printable(job, 0, slope, lower, ARF_RND_FLOOR),
                     printable(job, 0, slope, upper, ARF_RND_CEIL));
        return;
    }
    put_interval(claim, "jsr", fmax(0, printable(job, 1, slope, lower, ARF_RND_FLOOR)),
                 fmax(0, printable(job, 1, slope, upper, ARF_RND_CEIL)));
    fmpq_neg(slope, slope);
    if (upper < 0)
        put_interval(claim, "one_minus_jsr",
                     fmin(1, printable(job, 0, slope, upper, ARF_RND_FLOOR)),
                     fmin(1, printable(job, 0, slope, lower, ARF_RND_CEIL)));
}

/* `null` claims nothing. */
static void require_end(const proof *p, const char *key, const char *end, int outward,
                        const value *shown) {
    const value *claimed = member_of(p, member_of(p, p->claim, key), end);
    if (rlstab_kind_of(claimed) == RLSTAB_NULL ||
        (rlstab_kind_of(claimed) == RLSTAB_NUMBER && isinf(rlstab_number(claimed))))
        return;
    number bound = read_number(proof_place(p, key), claimed);
    double proved = shown ? rlstab_number(rlstab_get(shown, end)) : NAN;
    require(p, isfinite(proved) && outward * number_compare(bound, (number){proved, nullptr}) >= 0,
            "the evidence does not prove the claim's %s bound in `%s`", end, key);
}

static void require_claimed_bounds(const proof *p, const switching_facts *facts) {
    const char *const keys[] = {"jsr", "one_minus_jsr", "growth_bounds"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (!rlstab_get(p->claim, keys[i]))
            continue;
        value *shown = value_new(p->job);
        put_rate_bounds(p->job, p->problem, facts->lower, facts->upper, shown);
        require_only_keys(p, rlstab_get(p->claim, keys[i]), "|lower|upper|");
        require_end(p, keys[i], "lower", -1, rlstab_get(shown, keys[i]));
        require_end(p, keys[i], "upper", 1, rlstab_get(shown, keys[i]));
    }
}

static ball_family family_for(const proof *p, const problem *subject) {
    require(p, subject->switches, "this kind of evidence is for rules with a maximum");
    return ball_family_of(subject, evidence_balls(p));
}

verdict by_switching(const proof *p) {
    ball_family f = family_for(p, p->problem);
    switching_facts facts = NO_FACTS;
    for (switching_part which = UPPER_PART; which <= LINEAR_PART; which++) {
        const value *part = rlstab_get(p->evidence, switching_part_key(which));
        if (part)
            switching_check_part(p, &f, which, part, &facts);
    }
    require_claimed_bounds(p, &facts);
    return facts.verdict;
}

/* The modes between the ends are convex combinations of theirs, and so grow no faster. */
void stable_between(const proof *p, const value *evidence, const problem *low,
                    const problem *high) {
    job_mark_t mark = job_mark(p->job);
    proof both = *p;
    both.evidence = evidence;
    const value *at_low = member_of(p, evidence, "upper");
    const value *changes = member_of(p, evidence, "at_high");
    const bound_kind *kind = kind_of(p, UPPER_PART, at_low);
    require(p, kind->keys_beside_norm, "`%s` does not fix one norm", kind->name);
    value *at_high = value_new(p->job);
    put_members(at_high, at_low);
    for (size_t i = 0; i < rlstab_count(changes); i++) {
        const char *key = rlstab_key(rlstab_item(changes, i));
        require(p, key && strstr(kind->keys_beside_norm, job_format(p->job, "|%s|", key)),
                "`at_high` must leave the norm as it is");
        put_copy(at_high, key, rlstab_item(changes, i));
    }
    ball_family ends[] = {family_for(&both, low), family_for(&both, high)};
    require(p, ends[0].mean->size == ends[1].mean->size,
            "the dynamics have different coordinates at the two ends");
    double upper = kind->bound == by_common_forms
                       ? common_forms_rate(p, ends, 2, at_low)
                       : fmax(kind->bound(p, ends, at_low), kind->bound(p, ends + 1, at_high));
    require(p, upper < 0, "the norm does not shrink at both ends");
    job_release(p->job, mark);
}
