/* The mean TD error, from which each rule builds its dynamics. Rows are the visited states or, for
 * a control rule, the sampled pairs. */
#pragma once

#include "rules/rule.h"

/* In each row: constant - slope x + greedy max(choices x + choice_offset), less J if there is one.
 */
typedef struct td_error {
    dynamics *mean; /* so far with its coordinates and choices only */
    matrix *constant, *slope;
    matrix *greedy; /* nullptr unless the rule is for control */

    matrix *weights;   /* the clock's, as a column */
    matrix *features;  /* the rows' own, at the coordinates */
    matrix *own_value; /* the part of `slope` that is the row's own value */
    matrix *unit; /* the u with features u = 1 if there is one and the rule has J; else nullptr */
    matrix *reward;

    /* Only for a rule that evaluates the target. */
    matrix *moves;         /* its chain among the rows, cut where the bootstrap is */
    matrix *next_features; /* their mean after a step, at the coordinates */
} td_error;

bool *bootstrap_states(job *job, const problem *p); /* marks those from which an update can */

/* The coordinates span the visited features, with the next states' if the rule moves along those.
 */
td_error state_error(algebra algebra, const problem *p, bool moves_along_next);
td_error pair_error(algebra algebra, const problem *p);
td_error error_of_weights(algebra algebra, const problem *p); /* x is all the weights */

/* features' diag(weights) (I - decay P)^-1: how each row's error moves the coordinates on average,
 * through a trace that decays by discount times lambda. */
matrix *mean_trace(const problem *p, const td_error *error, const matrix *weights);
/* (I - decay P')^-1 b, the sum over all that came before. Fails if that sum has no limit. */
matrix *accumulate_backward(const problem *p, const td_error *error, const matrix *decay,
                            const matrix *b);

/* The dynamics of theta += alpha (delta trace - c theta), and of J += eta alpha delta if the
 * problem has J. */
dynamics *follow_error(const problem *p, const td_error *error, const matrix *trace);
dynamics *follow_uncentred(const problem *p, const td_error *error,
                           const matrix *trace); /* as if J = 0 */
/* For dynamics that conserve J - eta right' x, and in which J pushes x along -left. */
void conserve_reward_rate(const problem *p, dynamics *mean, matrix *left, matrix *right);
/* Makes J the last coordinate, for J' = eta (drive - row (x, J) + gain max(...)), where the errors
 * subtract it. `gain` may be nullptr. */
void add_reward_rate(const problem *p, dynamics *mean, const matrix *trace, const matrix *drive,
                     const matrix *row, const matrix *gain);
/* Lengthens x by coordinates that start at zero and are not weights. */
void add_coordinates(dynamics *mean, size_t count);
/* For a direction that the dynamics neither feel nor damp. Its entry `anchor` is not zero. */
void judge_modulo(dynamics *mean, const matrix *direction, size_t anchor);
