/* Witnesses of divergence for a rule with a maximum: their evidence, and their keys in a result. */
#pragma once

#include "switching/of_dynamics.h"

/* A reward rate makes a table's modes signed, so that only dense methods apply to them. */
bool is_too_large_to_search(const problem *p, const dynamics *mean);
/* Searches at the problem's settings; `mean` is its dynamics in doubles. */
witness find_witness(job *job, const problem *p, const dynamics *mean);
/* Puts `policies`, with each choice counted within its group. */
void put_policy_list(const uint32_t *first_choice, size_t groups, const uint32_t *rows,
                     size_t length, value *evidence);
/* Fills an object for by_witness. */
void put_witness_evidence(const dynamics *mean, const witness *w, value *evidence);
/* Both of those. False, with `evidence` untouched, if nothing was found. A ray's evidence may pass
 * for a range of a parameter too, so propose it at the middle of that range. */
bool propose_witness(job *job, const problem *p, value *evidence);

/* Puts `witness` and `reason`, for a witness that has passed the checker or is not close. */
void put_witness(job *job, const problem *p, const witness *w, value *result);
