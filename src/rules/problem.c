#include "base/exact.h"
#include "base/words.h"
#include "rules/rule.h"

#include <string.h>

static const uint64_t RULE_PARAMETERS = OPTION_BIT(OPTION_ETA) | OPTION_BIT(OPTION_DISCOUNT) |
                                        OPTION_BIT(OPTION_REGULARIZATION) |
                                        OPTION_BIT(OPTION_N_STEP);

static bool gives_verdict(const problem *p) { return strcmp(p->settings.command, "simulate") != 0; }

static bool is_varied(const problem *p, option_id id) {
    const char *name = option_name(id);
    return p->settings.over && word_index(p->settings.over, &name, 1) == 0;
}

static void fit_parameters(job *job, problem *p) {
    settings *s = &p->settings;
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (OPTION_BIT(id) & RULE_PARAMETERS & s->given & ~p->rule->parameters)
            job_fail(job, RLSTAB_BAD_INPUT, "%s does not use --%s", p->rule->name, option_name(id));
        if (is_varied(p, id))
            s->over = option_name(id);
    }
    if (!p->rule->control && settings_given(s, OPTION_TOLERANCE))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s does not use --tolerance, which is for rules with a maximum", p->rule->name);
    if (p->rule->parameters & ~s->given & OPTION_BIT(OPTION_DISCOUNT)) {
        if (!p->model->has_discount)
            job_fail(job, RLSTAB_BAD_INPUT,
                     "%s: %s needs a discount: give `discount` in the model, or --discount",
                     p->model->source, p->rule->name);
        s->discount = p->model->discount;
    }
}

static void fit_n_step(job *job, const problem *p) {
    if (p->settings.n_step == 1)
        return;
    if (p->model->sampling.count)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: sampling: its samples are independent, and --n-step needs a trajectory; take "
                 "`sampling` out of the model, or use --n-step 1",
                 p->model->source);
    if (p->settings.iid)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--n-step needs a trajectory; leave out --iid, or use --n-step 1");
    if (p->settings.clock == LOCAL_CLOCK)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--n-step does not go with --clock local; use --clock global, or --n-step 1");
}

static void fit_features(job *job, problem *p) {
    const model *m = p->model;
    p->features = feature_map_of(m, p->rule->control);
    if (!p->features.tabular && !p->rule->takes_features)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: features: %s is tabular; take `features` out of the model to use it",
                 m->source, p->rule->name);
    p->weights = m->weights.count ? m->weights : numbers_new(job, p->features.count);
    if (p->weights.count != p->features.count)
        job_fail(job, RLSTAB_BAD_INPUT, "%s: weights: there are %zu, but %s has %zu on this model",
                 m->source, m->weights.count, p->rule->name, p->features.count);
}

static void require_coverage(job *job, const problem *p) {
    const model *m = p->model;
    size_t pair = chain_uncovered_pair(p->chain);
    if (pair != SIZE_MAX)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: target: in state %s it takes action %s, which the behavior never takes; "
                 "the behavior must cover the target",
                 m->source, state_label(job, m, pair / m->actions),
                 action_label(job, m, pair % m->actions));
}

static void require_verdict(job *job, const problem *p) {
    const schedule *steps = &p->settings.step_size;
    chain_require_one_class(job, p->chain);
    if (!steps->text && p->settings.clock == LOCAL_CLOCK)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--clock local needs a schedule, such as --step-size '1/n^0.6': the verdict "
                 "depends on its exponent");
    if (number_compare(steps->exponent, (number){1, NULL}) > 0)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--step-size '%s' has an exponent above 1, so the steps have a finite sum and "
                 "learning stalls; a verdict needs an exponent of at most 1",
                 steps->text);
}

problem *problem_new(job *job, const model *m, const settings *s) {
    settings_require(job, s, OPTION_ALGORITHM);
    problem *p = NEW(job, problem, 1);
    *p = (problem){
        .model = m, .rule = rule_named(job, s->algorithm), .settings = *s, .spread = OPTION_COUNT};
    p->settings.algorithm = p->rule->name;
    p->settings.iid |= m->sampling.count > 0;
    fit_parameters(job, p);
    fit_n_step(job, p);
    fit_features(job, p);
    p->chain = chain_new(job, m);
    if (!p->rule->control)
        require_coverage(job, p);
    if (gives_verdict(p))
        require_verdict(job, p);
    return p;
}

problem *problem_at(job *job, const problem *p, option_id id, number exact) {
    problem *copy = job_copy(job, p, 1, sizeof *p);
    if (id == OPTION_STEP_SIZE)
        copy->settings.step_size = (schedule){number_text(job, exact)};
    *setting_number(&copy->settings, id) = exact;
    return copy;
}

problem *problem_across(job *job, const problem *p, option_id id, number low, number high) {
    problem *copy = problem_at(job, p, id, high);
    copy->spread = id;
    copy->spread_low = low;
    return copy;
}

problem *problem_from_zero(job *job, const problem *p) {
    problem *copy = job_copy(job, p, 1, sizeof *p);
    copy->weights = numbers_new(job, p->weights.count);
    return copy;
}

double problem_constant_step(const problem *p) {
    return schedule_is_constant(&p->settings.step_size) ? p->settings.step_size.scale.value : 0;
}

matrix *problem_parameter(algebra algebra, const problem *p, option_id id) {
    if (id == OPTION_STEP_SIZE && !schedule_is_constant(&p->settings.step_size))
        return matrix_zeros(algebra, 1, 1);
    settings readable = p->settings;
    matrix *parameter = matrix_of_number(algebra, *setting_number(&readable, id));
    if (id != p->spread)
        return parameter;
    if (algebra.field != BALLS)
        job_fail(algebra.job, RLSTAB_BAD_INPUT, "only balls can hold a range of --%s",
                 option_name(id));
    arb_union(parameter->entries, parameter->entries,
              matrix_of_number(algebra, p->spread_low)->entries, algebra.precision);
    return parameter;
}

question question_asked(const problem *p) {
    if (!schedule_is_constant(&p->settings.step_size))
        return ODE_QUESTION;
    return p->settings.mean ? MEAN_QUESTION : SAMPLED_QUESTION;
}

bool run_follows_mean(const problem *p) { return p->settings.iid && !p->rule->control; }

question question_of_region(const problem *p) {
    question asked = question_asked(p);
    return asked == SAMPLED_QUESTION && !run_follows_mean(p) ? MEAN_QUESTION : asked;
}

bool problem_has_local_weights(const problem *p) {
    return p->settings.clock == LOCAL_CLOCK && p->settings.step_size.exponent.value > 0;
}

static void describe_steps(const problem *p, value *result) {
    const schedule *steps = &p->settings.step_size;
    if (p->settings.clock == LOCAL_CLOCK && schedule_is_constant(steps))
        add_note(result, "At a constant step the local clock is the same as the global one.");
    if (gives_verdict(p) && steps->exponent.value > 0 && steps->exponent.value <= 0.5)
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
    if (c->state_count < m->states)
        add_note(result, "The behaviour keeps visiting %zu of the %zu states.", c->state_count,
                 m->states);
    if (c->transient_count && !p->settings.iid && !option_is_for(p->settings.command, OPTION_STEPS))
        add_note(result,
                 "A run may first pass through %zu other state%s. Updates there are "
                 "finitely many and are left out, though they can shift the limit.",
                 c->transient_count, c->transient_count > 1 ? "s" : "");
    if (m->done && p->rule->has_reward_rate)
        add_note(result, "The end of an episode leads on to a start state, and does not cut the "
                         "bootstrap.");
    if (p->rule->control && m->target.weights.count)
        add_note(result, "The model's `target` is not used: the rule's own is greedy.");
    if (!p->rule->control && m->action_feature_count)
        add_note(result,
                 "The model's `action_features` are not used: the rule learns state values.");
}

void problem_describe(job *job, const problem *p, value *result) {
    value *parameters = put_object(result, "parameters");
    uint64_t unused = NOT_PARAMETERS | (RULE_PARAMETERS & ~p->rule->parameters) |
                      (OPTION_BIT(OPTION_TOLERANCE) & ~p->settings.given);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (option_is_for(p->settings.command, id) && !(unused & OPTION_BIT(id)) &&
            !is_varied(p, id))
            put_setting(job, parameters, &p->settings, id);
    model_describe(p->model, result);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (is_varied(p, id) && settings_given(&p->settings, id))
            add_note(result, "The value of --%s is not used, since it varies.", option_name(id));
    describe_coverage(p, result);
    describe_steps(p, result);
}
