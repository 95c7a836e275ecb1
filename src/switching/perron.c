/* On each irreducible block: a power iteration, which settles where the chain mixes fast, or else
 * Noda's inverse iteration, with policy iteration as its solver.
 *
 * Rows may differ in scale by many orders, and a fast row's rounding would swamp a slow growth. So
 * each vector is found for a diagonal that is off by a few roundings, to the side that leaves every
 * row the slack which its ratio then needs. */
#include "switching/perron.h"

#include "switching/blocks.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_SHIFTS = 400, MAX_POWERS = 300, POWERS_A_ROUND = 15 };
/* The part of each step that the shift holds back, so that it stays clear of the Perron value. */
static const double HOLD_BACK = 1e-3;
/* Smaller entries, relative to the largest, would underflow in products. */
static const double TINY = 1e-250;

typedef struct search {
    job *job;
    const family *family;
    const double *diagonal;
    double rounding, shift;
    uint32_t *policy;
    double *iterate;   /* positive, with largest entry 1 */
    double *converged; /* the iterate where its entries have settled, else 0 */
    feedback_plan plan;
    double lower, upper, *lower_vector, *upper_vector;
} search;

static double slowest_rate(const search *s) {
    double slowest = INFINITY;
    for (size_t i = 0; i < s->family->size; i++)
        slowest = fmin(slowest, fabs(s->diagonal[i]));
    return slowest;
}

/* The gain's part of max G v. Moves the policy to the greedy one. */
static double *greatest_inflow(const search *s, const double *v, uint32_t *policy) {
    const family *f = s->family;
    double *scores = NEW(s->job, double, f->choices->rows), *inflow = NEW(s->job, double, f->size);
    family_scores(f, v, nullptr, scores);
    family_improve(f, scores, 0, policy);
    family_add_gain(s->job, f, scores, policy, inflow);
    return inflow;
}

/* The largest (side 1) or smallest (side -1) of (max G v)_i / v_i where v_i > 0, with each term
 * moved to that side by `allowance` of its size. */
static double extreme_ratio(const search *s, const double *v, int side, double allowance,
                            uint32_t *policy) {
    const family *f = s->family;
    job_mark_t mark = job_mark(s->job);
    const double *inflow = greatest_inflow(s, v, policy);
    double extreme = -INFINITY, underflow = allowance * DBL_MIN;
    for (size_t i = 0; i < f->size; i++)
        if (v[i] > 0) {
            double gained = inflow[i] / v[i], lost = s->diagonal[i];
            double error = allowance * (gained + fabs(lost)) + underflow / v[i];
            extreme = fmax(extreme, isfinite(gained) ? side * (gained - lost) + error : INFINITY);
        }
    job_release(s->job, mark);
    return side * extreme;
}

static void offer(search *s, const double *v, int side) {
    uint32_t *policy = family_first_policy(s->job, s->family);
    double ratio = extreme_ratio(s, v, side, s->rounding, policy);
    double *bound = side > 0 ? &s->upper : &s->lower;
    if (isfinite(ratio) && side * ratio < side * *bound) {
        *bound = ratio;
        memcpy(side > 0 ? s->upper_vector : s->lower_vector, v, s->family->size * sizeof *v);
    }
}

/* With the slack for a bound on that side. */
static double slack_diagonal(const search *s, size_t i, int side) {
    return s->diagonal[i] - side * 3 * s->rounding * fabs(s->diagonal[i]);
}

/* Replaces v by its inflow over (growth + diagonal), after a step of Newton's method towards the
 * growth that keeps the sum of v. Returns the largest change of an entry, over that entry. */
static double power_step(const search *s, int side, double *growth, double *v) {
    const family *f = s->family;
    job_mark_t mark = job_mark(s->job);
    double *inflow = greatest_inflow(s, v, family_first_policy(s->job, f));
    double before = 0, after = 0, slope = 0, pole = -INFINITY, change = 0;
    for (size_t i = 0; i < f->size; i++) {
        double lost = slack_diagonal(s, i, side), share = 1 / (*growth + lost);
        before += v[i];
        after += inflow[i] * share;
        slope += inflow[i] * share * share;
        pole = -lost > pole ? -lost : pole;
    }
    *growth = fmax(*growth + (after - before) / slope * (after / before), (*growth + pole) / 2);
    for (size_t i = 0; i < f->size; i++) {
        double next = inflow[i] / (*growth + slack_diagonal(s, i, side));
        double relative = next > TINY && next < 1 / TINY ? fabs(next / v[i] - 1) : INFINITY;
        change = relative > change ? relative : change;
        v[i] = next;
    }
    job_release(s->job, mark);
    return change;
}

/* Gives up after a round that gains less than a digit. Says whether both bounds have settled. */
static bool find_by_powers(search *s) {
    size_t size = s->family->size;
    double *v = job_copy(s->job, s->iterate, size, sizeof *v);
    double growth = extreme_ratio(s, v, 1, 4 * s->rounding, family_first_policy(s->job, s->family));
    for (int side = 1; side >= -1; side -= 2) {
        double change = INFINITY, earlier = INFINITY;
        for (int done = 1; (change = power_step(s, side, &growth, v)) > s->rounding / 2; done++) {
            if (done == MAX_POWERS || isinf(change) ||
                (done % POWERS_A_ROUND == 0 && change > earlier / 10))
                return false;
            earlier = done % POWERS_A_ROUND ? earlier : change;
            job_poll(s->job);
        }
        double *unit = NEW(s->job, double, size), largest = largest_magnitude(v, size);
        for (size_t i = 0; i < size; i++)
            unit[i] = fmax(v[i] / largest, TINY);
        offer(s, unit, side);
    }
    return s->upper - s->lower <= 16 * s->rounding * fmax(slowest_rate(s), fabs(s->upper));
}

/* (shift - max G) x = source, with the slack for a bound on that side. */
static monotone_equation shifted_equation(const search *s, const double *source, int side) {
    const family *f = s->family;
    double *diagonal = NEW(s->job, double, f->size), *sizes = NEW(s->job, double, f->size);
    for (size_t i = 0; i < f->size; i++) {
        diagonal[i] = s->shift + slack_diagonal(s, i, side);
        sizes[i] = s->iterate[i] / diagonal[i];
    }
    double *scores = NEW(s->job, double, f->choices->rows), *scale = NEW(s->job, double, f->groups);
    family_scores(f, sizes, nullptr, scores);
    for (size_t g = 0; g < f->groups; g++)
        scale[g] = largest_magnitude(scores + f->first_choice[g],
                                     f->first_choice[g + 1] - f->first_choice[g]);
    return (monotone_equation){f, diagonal, source, nullptr, scale, s->rounding / 8, s->plan};
}

/* Returns how far the shift can fall, or 0 if it is already within rounding of the Perron value. */
static double inverse_step(search *s) {
    size_t size = s->family->size;
    double *next = NEW(s->job, double, size), fall = INFINITY;
    monotone_equation equation = shifted_equation(s, s->iterate, 1);
    bool solved = monotone_solve(s->job, &equation, s->policy, next);
    s->plan = equation.plan;
    for (size_t i = 0; i < size; i++) {
        solved &= next[i] > 0 && isfinite(next[i]);
        fall = fmin(fall, s->iterate[i] / next[i]);
    }
    if (!solved)
        return 0;
    double largest = largest_magnitude(next, size);
    for (size_t i = 0; i < size; i++) {
        bool settled = s->iterate[i] / next[i] <= 2 * fall;
        s->iterate[i] = fmax(next[i] / largest, TINY);
        s->converged[i] = settled ? s->iterate[i] : 0;
    }
    offer(s, s->iterate, 1);
    return fall;
}

static void find_upper(search *s) {
    double slowest = slowest_rate(s);
    offer(s, s->iterate, 1);
    s->shift = extreme_ratio(s, s->iterate, 1, 4 * s->rounding, s->policy);
    s->shift += HOLD_BACK * fabs(s->shift);
    for (int round = 0; round < MAX_SHIFTS; round++) {
        job_mark_t mark = job_mark(s->job);
        double fall = inverse_step(s), resolution = s->rounding * fmax(slowest, fabs(s->shift));
        job_release(s->job, mark);
        if (fall <= 4 * resolution)
            break;
        s->shift -= fall - fmax(HOLD_BACK * fall, resolution);
    }
}

/* A row without a source has the shift as its ratio, so only settled rows get one. */
static void find_lower(search *s) {
    size_t size = s->family->size;
    double *v = NEW(s->job, double, size), *cut = NEW(s->job, double, size);
    offer(s, s->converged, -1);
    monotone_equation equation = shifted_equation(s, s->converged, -1);
    monotone_evaluate(s->job, &equation, s->policy, v);
    /* Lowering the whole vector a little removes entries that are too small to be accurate. */
    const double floors[] = {0, TINY, 1e-25, 1e-15};
    double largest = largest_magnitude(v, size);
    for (size_t k = 0; k < sizeof floors / sizeof *floors; k++) {
        for (size_t i = 0; i < size; i++)
            cut[i] = fmax(v[i] / largest - floors[k], 0);
        offer(s, cut, -1);
    }
}

static search search_block(job *job, const block *part, const double *whole_diagonal,
                           double rounding) {
    size_t size = part->family.size, slowest = 0;
    double *diagonal = NEW(job, double, size);
    search s = {.job = job,
                .family = &part->family,
                .diagonal = diagonal,
                .rounding = rounding,
                .policy = family_first_policy(job, &part->family),
                .iterate = NEW(job, double, size),
                .converged = NEW(job, double, size),
                .lower_vector = NEW(job, double, size),
                .upper_vector = NEW(job, double, size)};
    for (size_t i = 0; i < size; i++) {
        diagonal[i] = whole_diagonal[part->coordinates[i]];
        s.iterate[i] = s.converged[i] = s.upper_vector[i] = 1;
        slowest = diagonal[i] < diagonal[slowest] ? i : slowest;
    }
    s.lower_vector[slowest] = 1;
    s.lower = -diagonal[slowest] - rounding * fabs(diagonal[slowest]);
    s.upper = INFINITY;
    if (!find_by_powers(&s)) {
        find_upper(&s);
        find_lower(&s);
    }
    return s;
}

perron_bounds perron_bounds_of(job *job, const family *f, const double *diagonal) {
    blocks all = blocks_of(job, f);
    perron_bounds bounds = {.lower = -INFINITY,
                            .upper = -INFINITY,
                            .block = all.components.of_node,
                            .upper_vector = NEW(job, double, f->size),
                            .policy = family_first_policy(job, f),
                            .lower_vector = NEW(job, double, f->size)};
    double rounding = monotone_rounding(f), one = 1;
    size_t leading = 0;
    for (size_t c = 0; c < all.components.count; c++) {
        job_mark_t mark = job_mark(job);
        block part = block_at(job, &all, c);
        if (part.family.size == 0)
            continue;
        double lone = -diagonal[part.coordinates[0]], error = rounding * fabs(lone);
        search s = {.lower = lone - error, .upper = lone + error};
        s.lower_vector = s.upper_vector = &one;
        if (part.family.groups > 0)
            s = search_block(job, &part, diagonal, rounding);
        for (size_t i = 0; i < part.family.size; i++) {
            bounds.upper_vector[part.coordinates[i]] = s.upper_vector[i];
            bounds.lower_vector[part.coordinates[i]] = s.lower_vector[i];
        }
        leading = s.lower > bounds.lower ? c : leading;
        bounds.lower = fmax(bounds.lower, s.lower);
        bounds.upper = fmax(bounds.upper, s.upper);
        job_release(job, mark);
    }
    for (size_t i = 0; i < f->size; i++)
        if (bounds.block[i] != leading)
            bounds.lower_vector[i] = 0;
    double *scores = NEW(job, double, f->choices->rows);
    family_scores(f, bounds.lower_vector, nullptr, scores);
    family_improve(f, scores, 0, bounds.policy);
    return bounds;
}

perron_bounds perron_bounds_of_matrix(const matrix *a) {
    job *job = a->algebra.job;
    const matrix *identity = matrix_identity(a->algebra, a->rows), *diagonal = matrix_diagonal(a);
    uint32_t *first_choice = NEW(job, uint32_t, a->rows + 1);
    for (uint32_t i = 0; i <= a->rows; i++)
        first_choice[i] = i;
    const matrix *base = matrix_scale_rows(diagonal, identity);
    family f = {a->rows, a->rows, first_choice, base, matrix_subtract(base, a), identity};
    if (!monotone_diagonal(job, &f))
        return (perron_bounds){-INFINITY, INFINITY};
    return perron_bounds_of(job, &f, diagonal->entries);
}
