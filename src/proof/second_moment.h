/* Quadratic forms as evidence on a linear rule's second moments; see docs/sampled-runs.md. */
#pragma once

#include "proof/evidence.h"
#include "rules/jumps.h"

/* The problem's jump systems, in balls at the evidence's precision. */
jump_parts moment_systems(const proof *p, const problem *at);

/* A row for each node and a last one, each a lower triangle by rows. X_s is row s plus the last. */
matrix *moment_forms(const proof *p, const value *object, const jump_system *system);
/* (1 + excess) X_s - E[M' X_next M], for each node s. `excess` is 1 x 1, as `step` is. */
matrix **moment_falls(const jump_system *system, const matrix *step, const matrix *excess,
                      const matrix *forms);

/* The evidence names its parts: every one for STABLE, or the `growing_part`. */
typedef struct moment_claim {
    verdict verdict;
    size_t first_part, end_part;
} moment_claim;

moment_claim moment_claim_of(const proof *p, const value *evidence, const jump_parts *parts);
/* A knot has `parts`, each with `forms`, and for UNSTABLE an `excess`. */
const value *knot_part(const proof *p, const value *knot, moment_claim claim, size_t part);
matrix *knot_excess(const proof *p, const value *knot, moment_claim claim, algebra balls);
/* That the forms are positive definite or, for UNSTABLE, negative in the evidence's direction. */
void require_signs(const proof *p, const value *evidence, moment_claim claim,
                   const jump_system *system, const matrix *forms);
void require_falling(const proof *p, const jump_system *system, matrix *const *falls);
