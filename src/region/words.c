#include "region/words.h"

#include "analysis/over_eta.h"
#include "linear/exact_region.h"

#include <math.h>
#include <string.h>

enum { MOST_RANGES_SHOWN = 4, LONGEST_FRACTION_SHOWN = 24 };

static const char *end_words(job *job, double end, const exact_end *exact) {
    const char *fraction =
        exact && exact->low == exact->high ? rational_text(job, exact->low) : nullptr;
    return fraction && strlen(fraction) <= LONGEST_FRACTION_SHOWN ? fraction
                                                                  : job_format(job, "%.9g", end);
}

static const char *range_words(job *job, const problem *p, const interval *range) {
    const char *name = p->settings.over;
    const char *lower = end_words(job, range->lower, range->exact_lower);
    const char *upper = end_words(job, range->upper, range->exact_upper);
    if (range->lower == 0)
        return range->upper == problem_range_top(p)
                   ? job_format(job, "for every %s%s", name, isinf(range->upper) ? "" : " below 1")
                   : job_format(job, "for %s < %s", name, upper);
    if (isinf(range->upper))
        return job_format(job, "for %s > %s", name, lower);
    return strcmp(lower, upper) == 0 ? job_format(job, "in a sliver at %s = %s", name, lower)
                                     : job_format(job, "for %s < %s < %s", lower, name, upper);
}

static bool has_unstable_run(const region *r) {
    for (size_t i = 0; i < r->interval_count; i++)
        if (r->intervals[i].is_of_run && r->intervals[i].verdict == UNSTABLE)
            return true;
    return false;
}

/* The slivers that a proof leaves around the run's ends are in the lists only. */
static void put_summary(job *job, const problem *p, const region *r, value *result) {
    const char *text = "";
    bool has_mean = false, is_mixed = has_unstable_run(r);
    size_t count = 0;
    for (size_t i = 0; i < r->interval_count; i++) {
        const interval *range = r->intervals + i;
        has_mean |= is_only_of_mean(p, range);
        if (i && range[-1].is_of_run && is_sliver(range))
            continue;
        if (count++ < MOST_RANGES_SHOWN)
            text =
                job_format(job, "%s%s%s%s %s%s", text, i ? "; " : "", verdict_name(range->verdict),
                           range->verdict == STABLE ? stability_proviso(job, p) : "",
                           range_words(job, p, range),
                           is_mixed && is_only_of_mean(p, range) ? " (the averaged update)" : "");
    }
    if (count > MOST_RANGES_SHOWN)
        text = job_format(job, "%s; and %zu more ranges", text, count - MOST_RANGES_SHOWN);
    put_text(result, "summary", "%s%s", text,
             has_mean && !is_mixed ? " (`unstable` is about the averaged update)" : "");
}

static const char *crossing_words(job *job, const problem *p, const region *of_mean) {
    const char *text =
        job_format(job,
                   "The stability of the mean dynamics changes only where one of "
                   "their eigenvalues crosses the %s",
                   question_asked(p) == ODE_QUESTION ? "imaginary axis" : "unit circle");
    if (count_intervals(of_mean, UNDECIDED))
        return job_format(job,
                          "%s. For some values of %s one lies within rounding error of it, so "
                          "those are undecided.",
                          text, p->settings.over);
    return job_format(job, "%s, and that happens at %zu value%s of %s.", text,
                      of_mean->crossing_count, of_mean->crossing_count == 1 ? "" : "s",
                      p->settings.over);
}

static const char *piece_words(job *job, const problem *p, const region *of_mean) {
    const char *text = "";
    if (count_intervals(of_mean, STABLE))
        text = p->rule->control
                   ? " Where the mean dynamics are stable, one norm shrinks under every policy."
                   : " Where the mean dynamics are stable, a norm shrinks along every trajectory.";
    if (count_intervals(of_mean, UNSTABLE))
        text = job_format(job, "%s Where the mean dynamics are unstable, %s.", text,
                          p->rule->control ? "a ray or a cycle of the greedy dynamics grows"
                                           : "a quadratic form shows that a mode grows");
    if (count_intervals(of_mean, UNDECIDED))
        text = job_format(job,
                          "%s For some values of %s the mean dynamics were shown neither to settle "
                          "nor to diverge; `rlstab check` may still decide one of them.",
                          text, p->settings.over);
    return text + 1;
}

static const char *bounded_words(job *job, const problem *p, const region *answer) {
    return count_intervals(answer, STABLE)
               ? job_format(job, " In a stable stretch the sampled run stays bounded%s.",
                            stability_proviso(job, p))
               : "";
}

static const char *run_words(job *job, const problem *p, const region *answer) {
    if (question_asked(p) != SAMPLED_QUESTION)
        return "";
    return job_format(
        job, "%s Where the averaged update is unstable, %s.%s", bounded_words(job, p, answer),
        run_follows_mean(p) ? "so is the sampled run"
                            : "a sampled run may diverge too, but that does not follow",
        count_intervals(answer, UNDECIDED)
            ? " In an undecided stretch noise can still grow, and no test here rules that out."
            : "");
}

static const char *words_of_run_alone(job *job, const problem *p, const region *answer) {
    return job_format(
               job, "%s%s%s", bounded_words(job, p, answer),
               count_intervals(answer, UNSTABLE)
                   ? " In an unstable stretch the sampled run's mean square grows from some start."
                   : "",
               count_intervals(answer, UNDECIDED)
                   ? " The ends lie in the undecided slivers between them."
                   : "") +
           1;
}

static const char *regularization_advice(job *job, const problem *p, const region *answer) {
    const interval *range = answer->intervals, *end = range + answer->interval_count;
    bool is_needed = false;
    for (; range < end && range->verdict != STABLE; range++)
        is_needed |= range->verdict == UNSTABLE;
    if (range == end)
        return question_asked(p) == ODE_QUESTION
                   ? "No amount of regularisation was shown to be enough."
                   : "No amount of regularisation was shown to be enough at this step; try a "
                     "smaller one.";
    const char *limit =
        isinf(range->upper)
            ? ""
            : job_format(job, ", up to %s", number_text(job, (number){range->upper, nullptr}));
    if (range->lower == 0)
        return job_format(job, "Any regularisation is enough, however little%s.", limit);
    return job_format(job, "Regularisation above %s is enough%s. %s It also moves the fixed point.",
                      number_text(job, (number){range->lower, nullptr}), limit,
                      is_needed ? "With too little, some start diverges."
                                : "Less may do, but that was not shown.");
}

static void put_advice(job *job, const problem *p, const region *answer, value *result) {
    question asked = question_asked(p);
    if (asked == MEAN_QUESTION)
        add_note(result, "This is about the averaged update: a sampled run at the same step can "
                         "still blow up.");
    if (asked == SAMPLED_QUESTION && !count_intervals(answer, STABLE))
        put_text(result, "advice",
                 "Use a decaying step, for which the mean dynamics decide, or add --mean to ask "
                 "about the averaged update alone.");
    else if (problem_varied(p) == OPTION_REGULARIZATION && p->rule->control)
        put_text(result, "advice", "%s", regularization_advice(job, p, answer));
    else if (count_intervals(answer, UNSTABLE) && count_intervals(answer, STABLE))
        put_text(result, "advice", "Choose %s well inside a stable range.%s%s", p->settings.over,
                 asked == ODE_QUESTION && is_differential_table(p) ? " " : "",
                 asked == ODE_QUESTION && is_differential_table(p) ? safe_clock(p) : "");
}

static void put_crossings(const problem *p, const region *found, value *result) {
    value *crossings = put_list(result, "crossings");
    const char *key = problem_varied(p) == OPTION_STEP_SIZE ? "step_size" : p->settings.over;
    for (size_t i = 0; i < found->crossing_count; i++) {
        value *item = put_object(crossings, nullptr);
        put_number(item, key, found->crossings[i].eta);
        if (!isnan(found->crossings[i].frequency))
            put_number(item, "frequency", found->crossings[i].frequency);
    }
}

static const char *table_words(job *job, const problem *p, value *result) {
    if (!is_differential_table(p))
        return "";
    classes recurrent = chain_target_classes(job, p->chain, p->settings.n_step);
    return job_format(job, "%s%s",
                      is_balanced(p) && problem_varied(p) == OPTION_ETA
                          ? " The run is on-policy, so eta moves only one real eigenvalue."
                          : "",
                      explain_classes(job, p, &recurrent, result));
}

void explain_region(job *job, const problem *p, const region *answer, const region *of_mean,
                    region_method method, value *result) {
    put_summary(job, p, answer, result);
    const char *reason =
        method == BY_RUN_ALONE ? words_of_run_alone(job, p, answer)
        : method == BY_EQUAL_WEIGHTS
            ? "All pairs are updated at the same rate and the model is weakly communicating, so "
              "the mean ODE converges from every start, whatever eta is."
            : job_format(job, "%s%s",
                         (method == BY_CROSSINGS ? crossing_words : piece_words)(job, p, of_mean),
                         run_words(job, p, answer));
    put_text(result, "reason", "%s%s", reason, table_words(job, p, result));
    put_advice(job, p, answer, result);
    if (method == BY_CROSSINGS)
        put_crossings(p, of_mean, result);
}
