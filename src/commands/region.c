/* `region`: the verdict of `check` for every value of one parameter. */
#include "commands/command.h"
#include "commands/over_eta.h"

#include <math.h>
#include <string.h>

enum { MOST_RANGES_SHOWN = 4 };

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
        if (answer.interval_count && end[-1].verdict == next.verdict)
            end[-1].upper = next.upper;
        else
            answer.intervals[answer.interval_count++] = next;
    }
    return answer;
}

static size_t count_intervals(const region *r, verdict v) {
    size_t count = 0;
    for (size_t i = 0; i < r->interval_count; i++)
        count += r->intervals[i].verdict == v;
    return count;
}

static void put_intervals(const region *r, verdict v, value *result) {
    value *list = put_list(result, verdict_name(v));
    for (size_t i = 0; i < r->interval_count; i++)
        if (r->intervals[i].verdict == v) {
            value *ends = put_object(list, NULL);
            put_number(ends, "lower", r->intervals[i].lower);
            put_number(ends, "upper", r->intervals[i].upper);
        }
}

/* The largest eta below which all are stable, if there is one and it is known. */
static double threshold_of(const region *r) {
    if (r->intervals[0].verdict == UNSTABLE)
        return 0;
    bool known = r->interval_count > 1 && r->intervals[0].verdict == STABLE &&
                 r->intervals[1].verdict == UNSTABLE;
    return known ? r->intervals[0].upper : NAN;
}

static const char *range_words(job *job, const interval *range) {
    if (range->lower == 0)
        return isinf(range->upper) ? "for every eta"
                                   : job_format(job, "for eta < %.9g", range->upper);
    return isinf(range->upper)
               ? job_format(job, "for eta > %.9g", range->lower)
               : job_format(job, "for %.9g < eta < %.9g", range->lower, range->upper);
}

static const char *region_words(job *job, const region *r) {
    const char *text = "";
    for (size_t i = 0; i < r->interval_count && i < MOST_RANGES_SHOWN; i++)
        text =
            job_format(job, "%s%s%s %s", text, i ? "; " : "", verdict_name(r->intervals[i].verdict),
                       range_words(job, &r->intervals[i]));
    return r->interval_count > MOST_RANGES_SHOWN ? job_format(job, "%s; and %zu more ranges", text,
                                                              r->interval_count - MOST_RANGES_SHOWN)
                                                 : text;
}

static const char *reason_for(job *job, question asked, const region *of_mean) {
    const char *boundary = asked == ODE_QUESTION ? "imaginary axis" : "unit circle";
    const char *text =
        job_format(job,
                   "The stability of the mean dynamics changes only where one of their eigenvalues "
                   "crosses the "
                   "%s, and that happens at %zu value%s of eta.",
                   boundary, of_mean->crossing_count, of_mean->crossing_count == 1 ? "" : "s");
    if (count_intervals(of_mean, UNDECIDED))
        text = job_format(job,
                          "The stability of the mean dynamics changes only where one of their "
                          "eigenvalues crosses the %s. For some values of eta one lies within "
                          "rounding error of it, so those are undecided.",
                          boundary);
    if (asked == SAMPLED_QUESTION)
        text =
            job_format(job,
                       "%s Where the averaged update is unstable, so is the sampled run. Where it "
                       "is not, noise can still grow, and no test here rules that out.",
                       text);
    return text;
}

static void put_advice(const problem *p, question asked, const region *of_mean, value *result) {
    if (asked == SAMPLED_QUESTION)
        put_text(result, "advice",
                 "Use a decaying step, for which the mean dynamics decide, or add --mean to ask "
                 "about the averaged update alone.");
    else if (asked == MEAN_QUESTION)
        add_note(result, "This is about the averaged update: a sampled run at the same step can "
                         "still blow up.");
    else if (count_intervals(of_mean, UNSTABLE) && count_intervals(of_mean, STABLE))
        put_text(result, "advice", "Choose eta well inside a stable range. %s", safe_clock(p));
}

void put_region(job *job, const problem *p, const region *found, value *result) {
    question asked = question_asked(p);
    region answer = answer_to(job, asked, found);
    put_text(result, "summary", "%s", region_words(job, &answer));
    put_text(result, "question", "%s", question_name(asked));
    put_text(result, "reason", "%s", reason_for(job, asked, found));
    put_advice(p, asked, found, result);
    put_intervals(&answer, STABLE, result);
    put_intervals(&answer, UNSTABLE, result);
    put_intervals(&answer, UNDECIDED, result);
    if (count_intervals(&answer, MARGINAL))
        put_intervals(&answer, MARGINAL, result);
    double threshold = threshold_of(&answer);
    if (isnan(threshold))
        put_null(result, "threshold");
    else
        put_number(result, "threshold", threshold);
    value *crossings = put_list(result, "crossings");
    for (size_t i = 0; i < found->crossing_count; i++) {
        value *item = put_object(crossings, NULL);
        put_number(item, "eta", found->crossings[i].eta);
        put_number(item, "frequency", found->crossings[i].frequency);
    }
    put_boolean(result, "proved", false);
}

void command_region(job *job, const problem *p, value *result) {
    settings_require(job, &p->settings, OPTION_OVER);
    if (p->rule->control)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "region does not support %s; `rlstab check` judges one setting at a time",
                 p->rule->name);
    if (strcmp(p->settings.over, option_name(OPTION_ETA)) != 0)
        job_fail(job, RLSTAB_BAD_INPUT, "--over %s: region can vary only eta", p->settings.over);
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    pencil over_eta = pencil_of_problem(job, p, mean);
    region found = region_of(&over_eta);
    put_region(job, p, &found, result);
    put_text(result, "reason", "%s%s%s", rlstab_text(rlstab_get(result, "reason")),
             over_eta.balanced ? " The run is on-policy, so eta moves only one real eigenvalue."
                               : "",
             explain_classes(job, p, mean, result));
}
