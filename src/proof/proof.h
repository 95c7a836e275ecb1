/* The checker. It rebuilds the dynamics from the model, computes only with rationals and balls, and
 * takes nothing from a finder but the evidence. docs/proofs.md has the argument for each kind. */
#pragma once

#include "base/reader.h"
#include "rules/rule.h"

typedef struct proof {
    job *job;
    const char *source; /* for messages */
    const settings *settings;
    const problem *problem;
    const value *claim, *evidence;
    const tensor *matrices; /* for `jsr`, in place of the problem */
} proof;

/* Returns only if the evidence proves every key of the claim. Otherwise it fails: with
 * PROOF_REJECTED and the step that does not hold, or with RLSTAB_BAD_INPUT if either is malformed.
 */
void proof_check(const proof *p);
/* The part of that which reads the evidence's `sampled`: the verdict that it proves for the run. */
verdict proof_of_sampled_run(const proof *p, const value *evidence);
#define PROOF_REJECTED ((rlstab_status)100) /* never leaves the library */

/* No check may be estimated to take longer than this. */
enum { LONGEST_PROOF_SECONDS = 1000 };
