/* An upper bound on a family's growth from a quadratic norm and one multiplier a group, without
 * listing the modes. Dense. docs/q-learning.md derives it. */
#pragma once

#include "switching/family.h"

typedef struct quadratic_bound {
    double upper;        /* on the growth rate, as in worst_mode.h; allows for rounding */
    matrix *transform;   /* the norm of x is the length of transform x */
    double *multipliers; /* for each group; 0 where its choice changes nothing */
} quadratic_bound;

typedef struct quadratic_goal {
    /* The first seeks only a wide margin of stability, and leaves the bound infinite without. */
    enum { FOR_MARGIN, FOR_FIRST_GUESS, FOR_ROUGH_RATE, FOR_TIGHT_RATE } effort;
    double lower;    /* a known lower bound on the rate */
    double enough;   /* a bound below this ends the search */
    bool keeps_norm; /* only the multipliers are sought */
} quadratic_goal;

/* The search starts from the length of `embedding` x, for a matrix of full column rank or nullptr
 * for the identity, and does best if the base is symmetric in that norm. */
quadratic_bound quadratic_bound_for(job *job, const family *f, double step, const matrix *embedding,
                                    quadratic_goal goal);
