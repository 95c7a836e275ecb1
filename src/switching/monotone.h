/* Families with a diagonal base and nonnegative gain and choices. Every generator is then Metzler,
 * and on any x one policy is the largest in all rows at once:
 *
 *     max G x = -diagonal x + gain max(choices x). */
#pragma once

#include "switching/feedback.h"

/* The diagonal of the base, or nullptr if the family is not of this kind. */
double *monotone_diagonal(job *job, const family *f);
/* A bound on the relative rounding error of either term above, for a nonnegative x. */
double monotone_rounding(const family *f);

/* diagonal x = source + gain max(choices x + offset), where every policy is stable. */
typedef struct monotone_equation {
    const family *family; /* its base is not used */
    const double *diagonal, *source;
    const double *offset; /* may be nullptr */
    const double *scale;  /* for each group, a positive size below which its maximum is noise */
    double tolerance;     /* relative, for each term */
    feedback_plan plan;
} monotone_equation;

/* Solves with the maximum replaced by the policy's choice. False if that fails. */
bool monotone_evaluate(job *job, monotone_equation *equation, const uint32_t *policy, double *x);
/* Policy iteration from the given policy. False if it fails or runs out of time. */
bool monotone_solve(job *job, monotone_equation *equation, uint32_t *policy, double *x);
