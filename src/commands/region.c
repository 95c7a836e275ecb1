/* `region`: the verdict of `check` for every value of one parameter. */
#include "commands/command.h"
#include "commands/over_eta.h"
#include "commands/prove_linear.h"
#include "linear/exact_region.h"

#include <math.h>
#include <string.h>

enum { MOST_RANGES_SHOWN = 4, LONGEST_FRACTION_SHOWN = 24 };

static const char *end_words(job *job, double end, const exact_end *exact) {
    const char *fraction =
        exact && exact->low == exact->high ? rational_text(job, exact->low) : NULL;
    return fraction && strlen(fraction) <= LONGEST_FRACTION_SHOWN ? fraction
                                                                  : job_format(job, "%.9g", end);
}

static const char *range_words(job *job, const interval *range) {
    const char *lower = end_words(job, range->lower, range->exact_lower);
    const char *upper = end_words(job, range->upper, range->exact_upper);
    if (range->lower == 0)
        return isinf(range->upper) ? "for every eta" : job_format(job, "for eta < %s", upper);
    if (isinf(range->upper))
        return job_format(job, "for eta > %s", lower);
    return strcmp(lower, upper) == 0 ? job_format(job, "in a sliver at eta = %s", lower)
                                     : job_format(job, "for %s < eta < %s", lower, upper);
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

static const char *reason_for(job *job, const problem *p, const region *of_mean) {
    question asked = question_asked(p);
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
                       "%s Where the averaged update is unstable, %s. Where it is not, noise can "
                       "still grow, and no test here rules that out.",
                       text,
                       run_follows_mean(p) ? "so is the sampled run"
                                           : "a run along a trajectory may diverge too, but its "
                                             "samples are dependent, so that is not proved");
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

static void put_crossings(const region *found, value *result) {
    value *crossings = put_list(result, "crossings");
    for (size_t i = 0; i < found->crossing_count; i++) {
        value *item = put_object(crossings, NULL);
        put_number(item, "eta", found->crossings[i].eta);
        put_number(item, "frequency", found->crossings[i].frequency);
    }
}

void command_region(job *job, const problem *p, value *result) {
    settings_require(job, &p->settings, OPTION_OVER);
    if (!is_differential_table(p))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "region does not support %s; `rlstab check` judges one setting at a time",
                 p->rule->name);
    if (strcmp(p->settings.over, option_name(OPTION_ETA)) != 0)
        job_fail(job, RLSTAB_BAD_INPUT, "--over %s: region can vary only eta", p->settings.over);
    prover *pr = prover_new(job, p, result);
    region found;
    if (!prove_linear_region(pr, &found)) {
        if (p->settings.exact)
            job_fail(job, pr->was_too_large ? RLSTAB_TOO_LARGE : RLSTAB_NUMERICAL_FAILURE,
                     "%s: --exact is out of reach: %s; leave it out for a region in floating point",
                     p->model->source, pr->obstacle);
        pencil over_eta =
            pencil_of_problem(job, p, problem_dynamics((algebra){job, DOUBLES, 0}, p));
        found = region_of(&over_eta);
    }
    region answer = put_stretches(job, p, &found, pr->has_passed, result);
    put_text(result, "summary", "%s%s", region_words(job, &answer),
             question_of_region(p) == question_asked(p)
                 ? ""
                 : " (`unstable` is about the averaged update)");
    classes recurrent = chain_target_classes(job, p->chain, p->settings.n_step);
    put_text(result, "reason", "%s%s%s", reason_for(job, p, &found),
             is_balanced(p) ? " The run is on-policy, so eta moves only one real eigenvalue." : "",
             explain_classes(job, p, &recurrent, result));
    put_advice(p, question_asked(p), &found, result);
    put_crossings(&found, result);
    prover_finish(pr);
}
