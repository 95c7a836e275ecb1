/* Works on the block that holds the upper bound up, one at a time so that memory stays bounded,
 * and has the checker prove the outcome. */
#include "jsr/engine.h"

#include "jsr/norm.h"
#include "jsr/strategy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Parts of the tolerance: the methods aim at the first, and a block is done at the second. */
static const double AIM = 0.75, ENOUGH = 0.9;
static const double FIRST_VISIT = 1e-3, LONGEST_LAST_TURN = 1;

/* What is known of a block between visits. Bounds are in its scale. */
typedef struct standing {
    product best;
    double lower, upper, work;
    unsigned method, barred; /* the bit of the method behind `upper`, and of those refused */
    bool is_exhausted;
    value *reserve; /* evidence for `reserve_upper` that is known to pass */
    double reserve_upper;
} standing;

typedef struct engine {
    job *job;
    const ball_set *set;
    jsr_goal goal;
    block_list blocks;
    standing *standings;
    value *evidence, *parts;
    double work;
    bool was_cancelled;
    jsr_answer answer;
} engine;

/* The scales of two blocks may be further apart than doubles reach. */
static long double unscaled(const engine *e, size_t b, double bound) {
    return ldexpl(bound, (int)e->blocks.items[b].exponent);
}

static size_t block_of_best_product(const engine *e) {
    size_t best = 0;
    for (size_t b = 1; b < e->blocks.count; b++)
        if (unscaled(e, b, e->standings[b].lower) > unscaled(e, best, e->standings[best].lower))
            best = b;
    return best;
}

static long double best_lower(const engine *e) {
    size_t b = block_of_best_product(e);
    return unscaled(e, b, e->standings[b].lower);
}

/* The upper bound that meets the goal when it uses this part of the room above `lower`. */
static long double sufficient_upper(const engine *e, long double lower, double part) {
    if (e->goal.lower_above && lower > e->goal.lower_above * (1 + 1e-12))
        return INFINITY;
    long double room = fmaxl(lower * e->goal.tolerance.value, e->goal.upper_below - lower);
    return lower + room * (room > lower * e->goal.tolerance.value ? 1 - (1 - part) / 100 : part);
}

/* Of the blocks that are not done, one not yet visited, and then the highest; or their count. */
static size_t most_urgent_block(const engine *e) {
    long double enough = sufficient_upper(e, best_lower(e), ENOUGH);
    size_t chosen = e->blocks.count;
    for (size_t b = 0; b < e->blocks.count; b++) {
        const standing *s = e->standings + b;
        if (s->is_exhausted || unscaled(e, b, s->upper) <= enough)
            continue;
        const standing *other = e->standings + chosen;
        if (chosen == e->blocks.count ||
            (!s->work == !other->work ? unscaled(e, b, s->upper) > unscaled(e, chosen, other->upper)
                                      : !s->work))
            chosen = b;
    }
    return chosen;
}

static void poll(job *job, void *) { job_poll(job); }

/* A cancel ends the search as the time limit does, and must not stop the proof. */
static bool is_time_up(engine *e) {
    if (job_try(e->job, poll, nullptr) == RLSTAB_CANCELLED) {
        e->was_cancelled = true;
        job_clear_cancel(e->job);
        job_set_time_limit(e->job, 0);
    }
    return job_time_left(e->job) == 0 || (e->goal.work && e->work >= e->goal.work);
}

static void show_gap(const engine *e) {
    long double upper = 0;
    for (size_t b = 0; b < e->blocks.count; b++)
        upper = fmaxl(upper, unscaled(e, b, e->standings[b].upper));
    double gap = (double)(upper / best_lower(e) - 1);
    value *round = put_object(value_member(e->parts, "rounds"), nullptr);
    put_number(round, "lower", (double)best_lower(e));
    put_number(round, "upper", (double)upper);
    char stage[64];
    snprintf(stage, sizeof stage, "JSR from %.9Lg, gap %.1e", best_lower(e), gap);
    job_progress(e->job, stage, log(gap) / log(fmin(0.5, e->goal.tolerance.value)));
}

static void copy_upper(value *to, const value *from) {
    put_copy(to, "scaling", rlstab_get(from, "scaling"));
    put_copy(to, "upper", rlstab_get(from, "upper"));
}

static void start_from_row_sums(engine *e, size_t index) {
    const block *b = e->blocks.items + index;
    standing *known = e->standings + index;
    known->best.factors = NEW(e->job, uint32_t, 1); /* older than any visit's memory */
    known->reserve = put_object(value_member(e->parts, "reserves"), nullptr);
    block_put_scaling(b, false, known->reserve);
    known->upper = plain_row_sums(e->job, &b->set, put_object(known->reserve, "upper"));
    known->reserve_upper = known->upper;
    copy_upper(b->evidence, known->reserve);
}

static void bound_once(engine *e, size_t index, strategy *s, bool is_last) {
    const progress *now = strategy_progress(s);
    standing *known = e->standings + index;
    known->lower = fmax(known->lower, now->best.rate);
    long double target = sufficient_upper(e, best_lower(e), AIM);
    double before = now->work;
    strategy_bound(s, (double)ldexpl(target, (int)-e->blocks.items[index].exponent), is_last);
    e->work += now->work - before;
    known->lower = fmax(known->lower, now->best.rate);
    known->upper = now->upper;
    known->is_exhausted = now->is_exhausted;
    show_gap(e);
}

static bool is_done(const engine *e, size_t index) {
    const standing *known = e->standings + index;
    return known->is_exhausted ||
           unscaled(e, index, known->upper) <= sufficient_upper(e, best_lower(e), ENOUGH);
}

static void take_results(engine *e, size_t index, strategy *s, double proved_before) {
    const block *b = e->blocks.items + index;
    const progress *now = strategy_progress(s);
    standing *known = e->standings + index;
    unsigned method = strategy_write_upper(s);
    known->method = method ? method : known->method;
    e->answer.vertices += now->vertices;
    e->answer.linear_programs += now->linear_programs;

    bool seemed_done = is_done(e, index);
    witness w = now->witness.evidence && (now->witness.rate > 0 || !e->was_cancelled)
                    ? now->witness
                    : witness_of_product(e->job, b, now->best);
    known->lower = fmax(proved_before, w.rate);
    /* Another visit would only find the same product, whose rate cannot be proved any better. */
    known->is_exhausted |= seemed_done && !is_done(e, index);
    if (w.rate <= proved_before)
        return;
    put_copy(b->evidence, "lower", w.evidence);
    uint32_t *factors =
        job_resize(e->job, (void *)known->best.factors, now->best.length, sizeof *factors);
    memcpy(factors, now->best.factors, now->best.length * sizeof *factors);
    known->best = (product){now->best.length, factors, now->best.rate};
}

/* Each visit starts afresh, and so lasts at least twice as long as the one before. */
static void visit(engine *e, size_t index) {
    standing *known = e->standings + index;
    double proved_before = known->lower;
    double least_work = fmax(FIRST_VISIT, 2 * known->work);
    job_mark_t mark = job_mark(e->job);
    strategy *s =
        strategy_new(e->job, e->blocks.items + index, known->best, known->upper, known->barred);
    do {
        strategy_search(s);
        bound_once(e, index, s, false);
        known->work = strategy_progress(s)->work;
    } while (!is_done(e, index) && !is_time_up(e) &&
             (known->work < least_work || most_urgent_block(e) == index));
    if (is_time_up(e) && !is_done(e, index)) {
        double left = job_time_left(e->job);
        if (left == 0)
            job_set_time_limit(e->job, fmin(LONGEST_LAST_TURN, 0.05 + known->work / 8));
        bound_once(e, index, s, true);
        if (left == 0)
            job_set_time_limit(e->job, 0);
    }
    take_results(e, index, s, proved_before);
    job_release(e->job, mark);
}

static void prove(job *job, void *data) {
    engine *e = data;
    size_t b = block_of_best_product(e);
    product best = e->standings[b].best;
    value *listed = put_list(e->parts, "product");
    for (size_t t = 0; t < best.length; t++)
        put_number(listed, nullptr, e->blocks.items[b].member[best.factors[t]]);
    if (!best.length)
        put_number(listed, nullptr, 0);
    /* Only the best block's evidence is about this product. */
    for (size_t other = 0; other < e->blocks.count; other++)
        if (other != b)
            put_null(e->blocks.items[other].evidence, "lower");
    job_mark_t mark = job_mark(job);
    e->answer.product = listed;
    e->answer.bounds =
        jsr_proved_bounds(&(proof){job, "the proposed proof"}, e->set, listed, e->evidence);
    job_release(job, mark);
}

static bool meets_goal(const engine *e) {
    jsr_bounds bounds = e->answer.bounds;
    if (bounds.upper < e->goal.upper_below ||
        (e->goal.lower_above && bounds.lower > e->goal.lower_above))
        return true;
    if (!isfinite(bounds.upper))
        return false;
    fmpq *printed = new_fmpq(e->job, 3);
    rational_from_number(printed, (number){bounds.lower, nullptr});
    rational_from_number(printed + 1, (number){bounds.upper, nullptr});
    rational_from_number(printed + 2, e->goal.tolerance);
    fmpq_addmul(printed, printed, printed + 2);
    return fmpq_cmp(printed + 1, printed) <= 0;
}

/* Bars each method whose bound the checker does not bear out, and says whether there was one. */
static bool audit_methods(engine *e) {
    bool found = false;
    for (size_t b = 0; b < e->blocks.count; b++) {
        standing *known = e->standings + b;
        if (!known->method || known->barred & known->method)
            continue;
        value *evidence = e->blocks.items[b].evidence;
        double checked = checked_upper(e->job, e->blocks.items + b, evidence);
        if (checked <= known->upper * (1 + (1 - ENOUGH) / 2 * e->goal.tolerance.value))
            continue;
        found = true;
        known->barred |= known->method;
        known->is_exhausted = false;
        if (checked < known->reserve_upper)
            copy_upper(known->reserve, evidence);
        else
            copy_upper(evidence, known->reserve);
        known->upper = known->reserve_upper = fmin(checked, known->reserve_upper);
    }
    return found;
}

static void search_blocks(engine *e) {
    for (size_t b = most_urgent_block(e); b < e->blocks.count; b = most_urgent_block(e)) {
        if (is_time_up(e) && e->work > 0)
            return;
        visit(e, b);
    }
}

static void search_and_prove(engine *e) {
    for (;;) {
        search_blocks(e);
        bool is_over = is_time_up(e);
        bool was_cancelled = e->was_cancelled;
        job_progress(e->job, "proving the bounds", 1);
        rlstab_status status = job_try(e->job, prove, e);
        if (status == RLSTAB_CANCELLED && !was_cancelled && is_time_up(e))
            continue;
        if (status == RLSTAB_OK && (is_over || meets_goal(e)))
            return;
        const char *obstacle = job_format(e->job, "%s", job_message(e->job));
        if (status != RLSTAB_CANCELLED && audit_methods(e))
            continue;
        if (status == RLSTAB_OK)
            return;
        job_fail(e->job, status == PROOF_REJECTED ? RLSTAB_NUMERICAL_FAILURE : status, "%s",
                 obstacle);
    }
}

jsr_answer jsr_solve(job *job, const ball_set *set, jsr_goal goal) {
    engine e = {job, set, goal, .parts = value_new(job)};
    e.answer.evidence = e.evidence = put_object(e.parts, "evidence");
    e.blocks = reduce_to_blocks(job, set, e.evidence);
    e.standings = NEW(job, standing, e.blocks.count);
    e.answer.rounds = put_list(e.parts, "rounds");
    put_list(e.parts, "reserves");
    for (size_t b = 0; b < e.blocks.count; b++)
        start_from_row_sums(&e, b);
    search_and_prove(&e);
    e.answer.ending = meets_goal(&e)                           ? JSR_DONE
                      : e.was_cancelled                        ? JSR_CANCELLED
                      : most_urgent_block(&e) < e.blocks.count ? JSR_OUT_OF_TIME
                                                               : JSR_EXHAUSTED;
    return e.answer;
}
