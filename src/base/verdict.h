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
