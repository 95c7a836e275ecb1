/* The kinds of evidence. A new one is a file in this folder and a row of the table in proof.c. */
#pragma once

#include "proof/evidence.h"
#include "proof/stretches.h"

/* For `check`: the verdict on the mean dynamics that the evidence proves; UNDECIDED for none. */
verdict by_characteristic_polynomial(const proof *p);
verdict by_lyapunov_form(const proof *p);
verdict by_equal_weights(const proof *p);
verdict by_switching(const proof *p);
/* UNSTABLE, or it rejects. The problem must switch, and may come from problem_across. */
verdict by_witness(const proof *p, const value *witness);
verdict by_discounted_table(const proof *p);
/* These hold at every eta, and so serve `region` too. */
verdict by_stationary_weights(const proof *p);
verdict by_unit_weights(const proof *p);

/* For the sampled run; see the table in sampled.c. */
verdict by_convex_update(const proof *p);
verdict by_drift_inequality(const proof *p);

/* For the sampled run of a linear rule: STABLE or UNSTABLE, or it rejects. */
verdict by_second_moment_forms(const proof *p);

/* For `region`: proves the verdict of each stretch that has one, or rejects. */
void by_crossing_polynomial(const proof *p, const stretches *claimed);
void by_boundary_polynomial(const proof *p, const stretches *claimed);
void by_pieces(const proof *p, const stretches *claimed);

/* For the linear kinds: the dynamics, which must not switch. */
const dynamics *linear_dynamics(const proof *p, algebra algebra);
/* What the evidence's form proves of one matrix, or of all on the segment between two. */
verdict verdict_of_form(const proof *p, const matrix *const *ends, size_t count);
