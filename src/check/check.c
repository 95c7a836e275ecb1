#include "check/check.h"

#include "check/modes.h"
#include "check/parts.h"
#include "rules/average_control.h"

static void put_summary(job *job, const problem *p, conclusion found, value *result) {
    const settings *s = &p->settings;
    const char *subject = found.question == MEAN_QUESTION ? "the averaged update of " : "";
    const char *steps = schedule_is_constant(&s->step_size)
                            ? job_format(job, "at step %s", s->step_size.text)
                            : job_format(job, "with decaying steps under a %s clock",
                                         s->clock == LOCAL_CLOCK ? "local" : "global");
    put_text(result, "summary", "%s%s: %s%s %s", verdict_name(found.verdict),
             found.verdict == STABLE ? stability_proviso(job, p) : "", subject, p->rule->title,
             steps);
}

static const char *behavior_label(job *job, const problem *p) {
    const settings *s = &p->settings;
    if (settings_given(s, OPTION_EPSILON))
        return job_format(job, "epsilon-greedy, with epsilon %s", number_text(job, s->epsilon));
    if (settings_given(s, OPTION_TEMPERATURE))
        return job_format(job, "softmax, at temperature %s", number_text(job, s->temperature));
    return p->model->samples_pairs            ? "fixed, as in the model's `sampling`"
           : p->model->behavior.weights.count ? "fixed, as in the model's `behavior`"
                                              : "fixed, and uniform over the available actions";
}

/* The mean dynamics assume a fixed behaviour, so only what holds under any behaviour is said. */
static void check_following(job *job, const problem *p, value *result) {
    const option_id of_mean[] = {OPTION_MODES, OPTION_LYAPUNOV, OPTION_LYAPUNOV_RATE};
    for (size_t i = 0; i < sizeof of_mean / sizeof *of_mean; i++)
        if (settings_given(&p->settings, of_mean[i]))
            job_fail(job, RLSTAB_BAD_INPUT,
                     "--%s needs a fixed behaviour; leave out --epsilon and --temperature",
                     option_name(of_mean[i]));
    question asked = question_asked(p);
    prover *pr = prover_new(job, p, result);
    verdict of_run = asked == SAMPLED_QUESTION ? check_convex_update(pr) : UNDECIDED;
    if (of_run == UNDECIDED) {
        put_text(result, "reason",
                 "The behaviour follows the weights. The only test here that covers that is for a "
                 "discounted table, at a constant step that makes each update an average.");
        put_text(result, "advice",
                 "Try it with `rlstab simulate`. Without --epsilon and --temperature, `check` "
                 "answers for the model's fixed `behavior`, which need not carry over.");
    }
    put_verdicts(p, UNDECIDED, of_run, false, result);
    prover_finish(pr);
    put_summary(job, p, conclude(asked, UNDECIDED, of_run), result);
}

void command_check(job *job, const problem *p, value *result) {
    question asked = question_asked(p);
    if (p->rule->control)
        put_text(result, "behavior", "%s", behavior_label(job, p));
    if (problem_follows_weights(p)) {
        check_following(job, p, result);
        return;
    }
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
                 "The %s span %zu of %zu dimensions. The analysis is on that "
                 "span; outside it %s.",
                 p->rule->is_custom ? "rule's updates" : "visited features",
                 mean->size - mean->further, p->features.count,
                 p->chain->transient_count && !p->settings.iid
                     ? "only transient states can move the weights"
                     : "the weights stay as they start");
    if (mean->left && !p->features.tabular && !p->reference.count)
        add_note(result, "The features can express a constant, so J less eta times that part of "
                         "the weights never changes. Its zero eigenvalue is left out.");
    /* A proof about the mean alone must not replace the run's verdict from floating point. */
    if (of_run != UNDECIDED && !pr->sampled)
        pr->proof.claim = nullptr;
    prover_finish(pr);
    put_summary(job, p, found, result);
}

const value *quick_check(job *job, const model *m, settings s, double seconds) {
    s.command = "check";
    s.proof = PROOF_OFF;
    value *result = value_new(job);
    const problem *p = problem_new(job, m, &s);
    problem_describe(job, p, result);
    job_set_time_limit(job, seconds);
    command_check(job, p, result);
    job_set_time_limit(job, s.time_limit.value);
    return result;
}
