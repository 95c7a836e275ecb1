/* `check`: from the verdict on the mean dynamics to the answer to the question asked. */
#include "commands/command.h"
#include "commands/verdict.h"

static void prefix_text(job *job, value *result, const char *key, const char *sentence) {
    const char *old = rlstab_text(rlstab_get(result, key));
    put_text(result, key, "%s%s", sentence, old ? job_format(job, " %s", old) : "");
}

static bool stays_bounded(const problem *p) {
    return p->rule->stays_bounded && p->rule->stays_bounded(p);
}

/* Stable mean dynamics do not make a constant step safe, since noise can grow on its own. */
verdict put_verdicts(const problem *p, verdict of_mean, bool is_proved, value *claim) {
    question asked = question_asked(p);
    verdict found = of_mean;
    if (asked == SAMPLED_QUESTION && of_mean == UNSTABLE)
        asked = MEAN_QUESTION;
    else if (asked == SAMPLED_QUESTION)
        found = stays_bounded(p) ? STABLE : UNDECIDED;
    put_text(claim, "verdict", "%s", verdict_name(found));
    put_text(claim, "question", "%s", question_name(asked));
    if (asked != ODE_QUESTION)
        put_text(claim, "mean_verdict", "%s", verdict_name(of_mean));
    put_boolean(claim, "proved", is_proved && found != UNDECIDED);
    return found;
}

static void explain_sampled_run(job *job, verdict found, verdict of_mean, value *result) {
    if (found == STABLE)
        prefix_text(job, result, "reason",
                    "Each sampled update averages the old value with a discounted target, so every "
                    "run stays bounded.");
    if (found == UNDECIDED)
        prefix_text(
            job, result, "reason",
            "No test here shows that the sampled run stays bounded at this step, and noise can "
            "grow even where the averaged update settles.");
    if (found == UNDECIDED && of_mean == STABLE)
        prefix_text(job, result, "advice",
                    "Use a decaying step, for which the stable mean dynamics decide, or try this "
                    "one with `rlstab simulate`. --mean asks about the averaged update alone.");
}

static void put_summary(job *job, const problem *p, verdict found, value *result) {
    const settings *s = &p->settings;
    const char *subject = question_asked(p) == MEAN_QUESTION ? "the averaged update of " : "";
    const char *steps = schedule_is_constant(&s->step_size)
                            ? job_format(job, "at step %s", s->step_size.text)
                            : job_format(job, "with decaying steps under a %s clock",
                                         s->clock == LOCAL_CLOCK ? "local" : "global");
    put_text(result, "summary", "%s: %s%s %s", verdict_name(found), subject, p->rule->title, steps);
}

void command_check(job *job, const problem *p, value *result) {
    question asked = question_asked(p);
    if (!p->rule->control && p->features.tabular) /* before the stationary distribution's cost */
        check_linear_require_size(job, p, p->chain->state_count);
    prover *pr = prover_new(job, p, result);
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    verdict of_mean = (p->rule->control ? check_switching : check_linear)(pr, mean);
    verdict found = put_verdicts(p, of_mean, pr->has_passed, result);
    if (asked == SAMPLED_QUESTION)
        explain_sampled_run(job, found, of_mean, result);
    if (asked == MEAN_QUESTION && found == STABLE)
        add_note(result, "This is about the averaged update: a sampled run at the same step can "
                         "still blow up. Leave out --mean to ask about that.");
    if (!p->features.tabular && mean->size < p->features.count)
        add_note(result,
                 "The visited features span %zu of %zu dimensions. The analysis is on that "
                 "span; outside it the weights stay as they start.",
                 mean->size, p->features.count);
    prover_finish(pr);
    put_summary(job, p, found, result);
}
