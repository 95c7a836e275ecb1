/* The work on one block: rounds of growing length, in which the search for products and each method
 * take a turn. All of it is in the job's memory, and can be released once the results are taken. */
#pragma once

#include "jsr/witness.h"

typedef struct strategy strategy;

typedef struct progress {
    product best;    /* with its true rate, if `witness` has evidence */
    witness witness; /* its evidence is nullptr where that has to wait, since it is slow */
    double upper, work;
    bool is_exhausted;
    size_t vertices, linear_programs;
} progress;

/* `known` may be empty. `barred` has a bit for each method whose evidence the checker refused. */
strategy *strategy_new(job *job, const block *b, product known, double upper, unsigned barred);
const progress *strategy_progress(const strategy *s);

/* A round is these two. Bounds are in the block's scale. */
void strategy_search(strategy *s);
void strategy_bound(strategy *s, double target, bool is_last);

/* If a method has beaten the first `upper`, puts its evidence into the block's, and returns the
 * method's bit; otherwise 0. */
unsigned strategy_write_upper(const strategy *s);
