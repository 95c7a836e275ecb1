/* Common forms as a method for the JSR: a quadratic one for the matrices themselves, and then,
 * cheapest first, quadratic ones for longer products and sums of squares of higher degree. */
#include "jsr/methods.h"
#include "jsr/quadratic/monomials.h"
#include "jsr/quadratic/search.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

static const double STRICTNESS = 1e-12; /* the checker needs the form to fall strictly */
static const double MOST_CHECK_SECONDS = 2;
enum { MOST_POWER = 12, MOST_PRODUCT_ENTRIES = 4000000 };

/* The search runs at step 1 on the generators P / unit^length - I, for the products P. */
typedef struct lift {
    size_t length, power;
    double unit;
    matrix_set generators;
    form_search *search;
} lift;

typedef struct quadratic_state {
    const matrix_set *block;
    lift *plain, *lifted, *best;
    size_t next_length, next_power;
    double saved_work;
} quadratic_state;

static double lift_exponent(const lift *l) { return 2 * (double)(l->length * l->power); }

static double lift_bound(const lift *l) {
    double ratio = pow(1 + search_best(l->search)->growth, 1 / lift_exponent(l));
    return isfinite(ratio) ? l->unit * ratio * (1 + STRICTNESS) : INFINITY;
}

static double lift_target(const lift *l, double bound) {
    return pow(bound / (l->unit * (1 + 2 * STRICTNESS)), lift_exponent(l)) - 1;
}

static double product_count(const matrix_set *block, size_t length) {
    return pow((double)block->count, (double)length);
}

/* Of measuring each product once. */
static double offer_seconds(const matrix_set *block, size_t length) {
    double n = (double)block->size;
    return product_count(block, length) * (6e-7 + 1e-8 * n * n + 4e-10 * n * n * n);
}

static double check_seconds(double count, double size) {
    return count * (2e-5 + 3e-7 * size * size * size);
}

static double length_seconds(job *job, const matrix_set *block, size_t length) {
    double count = product_count(block, length), n = (double)block->size;
    if (block->count == 1 || count * n * n > MOST_PRODUCT_ENTRIES ||
        check_seconds(count, n) > MOST_CHECK_SECONDS)
        return INFINITY;
    return offer_seconds(block, length) +
           sum_of_squares_seconds(job, block->size, (size_t)fmin(count, 4 * n), 1);
}

static double power_seconds(job *job, const matrix_set *block, size_t power) {
    double n = (double)block->size, count = (double)block->count;
    double size = monomial_count(block->size, power);
    if (block->count == 1 || power > MOST_POWER ||
        (count + 1) * size * size + n * n > EVIDENCE_NUMBERS ||
        check_seconds(count, size) > MOST_CHECK_SECONDS)
        return INFINITY;
    return sum_of_squares_seconds(job, block->size, block->count, power);
}

/* Fills the lift's generators, and returns them with their error. */
static generators list_products(job *job, const matrix_set *block, lift *l) {
    size_t n = block->size, entries = n * n, count = block->count;
    double *factors = job_copy(job, block->entries, count * entries, sizeof *factors);
    cblas_dscal((int)(count * entries), 1 / l->unit, factors, 1);
    double *products = job_copy(job, factors, count * entries, sizeof *factors), largest = 0;
    for (size_t length = 1;; length++, count *= block->count) {
        for (size_t i = 0; i < count; i++)
            largest = fmax(largest, cblas_dnrm2((int)entries, products + i * entries, 1));
        if (length == l->length)
            break;
        double *longer = NEW(job, double, count * block->count * entries);
        for (size_t i = 0; i < count * block->count; i++)
            square_multiply(n, factors + i % block->count * entries,
                            products + i / block->count * entries, longer + i * entries);
        job_free(job, products);
        products = longer;
    }
    job_free(job, factors);
    for (size_t i = 0; i < count * n; i++)
        products[i * n + i % n] -= 1;
    l->generators = (matrix_set){n, count, products};
    generators family = listed_generators(&l->generators, 1);
    family.uncertainty = DBL_EPSILON * largest * (1 + (double)(l->length - 1) * largest * largest);
    return family;
}

static lift *lift_new(job *job, const quadratic_state *s, size_t length, size_t power,
                      double unit) {
    lift *l = NEW(job, lift, 1);
    *l = (lift){length, power, unit};
    generators family = list_products(job, s->block, l);
    const common_form *plain = s->plain ? search_best(s->plain->search) : nullptr;
    l->search = power > 1 ? sum_of_squares_search(job, family, plain, power)
                          : quadratic_search(job, family, plain ? plain->basis : nullptr);
    return l;
}

static bool spend(quadratic_state *s, double seconds) {
    if (seconds > s->saved_work)
        return false;
    s->saved_work -= seconds;
    return true;
}

static void keep_if_best(quadratic_state *s, lift *l) {
    if (!s->best || lift_bound(l) < lift_bound(s->best))
        s->best = l;
}

typedef enum outcome { WORKED, NEEDS_MORE_WORK, NOTHING_LEFT } outcome;

static outcome run_round(job *job, quadratic_state *s, lift *l, double target) {
    if (!l || !search_is_open(l->search, lift_target(l, target)))
        return NOTHING_LEFT;
    double seconds = search_round_seconds(job, l->search) + offer_seconds(s->block, l->length);
    if (!isfinite(seconds))
        return NOTHING_LEFT;
    if (!spend(s, seconds))
        return NEEDS_MORE_WORK;
    search_round(job, l->search, lift_target(l, target));
    keep_if_best(s, l);
    return WORKED;
}

static outcome open_next_lift(job *job, quadratic_state *s, double unit) {
    double longer = length_seconds(job, s->block, s->next_length);
    double higher = power_seconds(job, s->block, s->next_power);
    if (!isfinite(fmin(longer, higher)) || !isfinite(lift_bound(s->plain)))
        return NOTHING_LEFT;
    /* A higher degree gains more than longer products of the same cost. */
    bool goes_higher = higher <= 4 * longer;
    size_t length = goes_higher ? 1 : s->next_length, power = goes_higher ? s->next_power : 1;
    if (!spend(s, goes_higher ? higher / 10 : 2 * offer_seconds(s->block, length)))
        return NEEDS_MORE_WORK;
    if (s->lifted)
        job_free(job, s->lifted->generators.entries);
    s->lifted = lift_new(job, s, length, power, unit);
    s->next_power += goes_higher;
    s->next_length *= goes_higher ? 1 : 2;
    keep_if_best(s, s->lifted);
    return WORKED;
}

static outcome work_once(job *job, quadratic_state *s, const method_turn *turn) {
    double unit = turn->products[0].rate;
    if (!s->plain) {
        if (!spend(s, 4 * offer_seconds(s->block, 1)))
            return NEEDS_MORE_WORK;
        s->best = s->plain = lift_new(job, s, 1, 1, unit);
        return WORKED;
    }
    outcome result = run_round(job, s, s->plain, turn->target);
    if (result == NOTHING_LEFT)
        result = run_round(job, s, s->lifted, turn->target);
    return result == NOTHING_LEFT ? open_next_lift(job, s, unit) : result;
}

static void *start(job *job, const matrix_set *block) {
    if (check_seconds((double)block->count, (double)block->size) > 2 * MOST_CHECK_SECONDS)
        return nullptr;
    quadratic_state *s = NEW(job, quadratic_state, 1);
    *s = (quadratic_state){block, .next_length = 2, .next_power = 2};
    return s;
}

static void advance(job *job, void *state, const method_turn *turn, method_report *report) {
    quadratic_state *s = state;
    s->saved_work += turn->work;
    outcome result = WORKED;
    while (result == WORKED && report->upper > turn->target && job_time_left(job) > 0) {
        result = work_once(job, s, turn);
        report->upper = s->best ? lift_bound(s->best) : INFINITY;
    }
    report->is_exhausted = result == NOTHING_LEFT;
}

static void write_evidence(job *job, const void *state, value *evidence) {
    const lift *best = ((const quadratic_state *)state)->best;
    put_text(evidence, "kind", "common-form");
    put_number(evidence, "bound", lift_bound(best));
    put_number(evidence, "length", (double)best->length);
    /* The checker divides the matrices by the bound, and the search divided them by the unit. */
    common_form form = *search_best(best->search);
    size_t entries = form.correction_count * form.lifted_size * form.lifted_size;
    form.corrections = job_copy(job, form.corrections, entries, sizeof(double));
    cblas_dscal((int)entries, pow(best->unit / lift_bound(best), lift_exponent(best)),
                form.corrections, 1);
    put_common_form(evidence, &form);
}

const method QUADRATIC_METHOD = {"common form", start, advance, write_evidence};
