/* The two linear programs behind hull_norm. */
#pragma once

#include "jsr/polytope/hull.h"

struct simplex *simplex_new(job *job, const hull *h);

/* Each returns its count of operations. */
double symmetric_norm(const hull *h, struct simplex *s, norm_question asked, combination *found);
double monotone_norm(job *job, const hull *h, norm_question asked, combination *found);

/* Whether bounds on the norm answer the question. */
static inline bool is_settled_outside(norm_question asked, double lower, double upper) {
    return lower > asked.inside && upper - lower <= asked.accuracy * (upper - asked.inside);
}
