/* The sampled update of Q-learning as a table, in any field. docs/error-bounds.md has the notation.
 * The error e is x minus a centre, followed by a constant 1. Outcome o adds step times
 *
 *     -decay e + update_o (discount switch_g(e) - difference_o' e)
 *
 * where g is the outcome's group, and switch_g is what the maximum adds to the group's mean. */
#pragma once

#include "rules/rule.h"

typedef struct q_samples {
    const problem *problem;
    algebra algebra;
    size_t size;  /* of x, whose coordinates are those of the mean dynamics */
    size_t width; /* of e; without a centre it is `size`, and the constant terms are left out */

    /* A phase is what the law of the next outcome depends on. Runs begin in phase 0. */
    size_t phases;
    matrix *chance;       /* phases x outcomes */
    uint32_t *next_phase; /* for each outcome */

    size_t outcomes, groups;
    matrix *update, *difference; /* dense, outcomes x width */
    matrix *group_of;            /* outcomes x groups: the discount, if a choice follows */
    matrix *spread;              /* dense, groups x width^2: switch_g(e)^2 <= e' spread_g e */
    matrix *decay;               /* dense, width x width */
    matrix *gram;                /* likewise: the weights' squared distance is e' gram e */
    matrix *initial;             /* a column: e at the model's weights */

    uint32_t *pairs; /* that a run can take */
    size_t pair_count;
    matrix *outcome_given_pair; /* the model's pairs x outcomes */
} q_samples;

/* Whether the table describes the problem: Q-learning itself, at a constant step. */
bool q_samples_describe(const problem *p);
/* Whether a run can update the weights outside the span in which the mean dynamics move. */
bool q_samples_leave_span(job *job, const problem *p);
uint32_t *q_pairs_taken(job *job, const problem *p, size_t *count); /* transient ones too */

/* `centre` is a column in the coordinates x, or nullptr. The run must not leave the span. */
q_samples *q_samples_new(algebra algebra, const problem *p, const matrix *centre);
/* The same outcomes in one phase, drawn independently at their long-run frequencies. */
q_samples *q_samples_independent(const q_samples *table);

/* Row i of a dense matrix as a dense matrix of that shape, which shares its entries. */
matrix *row_as_matrix(const matrix *m, size_t row, size_t rows, size_t columns);
