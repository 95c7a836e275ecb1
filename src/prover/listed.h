/* Proofs for a switching rule from the list of its modes. */
#pragma once

#include "prover/switching.h"

/* Narrows the facts until they decide stability, or cannot, and meet any `--tolerance`. It does
 * nothing if the modes are too many. */
void tighten_by_listing(switching_prover *sp, const family *f, double step);
/* The highest rate that is within the tolerance of `lower`: relative to the JSR at a constant step,
 * and to the rate itself for the ODE. */
double rate_within(double tolerance, double step, double lower);

typedef struct form_request {
    const ball_family *families;
    size_t family_count;
    double step;
    double rate, useless; /* it stops at the first, and fails unless it gets below the second */
    size_t most_power;
    double work; /* in estimated seconds */
} form_request;

/* `lower` is a negative lower bound on the rate. */
form_request forms_for_stability(const ball_family *families, size_t count, double step,
                                 double lower);
part_proposal propose_common_forms;
