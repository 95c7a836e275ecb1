/* A learning rule: one file in this folder, and one row of the table in rule.c. */
#pragma once

#include "rules/problem.h"

/* The mean update of a rule, in the coordinates x that can move:
 *
 *     x += step (drive - (base + eta left right') x + gain max(choices x + choice_offset))
 *     weights = origin + basis x
 *
 * The maximum is taken within each group of rows of `choices`: a group is a next state, and its
 * rows are the available actions. A linear rule has no groups. Vectors are dense columns; matrices
 * may be sparse. */
typedef struct dynamics {
    size_t size;
    matrix *drive, *base;
    matrix *left,
        *right; /* nullptr unless J is conserved; else eta is part of the other matrices */
    matrix
        *uncancelled; /* in doubles: as large as the terms whose difference is `base`; or nullptr */

    size_t groups;
    uint32_t *first_choice; /* group g has the rows first_choice[g] to first_choice[g + 1] - 1 */
    uint32_t *choice_pair;  /* for each row, its pair in the model */
    matrix *gain;           /* size x groups */
    matrix *choices, *choice_offset;
    bool ends_in_reference; /* the last group is no state's, but a reference that is a maximum */

    matrix *initial;        /* x at the model's weights */
    matrix *origin, *basis; /* a row for each weight */
    uint32_t *coordinates;  /* x is the weights at these indices, */
    size_t further;      /* and then this many more: the second weights h, or J if not conserved */
    matrix *rate_offset; /* 1 x 1, with `left`: n_step J = rate_offset + eta right' x */

    /* Where a direction of x is free, the verdict is about y = quotient x, and x is section y plus
     * free_direction free_share x. Else nullptr. */
    matrix *quotient, *section, *free_direction, *free_share;

    /* I - decay P for an emphasis, and then for a trace: the others contain their inverses. Those
     * apart, the dynamics are affine in each parameter; eta and tdrc's c scale only `further` rows.
     */
    matrix *inverted[2];
    size_t inverted_count;
    double inverse_norms; /* in doubles: their sum, which `uncancelled` allows for */

    /* Several recurrent classes of the target leave count - 1 semisimple zero eigenvalues at every
     * eta. nullptr for a rule to which that does not apply. */
    const classes *recurrent;
    matrix *leak; /* with `recurrent`: the row sums of `base`, free of its diagonal's rounding */
} dynamics;

/* One sample's update without a trace, by its coefficients. g is <x, h>, or J for a rule with no h:
 *
 *     theta += alpha (error_x delta x + guess_x g x + guess_y gamma g y)
 *     J     += eta alpha (second_error delta + second_guess g)
 *
 * h moves by x times what J would, and by -eta alpha c h. Terms in the reward alone are left out.
 */
typedef enum sample_factor { NO_TERM, PLUS_ONE, MINUS_ONE, PLUS_RHO, MINUS_RHO } sample_factor;
typedef struct linear_update {
    sample_factor error_x, guess_x, guess_y, second_error, second_guess;
} linear_update;

struct rule {
    const char *name;
    const char *title;          /* as a sentence has it: "differential TD" */
    uint64_t parameters;        /* an OPTION_BIT for each of the rule's own options */
    bool control;               /* learns action values with a maximum; else evaluates the target */
    const char *update, *paper; /* for `rlstab rules` */
    enum { NO_RATE, RATE_ALWAYS, RATE_WITH_ETA } reward_rate; /* when it keeps J */
    bool on_policy_only, has_emphasis, has_second_weights;
    bool is_custom; /* its update is in the model, and it has weights but no features */
    double usual_regularization;
    dynamics *(*dynamics)(algebra algebra, const problem *p);
    linear_update linear; /* for the second moments; left out by a rule that is not of that form */
    const struct sampled_rule *sampled; /* its update, for the simulator (simulate/engine.h) */
    /* Whether every sampled update at the constant step is a convex combination of bounded terms,
     * decided exactly. nullptr if it never is. */
    bool (*stays_bounded)(const problem *p);
    /* Whether its dynamics have a `quotient` by a constant in all values. nullptr if they never do.
     */
    bool (*has_free_constant)(job *job, const problem *p);
};

const rule *rule_at(size_t index); /* nullptr past the last */
const rule *rule_named(job *job, const char *name);

/* The rule's dynamics. Needs a chain with one closed class. Rationals need rational weights. */
dynamics *problem_dynamics(algebra algebra, const problem *p);
/* Makes the dynamics linear: each group takes its first choice. */
void dynamics_fix_policy(dynamics *mean);
bool problem_is_rational(const problem *p);
/* To follow "stable" or "bounded": empty, or what that verdict leaves out. */
const char *stability_proviso(job *job, const problem *p);
/* base + eta left right'. dynamics_matrix is the same on the quotient, if there is one. */
matrix *dynamics_full_matrix(const dynamics *mean, number eta);
matrix *dynamics_matrix(const dynamics *mean, number eta);
/* The full matrix at the problem's own eta, which problem_across may have made a ball. */
const matrix *base_with_eta(const problem *p, const dynamics *mean);
matrix *on_quotient(const dynamics *mean, const matrix *full);
/* In doubles: the weights at x, and J or 0. */
double dynamics_weights(const problem *p, const dynamics *mean, const double *x, double *weights);
double dynamics_reward_rate(const problem *p, const dynamics *mean, const double *x);

/* For rules: how often each visited state or pair is updated, times its step over the global one.
 * That is d under a global clock, and d^(1 - exponent) under a local one. */
matrix *clock_weights(const problem *p, const matrix *distribution);
/* The space in which a control rule's weights move. */
feature_span q_moving_span(algebra algebra, const problem *p);
/* For rules: dynamics that have only their size and their ties to the weights so far. */
dynamics *dynamics_on_span(const problem *p, feature_span span);
