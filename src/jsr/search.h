/* The search for products that grow fast. Work is in estimated seconds. */
#pragma once

#include "jsr/shortlist.h"

/* Offers the list what it finds, and at least one product. Says whether the search was complete:
 * then no product's rate is above the best by more than rounding. */
bool search_products(job *job, const matrix_set *set, double work, shortlist *list);

/* ---- With vectors alone (climb.c), for large matrices and for families that are not listed ----
 */

/* A product of a family's members. */
typedef struct cycle {
    size_t length;
    uint32_t *labels; /* one after another, the first applied first */
    double rate;      /* an estimate, unless a real eigenvalue stands out */
} cycle;

/* Power iteration from the nonzero `x`, which it leaves with norm 1; it returns the rate. It takes
 * what it does from `*images`, a count of vectors multiplied. */
double cycle_power_iteration(job *job, const matrix_family *f, const cycle *c, bool transposed,
                             double *x, double *images);
/* From a seeded start, replaces each factor by the member that most raises the leading eigenvalue
 * to first order, for as long as the rate grows. */
cycle family_climb(job *job, const matrix_family *f, size_t length, uint64_t seed, double *images);
