/* Evidence about a rule with a maximum, in parts that have kinds of their own. docs/q-learning.md
 * has the argument for each.
 *
 * A rate is the ODE's growth under arbitrary switching or, at a constant step, (JSR - 1) / step,
 * which keeps the digits that a JSR near 1 would lose. */
#pragma once

#include "proof/evidence.h"

#include <math.h>

/* A policy takes a row of `choices` from each group, and has the generator -base + gain rows. */
typedef struct ball_family {
    algebra balls;
    const problem *problem;
    const dynamics *mean;
    const matrix *base; /* with eta's term */
    arb_srcptr step;    /* zero for the ODE */
} ball_family;

ball_family ball_family_of(const problem *p, algebra balls);
/* These work in any field. */
matrix *policy_generator(const dynamics *mean, const matrix *base, const uint32_t *policy);
bool row_is_zero(const matrix *m, size_t row); /* exactly */
/* Whether two rows of the choices are surely equal. */
bool choices_agree(const problem *p, const dynamics *mean, size_t row, size_t other_row);
/* Whether this row surely gives the same generators as the one before it in its group. `gains` is
 * the transposed gain. */
bool choice_repeats(const problem *p, const dynamics *mean, const matrix *gains, size_t group,
                    size_t row);
/* Whether all policies surely have the same generator. */
bool has_one_mode(const problem *p, const dynamics *mean);

typedef struct switching_facts {
    double lower, upper; /* on the rate, as exact binary numbers; they may be infinite */
    verdict verdict;
} switching_facts;
#define NO_FACTS ((switching_facts){-INFINITY, INFINITY, UNDECIDED})

/* The keys of the evidence. Each may be left out. */
typedef enum switching_part { UPPER_PART, LOWER_PART, WITNESS_PART, LINEAR_PART } switching_part;
const char *switching_part_key(switching_part which);

/* Adds what the part proves to the facts, or rejects it. */
void switching_check_part(const proof *p, const ball_family *f, switching_part which,
                          const value *part, switching_facts *facts);
/* Puts `jsr` and `one_minus_jsr`, or `growth_bounds`, rounded outward. */
void put_rate_bounds(job *job, const problem *p, double lower, double upper, value *claim);

/* Returns only if the mean dynamics are stable for `low`, for `high` and for every problem between
 * them. They must differ in one parameter, in which the modes are affine. `evidence` has
 * `precision`, `upper` for `low`, and `at_high`: the keys of `upper` that differ for `high`. */
void stable_between(const proof *p, const value *evidence, const problem *low, const problem *high);

/* ---- The kinds of `upper` and `lower`. Each gives its bound on the rate, or rejects. ---- */

typedef double rate_bound(const proof *p, const ball_family *f, const value *part);
rate_bound by_positive_vector, by_quadratic_norm, by_extreme_modes;
rate_bound by_common_forms, by_listed_modes;
rate_bound by_nonnegative_vector, by_avoided_coordinate, by_policy_product;

/* The ends of a ball, as doubles; infinite if it is not finite. */
double ball_top(const arb_t x);
double ball_bottom(const arb_t x);
/* Rows of `choices`, from a list that counts within each group. */
uint32_t *policy_of(const proof *p, const dynamics *mean, const value *list);
