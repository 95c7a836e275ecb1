/* A rule with its settings, on a model: what every command on a rule starts from. */
#pragma once

#include "base/verdict.h"
#include "model/features.h"
#include "rules/settings.h"

typedef struct rule rule;

typedef struct problem {
    const model *model;
    const chain *chain;
    const rule *rule;
    settings settings; /* with the model's discount, and `iid` where the model has `sampling` */
    feature_map features;
    numbers weights; /* the initial ones, features.count of them */
} problem;

/* Refuses a rule that does not fit the model or the options. For `check` and `region` it also
 * refuses what has no verdict: several closed classes, or a schedule that stalls. */
problem *problem_new(job *job, const model *m, const settings *s);

question question_asked(const problem *p);

/* Whether visit counts change the dynamics: at a constant step the two clocks are the same. */
bool problem_has_local_weights(const problem *p);

/* Adds the `parameters` that the command used, and `notes` on what was assumed or adjusted. */
void problem_describe(job *job, const problem *p, value *result);
