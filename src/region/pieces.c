#include "region/pieces.h"

#include "proof/pieces.h"

#include <math.h>
#include <stdlib.h>

pieces *pieces_new(prover *pr, bool is_of_run) {
    job *job = pr->proof.job;
    pieces *all = NEW(job, pieces, 1);
    *all =
        (pieces){pr, is_of_run, pr->proof.settings->proof != PROOF_OFF,
                 .ranges = NEW(job, interval, 1), .evidence = put_list(value_new(job), "pieces")};
    return all;
}

typedef struct attempt {
    pieces *all;
    interval range;
    piece_proposal *propose;
    const void *data;
    value *item;
    bool holds;
} attempt;

static void run_proposal(job *job, void *data) {
    attempt *a = data;
    a->item = value_new(job);
    put_null(a->item, "lower");
    put_null(a->item, "upper");
    a->holds = a->propose(job, a->data, &a->range, a->item);
    put_number(a->item, "lower", a->range.lower);
    put_number(a->item, "upper", a->range.upper);
}

static void run_checker(job *, void *data) {
    attempt *a = data;
    a->holds = check_piece(&a->all->prover->proof, a->item, a->all->is_of_run) == a->range.verdict;
}

static bool passes(attempt *a) {
    pieces *all = a->all;
    if (!all->is_proved || prover_try(all->prover, run_checker, a))
        return a->holds;
    if (!all->prover->was_too_large)
        return false;
    all->is_spent = all->must_prove && all->count;
    all->is_proved = all->is_spent;
    return !all->is_spent;
}

static void keep(const attempt *a) {
    pieces *all = a->all;
    all->ranges = job_resize(all->prover->proof.job, all->ranges, all->count + 1, sizeof(interval));
    all->ranges[all->count++] = a->range;
    put_copy(all->evidence, nullptr, a->item);
}

bool pieces_attempt(pieces *all, interval range, piece_proposal *propose, const void *data) {
    job *job = all->prover->proof.job;
    job_mark_t mark = job_mark(job);
    const char *obstacle = all->prover->obstacle;
    attempt a = {all, range, propose, data};
    bool is_kept = job_try(job, run_proposal, &a) == RLSTAB_OK && a.holds && passes(&a);
    if (is_kept)
        keep(&a);
    all->prover->obstacle = obstacle;
    job_release(job, mark);
    job_poll(job);
    return is_kept;
}

static bool propose_theorem(job *, const void *kind, interval *, value *evidence) {
    put_text(evidence, "kind", "%s", (const char *)kind);
    return true;
}

static bool theorem_holds(pieces *all, const char *kind, interval range, bool keeps) {
    job *job = all->prover->proof.job;
    job_mark_t mark = job_mark(job);
    attempt a = {all, range, propose_theorem, kind};
    run_proposal(job, &a);
    bool holds = job_try(job, run_checker, &a) == RLSTAB_OK && a.holds;
    if (holds && keeps)
        keep(&a);
    job_release(job, mark);
    job_poll(job);
    return holds;
}

bool pieces_attempt_theorem(pieces *all, const char *kind, interval range) {
    return theorem_holds(all, kind, range, true);
}

void pieces_attempt_theorem_below(pieces *all, const char *kind) {
    double top = problem_range_top(all->prover->proof.problem);
    double low = 0x1p-100, high = fmin(top, 0x1p100);
    if (pieces_attempt_theorem(all, kind, (interval){0, top, STABLE}) ||
        !theorem_holds(all, kind, (interval){0, low, STABLE}, false))
        return;
    while (nextafter(low, high) < high) {
        double middle = high > 4 * low ? sqrt(low * high) : (low + high) / 2;
        *(theorem_holds(all, kind, (interval){0, middle, STABLE}, false) ? &low : &high) = middle;
    }
    pieces_attempt_theorem(all, kind, (interval){0, low, STABLE});
}

typedef struct ranked {
    interval range;
    size_t index;
} ranked;

static int by_lower_then_widest(const void *a, const void *b) {
    const interval *x = a, *y = b;
    return x->lower != y->lower ? (x->lower > y->lower) - (x->lower < y->lower)
                                : (x->upper < y->upper) - (x->upper > y->upper);
}

static void extend(region *r, interval next) {
    if (r->interval_count && r->intervals[r->interval_count - 1].verdict == next.verdict)
        r->intervals[r->interval_count - 1].upper = next.upper;
    else
        r->intervals[r->interval_count++] = next;
}

finding pieces_finish(const pieces *all) {
    job *job = all->prover->proof.job;
    ranked *order = NEW(job, ranked, all->count);
    for (size_t i = 0; i < all->count; i++)
        order[i] = (ranked){all->ranges[i], i};
    qsort(order, all->count, sizeof *order, by_lower_then_widest);
    value *evidence = value_new(job);
    put_text(evidence, "kind", "pieces");
    value *list = put_list(evidence, "pieces");
    region r = {NEW(job, interval, 2 * all->count + 1)};
    double reach = 0, top = problem_range_top(all->prover->proof.problem);
    for (size_t i = 0; i < all->count; i++) {
        interval next = order[i].range;
        if (next.upper <= reach)
            continue;
        if (next.lower > reach)
            extend(&r, (interval){reach, next.lower, UNDECIDED});
        extend(&r, (interval){fmax(reach, next.lower), next.upper, next.verdict});
        put_copy(list, nullptr, rlstab_item(all->evidence, order[i].index));
        reach = next.upper;
    }
    if (reach < top)
        extend(&r, (interval){reach, top, UNDECIDED});
    return (finding){r, all->is_proved ? evidence : nullptr, all->was_cut_short};
}
