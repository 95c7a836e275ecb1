/* A problem's `parameters` and `notes`. */
#include "rules/rule.h"

const char *stability_proviso(job *job, const problem *p) {
    return p->rule->has_free_constant && p->rule->has_free_constant(job, p)
               ? " up to a constant in all values"
               : "";
}

static void describe_steps(const problem *p, value *result) {
    const schedule *steps = &p->settings.step_size;
    if (p->settings.clock == LOCAL_CLOCK && schedule_is_constant(steps))
        add_note(result, "At a constant step the local clock is the same as the global one.");
    if (problem_wants_verdict(p) && steps->exponent.value > 0 && steps->exponent.value <= 0.5)
        add_note(result,
                 "A stable ODE gives almost-sure convergence only for exponents above 1/2; "
                 "this schedule has %g.",
                 steps->exponent.value);
}

static void describe_coverage(const problem *p, value *result) {
    const model *m = p->model;
    const chain *c = p->chain;
    if (m->sampling.count)
        add_note(result, "Samples are independent, since the model has `sampling`.");
    if (c->state_count < m->states && !problem_follows_weights(p))
        add_note(result, "The behaviour keeps visiting %zu of the %zu states.", c->state_count,
                 m->states);
    if (problem_follows_weights(p))
        add_note(result,
                 "The behaviour follows the weights, so any `behavior` in the model is not used.");
    else if (c->transient_count && !p->settings.iid &&
             !option_is_for(p->settings.command, OPTION_STEPS))
        add_note(result,
                 "A run may first pass through %zu other state%s. The mean dynamics leave out "
                 "the updates there, which are finitely many but can shift the limit.",
                 c->transient_count, c->transient_count > 1 ? "s" : "");
    if (m->done && p->has_reward_rate)
        add_note(result, "The end of an episode leads on to a start state, and does not cut the "
                         "bootstrap.");
    if (m->weights.count && m->weights.count < p->weights.count)
        add_note(result,
                 "The model gives the first %zu of the %zu weights; the rest start at zero.",
                 m->weights.count, p->weights.count);
    if (p->rule->control && m->target.weights.count)
        add_note(result, "The model's `target` is not used: the rule's own is greedy.");
    if (!p->rule->control && !p->rule->is_custom && m->action_feature_count)
        add_note(result,
                 "The model's `action_features` are not used: the rule learns state values.");
}

void problem_describe(job *job, const problem *p, value *result) {
    value *parameters = put_object(result, "parameters");
    uint64_t unused = NOT_PARAMETERS | (RULE_PARAMETERS & ~p->rule->parameters) |
                      ((EXTRA_PARAMETERS | BEHAVIOR_OPTIONS) & ~p->settings.given);
    if ((p->rule->reward_rate == RATE_WITH_ETA && !p->has_reward_rate) ||
        (p->rule->is_custom && !update_has_eta(&p->model->update)))
        unused |= OPTION_BIT(OPTION_ETA);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (option_is_for(p->settings.command, id) && !(unused & OPTION_BIT(id)) &&
            id != problem_varied(p))
            put_setting(job, parameters, &p->settings, id);
    model_describe(p->model, result);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (id == problem_varied(p) && settings_given(&p->settings, id))
            add_note(result, "The value of --%s is not used, since it varies.", option_name(id));
    describe_coverage(p, result);
    describe_steps(p, result);
    if (problem_wants_verdict(p) && *stability_proviso(job, p))
        add_note(result, "A constant added to all values changes no update, so verdicts are modulo "
                         "that constant, whose zero eigenvalue is left out. In a sampled run it "
                         "wanders, and at a constant step it can grow without bound.");
}
