/* Hands the parts of a switching rule's evidence to the checker, and keeps the best of each. */
#pragma once

#include "proof/switching.h"
#include "prover/prover.h"
#include "switching/growth.h"

double switching_precision(size_t size);

typedef struct switching_prover {
    prover *prover;
    ball_family family; /* its `mean` is nullptr if proofs are off, or too dear */
    value *evidence;
    switching_facts facts; /* what the evidence proves */
} switching_prover;

switching_prover *switching_prover_new(prover *pr, size_t size);

/* Fills one part, `kind` included. It may fail. */
typedef void part_proposal(job *job, const void *data, value *part);
/* Keeps the part if the checker passes it, and it adds to the facts. Says whether it passed. */
bool switching_attempt(switching_prover *sp, switching_part which, part_proposal *propose,
                       const void *data);
/* Makes the facts the prover's claim. */
void switching_prover_finish(switching_prover *sp);

/* ---- prove_growth.c ---- */

void put_positive_vector(const family *f, const perron_bounds *perron, value *part);
void put_quadratic_norm(const family *f, const quadratic_bound *norm, value *part);
/* Offers all that the floating-point bounds rest on. */
void prove_growth(switching_prover *sp, const family *f, double step, const growth_bounds *growth);
/* Offers `length` policies in turn for a lower bound. */
void prove_product(switching_prover *sp, const family *f, double step, uint32_t *policies,
                   size_t length);
