/* Collects the pieces of a region, each with evidence that the checker has passed (proof/pieces.h).
 */
#pragma once

#include "prover/stretches.h"

typedef struct pieces {
    prover *prover;
    bool is_of_run;     /* about the sampled run; else about the mean dynamics */
    bool is_proved;     /* false once a piece was kept that the checker could not afford to test */
    bool must_prove;    /* rather stop than keep such a piece, unless it is the first */
    bool is_spent;      /* it has stopped so */
    bool was_cut_short; /* by the time limit */
    interval *ranges;
    value *evidence; /* an item for each range */
    size_t count;
} pieces;

pieces *pieces_new(prover *pr, bool is_of_run);

/* Puts `kind` and its keys in the evidence, and may widen the range. Returns false, or fails, if
 * floating point does not bear the range's verdict out. */
typedef bool piece_proposal(job *job, const void *data, interval *range, value *evidence);
/* Keeps the piece if the checker passes it, or cannot afford to test it. */
bool pieces_attempt(pieces *all, interval range, piece_proposal *propose, const void *data);
/* Keeps the piece if the theorem of this kind holds throughout it, whatever the budget. */
bool pieces_attempt_theorem(pieces *all, const char *kind, interval range);
/* Likewise from 0 up to the largest value for which it holds. */
void pieces_attempt_theorem_below(pieces *all, const char *kind);

typedef struct bisection {
    /* The verdict that pieces near this value are likely to get. It may fail. */
    verdict (*probe)(job *job, const void *data, const problem *at);
    piece_proposal *propose;
    const void *data; /* for both */
    double tolerance; /* relative: a narrower gap stays undecided */
    verdict ignored;  /* this one is not sought; UNDECIDED if both are */
} bisection;

/* Fills what the pieces do not cover yet, the widest gaps first, until the time limit. */
void pieces_bisect(pieces *all, const bisection *method);

/* What the pieces leave open is undecided. */
finding pieces_finish(const pieces *all);

/* ---- The finders ---- */

finding region_by_forms(prover *pr);       /* forms.c: of a linear rule's mean dynamics */
finding region_of_switching(prover *pr);   /* switching.c: of those with a maximum */
finding region_of_sampled_run(prover *pr); /* sampled.c */
finding region_by_moments(pieces *all);    /* moments.c: its part for a linear rule */
