#include "commands/verdict.h"

const char *verdict_name(verdict v) {
    return (const char *[]){"stable", "unstable", "marginal", "undecided"}[v];
}

const char *question_name(question q) { return (const char *[]){"ode", "sampled", "mean"}[q]; }

question question_asked(const problem *p) {
    if (!schedule_is_constant(&p->settings.step_size))
        return ODE_QUESTION;
    return p->settings.mean ? MEAN_QUESTION : SAMPLED_QUESTION;
}
