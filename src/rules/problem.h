/* A rule with its settings, on a model: what every command on a rule starts from. */
#pragma once

#include "base/verdict.h"
#include "model/features.h"
#include "rules/settings.h"

typedef struct rule rule;

/* The pairs whose mean or largest value RVI Q-learning subtracts. */
typedef struct reference {
    const uint32_t *pairs;
    size_t count; /* 0 for another rule */
    bool is_maximum;
} reference;

typedef struct problem {
    const model *model;
    const chain *chain;
    const rule *rule;
    settings settings;    /* with the model's discount (1 for a rule with none), and `iid` where the
                             model has `sampling` */
    bool has_reward_rate; /* the rule keeps J, and so bootstraps through a restart */
    /* The dynamics have choices, and are judged as a switched system. Else they are linear, as an
     * average-reward rule's are with one policy. */
    bool switches;
    reference reference;
    feature_map features;
    numbers weights;                       /* the initial ones, features.count of them */
    const struct update_span *update_span; /* of a custom rule, if it is found already */
    option_id spread;                      /* see problem_across; OPTION_COUNT for none */
    number spread_low;
} problem;

/* Refuses a rule that does not fit the model or the options. For `check` and `region` it also
 * refuses what has no verdict: several closed classes, or a schedule that stalls. */
problem *problem_new(job *job, const model *m, const settings *s);

/* A copy with another value of one parameter, where the step size counts as one. */
problem *problem_at(job *job, const problem *p, option_id id, number exact);
/* A copy whose dynamics, in balls, enclose those at every value from `low` to `high`. Its settings
 * hold `high`, so both must have the same form of dynamics: regularisation is not zero. */
problem *problem_across(job *job, const problem *p, option_id id, number low, number high);
/* A copy whose weights start at zero, so that its dynamics have no origin and no offsets. */
problem *problem_from_zero(job *job, const problem *p);
double problem_constant_step(const problem *p); /* 0 unless it is constant */
/* As a 1 x 1 matrix. Rules read their parameters through this. The step is 0 unless constant. */
matrix *problem_parameter(algebra algebra, const problem *p, option_id id);

bool problem_is_discounted_table(const problem *p); /* tabular, with a discount below 1 and no J */
/* Tabular differential TD, which differential Q-learning is with one action. */
bool is_differential_table(const problem *p);
bool problem_wants_verdict(const problem *p); /* the command analyses, and does not simulate */
question question_asked(const problem *p);
/* Whether the sampled run's expectation obeys the averaged update, and so diverges with it. */
bool run_follows_mean(const problem *p);
/* What a region's unstable stretches answer when they come from the mean dynamics. */
question question_of_region(const problem *p);

/* Whether visit counts change the dynamics: at a constant step the two clocks are the same. */
bool problem_has_local_weights(const problem *p);

#define BEHAVIOR_OPTIONS (OPTION_BIT(OPTION_EPSILON) | OPTION_BIT(OPTION_TEMPERATURE))
/* If so, `model` and `chain` have the uniform behaviour, which takes every action that a run can.
 */
static inline bool problem_follows_weights(const problem *p) {
    return p->settings.given & BEHAVIOR_OPTIONS;
}

#define RULE_PARAMETERS                                                                            \
    (OPTION_BIT(OPTION_ETA) | OPTION_BIT(OPTION_DISCOUNT) | OPTION_BIT(OPTION_LAMBDA) |            \
     OPTION_BIT(OPTION_REGULARIZATION) | OPTION_BIT(OPTION_N_STEP) | OPTION_BIT(OPTION_REFERENCE))
option_id problem_varied(const problem *p); /* the parameter of --over, or OPTION_COUNT */

/* Adds the `parameters` that the command used, and `notes` on what was assumed or adjusted. */
void problem_describe(job *job, const problem *p, value *result);
double problem_range_top(const problem *p); /* it varies from 0 to this: 1, or infinity */
