/* Seeks pieces by halving the parameter's range, level by level. */
#include "region/pieces.h"

#include <math.h>
#include <stdlib.h>

static const double TAIL_RATIO = 16, NEAREST_TO_ZERO = 1e-12, FARTHEST = 1e12;
/* A cell with no verdict at either end is searched no further once it is this narrow. */
static const double COARSE_SHARE = 0.1, COARSE_RATIO = 4;
enum { MOST_CELLS = 4096 };

typedef struct point {
    double value;
    verdict verdict;
} point;

typedef struct cell {
    point low, high;
} cell;

typedef struct search {
    job *job;
    const problem *problem;
    pieces *all;
    const bisection *method;
    point probed;
} search;

static void run_probe(job *job, void *data) {
    search *s = data;
    s->probed.verdict = s->method->probe(job, s->method->data,
                                         problem_at(job, s->problem, problem_varied(s->problem),
                                                    (number){s->probed.value, nullptr}));
}

/* The verdict of a piece that covers the range; else UNDECIDED. */
static verdict covering(const pieces *all, double low, double high) {
    for (size_t i = 0; i < all->count; i++) {
        const interval *r = all->ranges + i;
        if (r->lower <= low && high <= r->upper)
            return r->verdict;
    }
    return UNDECIDED;
}

static point probe(search *s, double value) {
    s->probed = (point){value, isinf(value) ? UNDECIDED : covering(s->all, value, value)};
    if (s->probed.verdict != UNDECIDED || isinf(value))
        return s->probed.verdict == s->method->ignored ? (point){value, UNDECIDED} : s->probed;
    job_mark_t mark = job_mark(s->job);
    job_try(s->job, run_probe, s);
    job_release(s->job, mark);
    job_poll(s->job);
    return s->probed;
}

/* The shortest decimal near the middle, on a logarithmic scale where the cell is wide. */
static double middle_of(const search *s, double low, double high) {
    bool is_bounded = isfinite(problem_range_top(s->problem));
    double middle = is_bounded || (low > 0 && high <= COARSE_RATIO * low) ? (low + high) / 2
                    : isinf(high) ? fmax(1, TAIL_RATIO * low)
                    : low == 0    ? high / TAIL_RATIO
                                  : sqrt(low * high);
    double room = fmin(middle - low, high - middle) / 5;
    for (int digits = 1;; digits++) {
        double shorter = strtod(job_format(s->job, "%.*g", digits, middle), nullptr);
        if (fabs(shorter - middle) <= room)
            return shorter;
    }
}

/* A tail with no verdict is searched up to some way beyond the pieces, which show the scale. */
static bool is_past_the_pieces(const pieces *all, cell c) {
    bool is_past = all->count > 0;
    for (const interval *r = all->ranges; r < all->ranges + all->count; r++)
        is_past &= isinf(c.high.value)
                       ? c.low.value >= TAIL_RATIO * (isinf(r->upper) ? r->lower : r->upper) &&
                             c.low.value > 0
                       : c.high.value * TAIL_RATIO <= (r->lower > 0 ? r->lower : r->upper);
    return is_past;
}

static bool is_worth_splitting(const search *s, cell c) {
    double low = c.low.value, high = c.high.value, top = problem_range_top(s->problem);
    if (high < NEAREST_TO_ZERO || low > FARTHEST)
        return false;
    bool is_blank = c.low.verdict == UNDECIDED && c.high.verdict == UNDECIDED;
    if (is_blank && isfinite(top))
        return high - low > COARSE_SHARE;
    if (is_blank)
        return low == 0 || isinf(high) ? !is_past_the_pieces(s->all, c) : high > COARSE_RATIO * low;
    if (isinf(high))
        return true;
    /* What matters of a discount is its distance from 1. */
    return high - low > fmax(s->method->tolerance * fmin(high, top - low), NEAREST_TO_ZERO * high);
}

static bool is_settled(search *s, cell c) {
    interval range = {c.low.value, c.high.value, c.low.verdict};
    return covering(s->all, range.lower, range.upper) != UNDECIDED ||
           (range.verdict <= UNSTABLE && range.verdict == c.high.verdict &&
            pieces_attempt(s->all, range, s->method->propose, s->method->data));
}

void pieces_bisect(pieces *all, const bisection *method) {
    search s = {all->prover->proof.job, all->prover->proof.problem, all, method};
    double top = problem_range_top(s.problem);
    cell *queue = NEW(s.job, cell, MOST_CELLS);
    size_t count = 0;
    if (covering(all, 0, top) == UNDECIDED)
        queue[count++] = (cell){probe(&s, 0), probe(&s, top)};
    for (size_t i = 0; i < count && !all->is_spent && job_time_left(s.job) > 0; i++) {
        cell c = queue[i];
        job_progress(s.job, "bisecting", (double)i / (double)count);
        if (is_settled(&s, c) || !is_worth_splitting(&s, c) || count + 2 > MOST_CELLS)
            continue;
        point middle = probe(&s, middle_of(&s, c.low.value, c.high.value));
        queue[count++] = (cell){c.low, middle};
        queue[count++] = (cell){middle, c.high};
    }
    all->was_cut_short |= all->is_spent || job_time_left(s.job) == 0;
}
