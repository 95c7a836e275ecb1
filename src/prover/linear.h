/* Proposes proofs for a linear rule, the cheapest first. */
#pragma once

#include "linear/lyapunov.h"
#include "prover/stretches.h"

/* The proved verdict on the mean dynamics, which `seeming` only suggests. UNDECIDED for no proof.
 */
verdict prove_linear_point(prover *pr, const dynamics *mean, verdict seeming);
/* If it is proved, also gives the mean dynamics' region. */
bool prove_linear_region(prover *pr, const dynamics *mean, const finding *of_run, region *found);
/* Fills the evidence `lyapunov-form`. */
void put_form(growth_form f, verdict v, value *evidence);
