/* A method bounds the JSR of one block from above. The strategy gives each method turns of growing
 * length, and in the end asks the one with the best bound for its evidence.
 *
 * A block is balanced, and scaled by a power of two so that its JSR is of the order of 1. It has
 * two or more rows, and no common invariant subspace that the reduction could find; it may still
 * have one, or nearly. */
#pragma once

#include "base/value.h"
#include "jsr/set.h"

typedef struct method_turn {
    /* The best products so far, best first, and then those nearly as good. None is a power or a
     * rotation of another. There is at least one, with a positive rate. They may change between
     * turns, and their memory lasts as long as the method's. */
    const product *products;
    size_t product_count;
    /* A bound at or below this ends the search; it is a little above the best rate. The strategy
     * leaves room above it for the checker's rounding, a quarter of the gap. */
    double target;
    double upper; /* the best bound of any method so far: a higher one is of no use */
    /* This turn's allowance, in seconds of a typical core as estimated from counts of operations,
     * so that results do not depend on the clock. Work that cannot be split may save up turns. */
    double work;
    bool is_last; /* time is nearly up: turn what there is into a bound */
} method_turn;

/* Kept between turns. At first `upper` is infinite, and the rest zero. */
typedef struct method_report {
    double upper;      /* what the checker will find from the evidence, but for rounding */
    product better;    /* one that beats products[0], if its length is not 0: return at once */
    bool is_exhausted; /* more turns are of no use until the best product changes */
    size_t vertices, linear_programs;
} method_report;

/* A method keeps its state in the job's memory: under 500 MB, however many turns it gets. It
 * may use job_parallel. It does not poll, but returns soon once job_time_left is 0. */
typedef struct method {
    const char *name;
    void *(*start)(job *job, const matrix_set *block); /* cheap; nullptr if it does not apply */
    void (*advance)(job *job, void *state, const method_turn *turn, method_report *report);
    /* Fills the object, `kind` included, for the report's `upper`: see proof/jsr_bounds.h. It has
     * at most EVIDENCE_NUMBERS numbers, and takes the checker a few seconds at most. */
    void (*write_evidence)(job *job, const void *state, value *evidence);
} method;

enum { EVIDENCE_NUMBERS = 3000000 };

/* Each is a row of the table in strategy.c. */
extern const method NORM_METHOD, POLYTOPE_METHOD, QUADRATIC_METHOD;
