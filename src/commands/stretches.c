/* A region as the keys of a result, which are also those of its certificate's claim. */
#include "commands/over_eta.h"
#include "linear/exact_region.h"

#include <math.h>

static bool is_settled(verdict v) { return v == STABLE || v == MARGINAL; }

/* Settled mean dynamics leave the sampled run open, and then neighbours may agree. */
static region answer_to(job *job, question asked, const region *of_mean) {
    region answer = *of_mean;
    answer.intervals = NEW(job, interval, of_mean->interval_count);
    answer.interval_count = 0;
    for (size_t i = 0; i < of_mean->interval_count; i++) {
        interval next = of_mean->intervals[i], *end = answer.intervals + answer.interval_count;
        if (asked == SAMPLED_QUESTION && is_settled(next.verdict))
            next.verdict = UNDECIDED;
        if (answer.interval_count && end[-1].verdict == UNDECIDED && next.verdict == UNDECIDED) {
            end[-1].upper = next.upper;
            end[-1].exact_upper = next.exact_upper;
        } else {
            answer.intervals[answer.interval_count++] = next;
        }
    }
    return answer;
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
        put_text(interval, NULL, "%s", end->low_text);
        put_text(interval, NULL, "%s", end->high_text);
        value *coefficients = end->polynomial ? put_list(exact, "polynomial") : NULL;
        for (slong k = 0; coefficients && k < end->polynomial->length; k++)
            put_text(coefficients, NULL, "%s", integer_text(job, end->polynomial->coeffs + k));
    }
}

static void put_intervals(job *job, const region *r, verdict v, bool is_exact, value *claim) {
    value *list = put_list(claim, verdict_name(v));
    for (const interval *range = r->intervals; range < r->intervals + r->interval_count; range++) {
        if (range->verdict != v)
            continue;
        value *ends = put_object(list, NULL);
        put_number(ends, "lower", range->lower);
        put_number(ends, "upper", range->upper);
        if (!is_exact)
            continue;
        if (range == r->intervals)
            put_text(ends, "lower_exact", "0");
        else
            put_exact_end(job, ends, "lower_exact", range->exact_lower);
        put_exact_end(job, ends, "upper_exact", range->exact_upper);
    }
}

/* The first eta that is not stable, if there is one and it is known. */
static void put_threshold(const region *r, value *claim) {
    const interval *first = r->intervals;
    if (first->verdict == UNSTABLE)
        put_number(claim, "threshold", 0);
    else if (first->verdict == STABLE && r->interval_count > 1 && first[1].verdict != UNDECIDED)
        put_number(claim, "threshold", first->upper);
    else
        put_null(claim, "threshold");
}

region put_stretches(job *job, const problem *p, const region *of_mean, bool is_proved,
                     value *claim) {
    region answer = answer_to(job, question_asked(p), of_mean);
    put_text(claim, "question", "%s", question_name(question_of_region(p)));
    for (verdict v = STABLE; v <= UNDECIDED; v++)
        if (v != MARGINAL || count_intervals(&answer, v))
            put_intervals(job, &answer, v, is_proved && p->settings.exact, claim);
    put_threshold(&answer, claim);
    put_boolean(claim, "proved", is_proved);
    return answer;
}
