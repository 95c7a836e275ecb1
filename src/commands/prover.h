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
    const char *obstacle; /* why the last attempt failed */
} prover;

/* Opens the certificate's file, so make it before the work. Sets `proved` to false. */
prover *prover_new(job *job, const problem *p, value *result);

/* Fills the claim with keys of the result, and the evidence. It may fail. */
typedef void proposal(job *job, void *data, value *claim, value *evidence);

/* If the checker passes the proposal, copies the claim into the result and writes the certificate.
 * Does nothing once one has passed, or if proofs are off or have used their budget. Memory that a
 * proposal took stays only if it passed. */
bool prover_attempt(prover *pr, proposal *propose, void *data);
/* Says in `notes` why there is no proof, if there is none. */
void prover_finish(const prover *pr);

#define CERTIFICATE_FORMAT "rlstab-certificate"
enum { CERTIFICATE_VERSION = 1 };
