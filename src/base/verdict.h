/* The questions of stability, and their answers. */
#pragma once

typedef enum verdict { STABLE, UNSTABLE, MARGINAL, UNDECIDED } verdict;
typedef enum question { ODE_QUESTION, SAMPLED_QUESTION, MEAN_QUESTION } question;

static inline const char *verdict_name(verdict v) {
    return (const char *[]){"stable", "unstable", "marginal", "undecided"}[v];
}

static inline const char *question_name(question q) {
    return (const char *[]){"ode", "sampled", "mean"}[q];
}

typedef struct conclusion {
    question question;
    verdict verdict;
} conclusion;

/* Stable mean dynamics do not make a constant step safe, since noise can grow on its own. Unstable
 * ones are the answer, to their own question, where the sampled run is not decided. */
static inline conclusion conclude(question asked, verdict of_mean, verdict of_run) {
    if (asked != SAMPLED_QUESTION)
        return (conclusion){asked, of_mean};
    if (of_run == UNDECIDED && of_mean == UNSTABLE)
        return (conclusion){MEAN_QUESTION, UNSTABLE};
    return (conclusion){SAMPLED_QUESTION, of_run};
}
