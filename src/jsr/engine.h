/* Proved bounds on the joint spectral radius of a listed set. */
#pragma once

#include "proof/jsr.h"

typedef struct jsr_goal {
    number tolerance; /* on upper / lower - 1 */
    /* Where not 0, it is also enough that `upper` is below the one, or `lower` above the other. */
    double upper_below, lower_above;
    double work; /* where not 0, a limit in estimated seconds that does not depend on the clock */
} jsr_goal;

typedef enum jsr_ending { JSR_DONE, JSR_OUT_OF_TIME, JSR_CANCELLED, JSR_EXHAUSTED } jsr_ending;

typedef struct jsr_answer {
    jsr_bounds bounds; /* what jsr_proved_bounds gave for the product and the evidence */
    const value *product, *evidence;
    const value *rounds; /* a list of `lower` and `upper` along the way, in floating point */
    jsr_ending ending;
    size_t vertices, linear_programs;
} jsr_answer;

/* Searches until the goal is met or the job's time is up. It answers a cancel with its best bounds,
 * and clears it. Invariant subspaces and repeated matrices are found only if the set is exact. */
jsr_answer jsr_solve(job *job, const ball_set *set, jsr_goal goal);
