/* The two linear programs behind hull_norm. */
#pragma once

#include "jsr/polytope/hull.h"

struct simplex *simplex_new(job *job, const hull *h);

/* Each returns its count of operations. */
double symmetric_norm(const hull *h, struct simplex *s, norm_question asked, combination *found);
double monotone_norm(job *job, const hull *h, norm_question asked, combination *found);

/* Nearly equal vertices make bases that ruin an updated inverse. A fast search that ends without
 * an answer is repeated carefully, with a fresh factorisation at each step. */
typedef enum pace { FAST, CAREFUL } pace;

/* Whether bounds on the norm answer the question. */
static inline bool is_settled_outside(norm_question asked, double lower, double upper) {
    return lower > asked.inside && upper - lower <= asked.accuracy * (upper - asked.inside);
}

static inline bool is_answered(norm_question asked, double lower, double upper) {
    return upper <= asked.inside || upper <= lower * (1 + 2e-11) ||
           is_settled_outside(asked, lower, upper);
}
