/* Whether a rule fits its options and the model. Each refusal names what would work. */
#include "base/words.h"
#include "rules/average_control.h"
#include "rules/custom.h"

#include <string.h>

static const number ONE = {1, nullptr};

static const char *rules_that_use(job *job, option_id id) {
    const char *names[OPTION_COUNT];
    size_t count = 0;
    for (size_t i = 0; rule_at(i) && count < OPTION_COUNT; i++)
        if (rule_at(i)->parameters & OPTION_BIT(id))
            names[count++] = rule_at(i)->name;
    return join_words(job, names, count);
}

/* The varied parameter takes a value inside its range, so that the problem has its general form. */
static void fit_varied(job *job, problem *p) {
    settings *s = &p->settings;
    option_id id = problem_varied(p);
    uint64_t can_vary = (p->rule->parameters & RULE_PARAMETERS & ~OPTION_BIT(OPTION_N_STEP) &
                         ~OPTION_BIT(OPTION_REFERENCE)) |
                        OPTION_BIT(OPTION_STEP_SIZE);
    if (id == OPTION_COUNT || !(can_vary & OPTION_BIT(id))) {
        const char *names[OPTION_COUNT];
        size_t count = 0;
        for (option_id other = 0; other < OPTION_COUNT; other++)
            if (can_vary & OPTION_BIT(other))
                names[count++] = option_name(other);
        job_fail(job, RLSTAB_BAD_INPUT, "--over must be %s for %s, not '%.60s'",
                 join_words(job, names, count), p->rule->name, s->over);
    }
    if (id == OPTION_STEP_SIZE && s->step_size.exponent.value > 0)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--over step-size varies a constant step; leave out the schedule");
    s->over = option_name(id);
    *p = *problem_at(job, p, id, (number){0.5, nullptr});
}

static void fit_parameters(job *job, problem *p) {
    settings *s = &p->settings;
    const rule *r = p->rule;
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (OPTION_BIT(id) & RULE_PARAMETERS & s->given & ~r->parameters)
            job_fail(job, RLSTAB_BAD_INPUT, "%s does not use --%s; that is for %s", r->name,
                     option_name(id), rules_that_use(job, id));
    if (!r->control && settings_given(s, OPTION_TOLERANCE))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s does not use --tolerance, which is for rules with a maximum", r->name);
    if (!settings_given(s, OPTION_REGULARIZATION))
        s->regularization.value = r->usual_regularization;
    if (!(r->parameters & OPTION_BIT(OPTION_DISCOUNT)))
        s->discount = ONE;
    else if (!settings_given(s, OPTION_DISCOUNT) && p->model->has_discount)
        s->discount = p->model->discount;
    else if (!settings_given(s, OPTION_DISCOUNT) && problem_varied(p) != OPTION_DISCOUNT)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: the rule needs a discount: give `discount` in the model, or --discount",
                 p->model->source);
    if (s->over)
        fit_varied(job, p);
    p->has_reward_rate = r->reward_rate == RATE_ALWAYS ||
                         (r->reward_rate == RATE_WITH_ETA &&
                          (settings_given(s, OPTION_ETA) || problem_varied(p) == OPTION_ETA));
}

/* An update that looks back in time needs a trajectory, and has no one state whose visits count. */
static void fit_sampling(job *job, const problem *p) {
    const settings *s = &p->settings;
    const char *need = s->n_step > 1           ? "--n-step"
                       : p->rule->has_emphasis ? p->rule->name
                       : s->lambda.value > 0   ? "--lambda"
                                               : nullptr;
    const char *instead = s->n_step > 1           ? "--n-step 1"
                          : p->rule->has_emphasis ? "another rule, such as tdc"
                                                  : "--lambda 0";
    if (need && p->model->sampling.count)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: sampling: its samples are independent, and %s needs a trajectory; take "
                 "`sampling` out of the model, or use %s",
                 p->model->source, need, instead);
    if (need && s->iid)
        job_fail(job, RLSTAB_BAD_INPUT, "%s needs a trajectory; leave out --iid, or use %s", need,
                 instead);
    if ((need || p->rule->has_second_weights) && s->clock == LOCAL_CLOCK)
        job_fail(job, RLSTAB_BAD_INPUT, "%s does not go with --clock local; use --clock global%s",
                 need ? need : p->rule->name,
                 need && !p->rule->has_emphasis ? job_format(job, ", or %s", instead) : "");
}

static void fit_behavior(job *job, problem *p) {
    const settings *s = &p->settings;
    if (!problem_follows_weights(p))
        return;
    const char *name =
        option_name(settings_given(s, OPTION_EPSILON) ? OPTION_EPSILON : OPTION_TEMPERATURE);
    if (!(BEHAVIOR_OPTIONS & ~s->given))
        job_fail(job, RLSTAB_BAD_INPUT, "--epsilon does not go with --temperature; give one");
    if (!p->rule->control)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s does not use --%s; that is for rules that learn action values, such as "
                 "q-learning",
                 p->rule->name, name);
    if (s->mean || !(option_is_for(s->command, OPTION_SEEDS) || !strcmp(s->command, "check")))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s needs a fixed behaviour, and with --%s it follows the weights; write one as "
                 "the model's `behavior`, or use `rlstab simulate --%s` without --mean",
                 s->mean ? "--mean" : s->command, name, name);
    if (p->model->sampling.count)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: sampling: its samples are independent, and --%s needs a trajectory; take "
                 "`sampling` out of the model",
                 p->model->source, name);
    if (s->iid)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s needs a trajectory; leave out --iid", name);
    model *uniform = job_copy(job, p->model, 1, sizeof *uniform);
    uniform->behavior = (policy){};
    p->model = uniform;
}

static void require_fading_memory(job *job, const problem *p) {
    const settings *s = &p->settings;
    if (number_compare(s->discount, ONE) != 0 ||
        !(p->rule->has_emphasis || number_compare(s->lambda, ONE) == 0))
        return;
    if (p->has_reward_rate || !chain_target_always_ends(job, p->chain))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: without discounting or an end to every episode, the %s grows without bound; "
                 "use %s",
                 p->model->source, p->rule->has_emphasis ? "emphasis" : "trace at --lambda 1",
                 p->rule->has_emphasis ? "a discount below 1" : "a smaller --lambda");
}

static void fit_features(job *job, problem *p) {
    const model *m = p->model;
    p->features = feature_map_of(m, p->rule->control);
    p->weights = m->weights.count ? m->weights : numbers_new(job, p->features.count);
    if (p->weights.count != p->features.count)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: weights: there are %zu, but the rule has %zu on this model", m->source,
                 m->weights.count, p->features.count);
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
    if (!problem_follows_weights(p))
        chain_require_one_class(job, p->chain);
    require_fading_memory(job, p);
    if (!steps->text && p->settings.clock == LOCAL_CLOCK)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--clock local needs a schedule, such as --step-size '1/n^0.6': the verdict "
                 "depends on its exponent");
    if (number_compare(steps->exponent, (number){1, nullptr}) > 0)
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
    fit_behavior(job, p);
    fit_sampling(job, p);
    p->chain = chain_new(job, p->model);
    (p->rule->is_custom ? fit_custom : fit_features)(job, p);
    fit_control(job, p);
    if (!p->rule->control)
        require_coverage(job, p);
    if (p->rule->on_policy_only && !chain_follows_target(p->chain))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: target: it differs from the behavior, and %s is on-policy; take `target` "
                 "out, or use differential-td",
                 m->source, p->rule->name);
    if (problem_wants_verdict(p))
        require_verdict(job, p);
    return p;
}
