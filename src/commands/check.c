/* `check`: from the verdict on the mean dynamics to the answer to the question asked. */
#include "commands/command.h"
#include "commands/modes.h"
#include "commands/verdict.h"
#include "rules/average_control.h"

static void put_summary(job *job, const problem *p, conclusion found, value *result) {
    const settings *s = &p->settings;
    const char *subject = found.question == MEAN_QUESTION ? "the averaged update of " : "";
    const char *steps = schedule_is_constant(&s->step_size)
                            ? job_format(job, "at step %s", s->step_size.text)
                            : job_format(job, "with decaying steps under a %s clock",
                                         s->clock == LOCAL_CLOCK ? "local" : "global");
    put_text(result, "summary", "%s: %s%s %s", verdict_name(found.verdict), subject, p->rule->title,
             steps);
}

void command_check(job *job, const problem *p, value *result) {
    question asked = question_asked(p);
    if (!p->switches && p->features.tabular) /* before the stationary distribution's cost */
        check_linear_require_size(job, p, p->chain->state_count);
    prover *pr = prover_new(job, p, result);
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    output *modes = modes_prepare(job, p, mean);
    verdict of_mean = is_average_control(p) ? check_average_control(pr, mean)
                      : p->switches         ? check_switching(pr, mean)
                                            : check_linear(pr, mean);
    if (settings_given(&p->settings, OPTION_LYAPUNOV))
        put_lyapunov(job, p, mean, result);
    if (modes)
        write_modes(job, p, modes, result);
    verdict of_run = asked == SAMPLED_QUESTION ? check_sampled(pr, mean, of_mean) : UNDECIDED;
    conclusion found = conclude(asked, of_mean, of_run);
    put_verdicts(p, of_mean, of_run, false, result);
    if (found.question != asked && !run_follows_mean(p))
        add_note(result, "This is about the averaged update. A sampled run's expectation is sure "
                         "to follow it only for a linear rule with independent samples.");
    if (asked == MEAN_QUESTION && found.verdict == STABLE)
        add_note(result, "This is about the averaged update: a sampled run at the same step can "
                         "still blow up. Leave out --mean to ask about that.");
    if (!p->features.tabular && mean->size - mean->further < p->features.count)
        add_note(result,
                 "The visited features span %zu of %zu dimensions. The analysis is on that "
                 "span; outside it the weights stay as they start.",
                 mean->size - mean->further, p->features.count);
    if (mean->left && !p->features.tabular && !p->reference.count)
        add_note(result, "The features can express a constant, so J less eta times that part of "
                         "the weights never changes. Its zero eigenvalue is left out.");
    if (mean->quotient)
        add_note(result, "A constant added to all values changes no update, so the verdict is "
                         "modulo that constant, whose zero eigenvalue is left out. A sampled run "
                         "need not end at the constant of `fixed_point`.");
    /* A proof about the mean alone must not replace the run's verdict from floating point. */
    if (of_run != UNDECIDED && !pr->sampled)
        pr->proof.claim = NULL;
    prover_finish(pr);
    put_summary(job, p, found, result);
}
