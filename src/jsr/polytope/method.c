/* Invariant polytopes as a method. One polytope aims at the strategy's target. In case that never
 * closes, a second aims at a looser one, and at a tighter one each time that it closes. */
#include "jsr/methods.h"
#include "jsr/polytope/polytope.h"
#include "jsr/shortlist.h"

#include <math.h>

enum { LARGEST_SIGNED_SIZE = 120 };
static const double HEAD_START = 0.02; /* seconds of work before a looser target is tried */
static const double ROUGH_GAP = 8e-4;  /* until this is reached, the looser target is as urgent */

typedef struct search {
    const matrix_set *block;
    const frame *frame;
    product cycle;
    double target;
    polytope *tight, *loose;
    double failed_gap; /* the widest at which a loose polytope grew too large */
    double saved_work;
    value *evidence;
} search;

static void *start(job *job, const matrix_set *block) {
    double least_numbers = (double)block->count * (double)block->size * (double)block->size;
    if (!block->is_nonnegative &&
        (block->size > LARGEST_SIGNED_SIZE || 4 * least_numbers > EVIDENCE_NUMBERS))
        return nullptr;
    search *s = NEW(job, search, 1);
    s->block = block;
    return s;
}

static double frame_seconds(const matrix_set *block) {
    double cube = pow((double)block->size, 3);
    return block->is_nonnegative ? 0 : cube * (double)(2 * block->count + 2) * 1.5e-8;
}

static void drop(job *job, polytope **p) {
    polytope_free(job, *p);
    *p = nullptr;
}

static void restart(job *job, search *s, const method_turn *turn) {
    drop(job, &s->tight);
    drop(job, &s->loose);
    s->cycle = turn->products[0];
    s->target = turn->target;
    s->frame = frame_new(job, s->block, turn->products, turn->product_count);
    s->failed_gap = 0;
    if (s->frame)
        s->tight = polytope_new(job, s->frame, turn->target);
}

/* Grows the polytope, and keeps its evidence if it has the best bound. */
static polytope_status grow(job *job, search *s, polytope *p, const method_turn *turn, double *work,
                            method_report *report) {
    size_t programs = p->linear_programs;
    double before = p->work;
    polytope_status status = polytope_grow(job, p, *work, &report->better);
    *work -= p->work - before;
    report->linear_programs += p->linear_programs - programs;
    double bound = polytope_bound(p);
    if (bound < fmin(report->upper, turn->upper)) {
        if (s->evidence)
            value_free(s->evidence);
        s->evidence = value_new(job);
        report->vertices = polytope_write(job, p, s->evidence);
        report->upper = bound;
    }
    return status;
}

static double gap_now(const search *s, const method_turn *turn, const method_report *report) {
    return fmin(turn->upper, report->upper) / s->cycle.rate - 1;
}

/* 0 if no target is worth a try. */
static double next_gap(const search *s, const method_turn *turn, const method_report *report) {
    double now = fmin(gap_now(s, turn, report), 1);
    double gap = now > 30 * ROUGH_GAP || now < 1.1 * ROUGH_GAP ? now / 5 : fmax(now / 5, ROUGH_GAP);
    gap = fmax(gap, sqrt(now * s->failed_gap));
    return gap < 0.8 * now && s->cycle.rate * (1 + gap) > turn->target ? gap : 0;
}

/* Returns whether there is more to try. */
static bool grow_loose(job *job, search *s, const method_turn *turn, double work,
                       method_report *report) {
    while (work > 0 && job_time_left(job) > 0 && report->better.length == 0) {
        if (s->loose && s->loose->target >= fmin(turn->upper, report->upper))
            drop(job, &s->loose);
        if (!s->loose) {
            double gap = next_gap(s, turn, report);
            if (gap == 0)
                return false;
            s->loose = polytope_new(job, s->frame, s->cycle.rate * (1 + gap));
        }
        polytope_status status = grow(job, s, s->loose, turn, &work, report);
        if (status == TOO_LARGE)
            s->failed_gap = s->loose->target / s->cycle.rate - 1;
        if (status == TOO_LARGE || status == CLOSED)
            drop(job, &s->loose);
    }
    return true;
}

static void advance(job *job, void *state, const method_turn *turn, method_report *report) {
    search *s = state;
    report->better = (product){};
    if (!same_factors(s->cycle, turn->products[0]) || s->target != turn->target) {
        s->saved_work += turn->work;
        if (s->saved_work < frame_seconds(s->block))
            return;
        s->saved_work = 0;
        restart(job, s, turn);
    }
    double loose_share = !s->tight                                    ? 1
                         : s->tight->work < HEAD_START                ? 0
                         : gap_now(s, turn, report) > 1.1 * ROUGH_GAP ? 0.4
                                                                      : 0.1;
    if (s->tight) {
        double work = turn->work * (1 - loose_share);
        polytope_status status = grow(job, s, s->tight, turn, &work, report);
        if (status == TOO_LARGE || status == CLOSED)
            drop(job, &s->tight);
    }
    bool has_more = s->frame && report->upper > turn->target &&
                    grow_loose(job, s, turn, turn->work * loose_share, report);
    report->is_exhausted = !s->tight && !has_more;
}

static void write_evidence([[maybe_unused]] job *job, const void *state, value *evidence) {
    put_members(evidence, ((const search *)state)->evidence);
}

const method POLYTOPE_METHOD = {"polytope", start, advance, write_evidence};
