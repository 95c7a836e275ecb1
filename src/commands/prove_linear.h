/* Proposes proofs for a linear rule, the cheapest first. */
#pragma once

#include "commands/prover.h"
#include "linear/region.h"

/* The proved verdict on the mean dynamics, which `seeming` only suggests. UNDECIDED for no proof.
 */
verdict prove_linear_point(prover *pr, const dynamics *mean, verdict seeming);
/* If it is proved, also gives the mean dynamics' region. */
bool prove_linear_region(prover *pr, region *found);
