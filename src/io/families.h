/* Built-in models that come in any size. Each gives a document. */
#pragma once

#include "base/exact.h"
#include "base/value.h"

value *clock_family(job *job, long states);
value *baird_family(job *job, long states);

/* Any chain P and distribution d as an MDP, after Section 5 of Antrobius and Zhang. Action 0, the
 * target's, follows P. Action 1 is (e d' - kappa P) / (1 - kappa), so that a behaviour which takes
 * action 0 with probability kappa draws each next state from d. */
value *two_action_document(job *job, const fmpq_mat_t chain, const fmpq *d);
