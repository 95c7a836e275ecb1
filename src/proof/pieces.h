/* A region proved piece by piece: each piece is a closed range of the parameter with evidence of
 * its own. docs/regions.md has the argument for each kind. */
#pragma once

#include "proof/stretches.h"

/* `upper.value` may be infinite. The ends of the parameter's own range are never claimed. */
typedef struct piece {
    number lower, upper;
} piece;

/* The verdict that p->evidence proves throughout the piece, or it rejects. A new kind is one of
 * these, and a row of a table in pieces.c. */
typedef verdict piece_test(const proof *p, piece range);
piece_test piece_by_form, piece_by_common_norm, piece_by_witness, piece_by_discounted_table,
    piece_by_key_matrix, piece_by_equal_weights, piece_by_convex_update, piece_by_second_moments;

/* For those tests: the proof with the parameter at one finite value, or as a ball over the piece.
 */
proof proof_at(const proof *p, number value);
proof proof_across(const proof *p, piece range);

/* `item` has `lower`, `upper`, `kind` and that kind's keys. It is about the mean dynamics or, with
 * `is_of_run`, about the sampled run. */
verdict check_piece(const proof *p, const value *item, bool is_of_run);

/* Checks the `pieces` of p->evidence. Then gives the stretches that they leave unproved, with the
 * others made UNDECIDED. */
stretches left_by_pieces(const proof *p, const stretches *claimed, bool is_of_run);

/* Whether the parameter that varies is a Q rule's regularisation, without J. More of it then
 * subtracts a multiple of the identity from every generator. */
bool only_shifts(const problem *p);
/* Whether a linear rule's matrix is affine in the parameter that varies. */
bool matrix_is_affine(const problem *p);
/* The polar form, at A = a and A = b, of Q = A'S + SA - step A'SA + 2 growth S. In any field. */
matrix *form_decrease(const matrix *form, const matrix *a, const matrix *b, const matrix *step,
                      const matrix *growth);
