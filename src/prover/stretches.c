#include "prover/stretches.h"

#include "linear/exact_region.h"

#include <math.h>

static void append(region *answer, interval next) {
    interval *end = answer->intervals + answer->interval_count;
    if (answer->interval_count && end[-1].verdict == UNDECIDED && next.verdict == UNDECIDED) {
        end[-1].upper = next.upper;
        end[-1].exact_upper = next.exact_upper;
    } else {
        answer->intervals[answer->interval_count++] = next;
    }
}

/* Where the run is open, unstable mean dynamics are the answer, and settled ones leave it open. */
static void fill_from_mean(region *answer, const interval *open, const region *of_mean) {
    size_t first = answer->interval_count;
    for (size_t i = 0; i < of_mean->interval_count; i++) {
        interval next = of_mean->intervals[i];
        if (next.upper <= open->lower || next.lower >= open->upper)
            continue;
        if (answer->interval_count == first) {
            next.lower = open->lower;
            next.exact_lower = nullptr;
        }
        next.verdict = next.verdict == UNSTABLE ? UNSTABLE : UNDECIDED;
        append(answer, next);
    }
    if (answer->interval_count == first)
        append(answer, *open);
    answer->intervals[answer->interval_count - 1].upper = open->upper;
    answer->intervals[answer->interval_count - 1].exact_upper = nullptr;
}

static region answer_for_run(job *job, const region *of_mean, const region *of_run) {
    region answer = *of_mean;
    answer.intervals = NEW(job, interval, of_mean->interval_count + 2 * of_run->interval_count);
    answer.interval_count = 0;
    for (size_t i = 0; i < of_run->interval_count; i++) {
        interval next = of_run->intervals[i];
        next.is_of_run = next.verdict != UNDECIDED;
        if (next.is_of_run || is_sliver(&next))
            append(&answer, next);
        else
            fill_from_mean(&answer, &next, of_mean);
    }
    return answer;
}

bool is_sliver(const interval *range) {
    return range->verdict == UNDECIDED && range->upper - range->lower <= 1e-6 * range->lower;
}

bool leaves_gaps(const region *r) {
    for (size_t i = 0; i < r->interval_count; i++)
        if (r->intervals[i].verdict == UNDECIDED && !is_sliver(r->intervals + i))
            return true;
    return false;
}

bool has_verdicts(const region *r) { return count_intervals(r, UNDECIDED) < r->interval_count; }

bool is_only_of_mean(const problem *p, const interval *range) {
    return question_asked(p) == SAMPLED_QUESTION && !run_follows_mean(p) && !range->is_of_run &&
           range->verdict == UNSTABLE;
}

size_t count_intervals(const region *r, verdict v) {
    size_t count = 0;
    for (size_t i = 0; i < r->interval_count; i++)
        count += r->intervals[i].verdict == v;
    return count;
}

static void put_exact_end(job *job, value *ends, const char *key, const exact_end *end) {
    if (!end) {
        put_null(ends, key);
    } else if (end->low == end->high) {
        put_text(ends, key, "%s", rational_text(job, end->low));
    } else {
        value *exact = put_object(ends, key);
        value *interval = put_list(exact, "interval");
        put_text(interval, nullptr, "%s", end->low_text);
        put_text(interval, nullptr, "%s", end->high_text);
        value *coefficients = end->polynomial ? put_list(exact, "polynomial") : nullptr;
        for (slong k = 0; coefficients && k < end->polynomial->length; k++)
            put_text(coefficients, nullptr, "%s", integer_text(job, end->polynomial->coeffs + k));
    }
}

static void put_exact_ends(job *job, const region *r, const interval *range, value *ends) {
    if (range == r->intervals)
        put_text(ends, "lower_exact", "0");
    else
        put_exact_end(job, ends, "lower_exact", range->exact_lower);
    if (range == r->intervals + r->interval_count - 1 && isfinite(range->upper))
        put_text(ends, "upper_exact", "1");
    else
        put_exact_end(job, ends, "upper_exact", range->exact_upper);
}

static bool has_own_question(const problem *p, question answered, const interval *range) {
    return answered == SAMPLED_QUESTION && is_only_of_mean(p, range);
}

/* The first eta that is not stable, if there is one and it is known. */
static void put_threshold(const problem *p, question answered, const region *r, value *claim) {
    const interval *first = r->intervals;
    put_null(claim, "threshold");
    if (problem_varied(p) != OPTION_ETA)
        return;
    if (first->verdict == UNSTABLE && !has_own_question(p, answered, first))
        put_number(claim, "threshold", 0);
    else if (first->verdict == STABLE && r->interval_count > 1 && first[1].verdict != UNDECIDED &&
             !has_own_question(p, answered, first + 1))
        put_number(claim, "threshold", first->upper);
}

region put_stretches(job *job, const problem *p, const region *of_mean, const region *of_run,
                     bool is_proved, value *claim) {
    bool is_sampled = question_asked(p) == SAMPLED_QUESTION;
    region answer = is_sampled ? answer_for_run(job, of_mean, of_run) : *of_mean;
    question answered = has_verdicts(of_run) ? SAMPLED_QUESTION : question_of_region(p);
    put_text(claim, "question", "%s", question_name(answered));
    for (verdict v = STABLE; v <= UNDECIDED; v++)
        if (v != MARGINAL || count_intervals(&answer, v))
            put_list(claim, verdict_name(v));
    for (size_t i = 0; i < answer.interval_count; i++) {
        const interval *range = answer.intervals + i;
        value *ends = put_object(value_member(claim, verdict_name(range->verdict)), nullptr);
        put_number(ends, "lower", range->lower);
        put_number(ends, "upper", range->upper);
        if (is_proved && p->settings.exact)
            put_exact_ends(job, &answer, range, ends);
        if (has_own_question(p, answered, range))
            put_text(ends, "question", "%s", question_name(MEAN_QUESTION));
    }
    put_threshold(p, answered, &answer, claim);
    put_boolean(claim, "proved", is_proved && has_verdicts(&answer));
    return answer;
}

void put_region_claim(job *job, const problem *p, const region *of_mean, const finding *of_run,
                      value *claim, value *evidence) {
    const region open = {&(interval){0, problem_range_top(p), UNDECIDED}, 1};
    bool is_included = of_run->evidence && has_verdicts(&of_run->region);
    put_stretches(job, p, of_mean, is_included ? &of_run->region : &open, true, claim);
    if (is_included)
        put_copy(evidence, "sampled", of_run->evidence);
}
