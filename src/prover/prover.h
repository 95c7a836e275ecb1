/* Hands a finder's proposals to the checker, and keeps the first that passes. */
#pragma once

#include "io/file.h"
#include "proof/proof.h"

typedef struct prover {
    proof proof; /* the subject; claim and evidence change with each attempt */
    value *result;
    output *certificate;
    bool is_required; /* the user asked for a proof, so that its cost hardly matters */
    double budget;    /* for all further attempts; see job_charge */
    bool has_passed, was_too_large;
    const value *sampled; /* evidence that has passed for the sampled run, or nullptr */
    verdict of_run;       /* what that proves */
    const char *obstacle; /* why the last attempt failed */
} prover;

/* Opens the certificate's file, so make it before the work. Sets `proved` to false. */
prover *prover_new(job *job, const problem *p, value *result);

/* For a search that runs the checker itself, and hands in what passed with prover_accept. */
prover *prover_for_matrices(job *job, const settings *s, const tensor *matrices, value *result);
/* Copies the claim into the result, and writes the certificate. */
void prover_accept(prover *pr, const value *claim, const value *evidence);

/* Runs a step of a proof within the budget. False if it fails, or if proofs are off. */
bool prover_try(prover *pr, job_body *body, void *data);

/* Fills the claim with keys of the result, and the evidence. It may fail. */
typedef void proposal(job *job, void *data, value *claim, value *evidence);

/* Keeps the proposal if the checker passes it. Does nothing once one has passed, or if proofs are
 * off or have used their budget. Memory that a proposal took stays only if it passed. */
bool prover_attempt(prover *pr, proposal *propose, void *data);
/* Likewise for the sampled run, whose proposal leaves the claim alone. Gives the proved verdict. */
verdict prover_attempt_sampled(prover *pr, proposal *propose, void *data);
/* Copies the claim that passed into the result and writes the certificate, or says in `notes` why
 * there is no proof. */
void prover_finish(prover *pr);

/* Puts `verdict`, `question`, `mean_verdict` and `proved`, as they follow from the verdicts on the
 * mean dynamics and on the sampled run. */
void put_verdicts(const problem *p, verdict of_mean, verdict of_run, bool is_proved, value *claim);

#define CERTIFICATE_FORMAT "rlstab-certificate"
enum { CERTIFICATE_VERSION = 1 };
