/* Poisson counts of any mean. Means add, so the mean is written in two digits, and each digit's
 * count comes from a table. Only what is left below the last digit needs arithmetic. */
#pragma once

#include "simulate/alias.h"

typedef struct poisson_table {
    alias_table full;
    uint32_t *packed; /* each slot's cut, and above it its second count */
} poisson_table;

poisson_table poisson_table_new(job *job);

/* Takes more from `g` in the few cases where the random `bits` are not enough. */
int64_t poisson_pick(const poisson_table *table, double mean, uint64_t bits, generator *g);

/* poisson_pick for up to POISSON_BATCH means, in vectors. It leaves -1 for those few cases. */
enum { POISSON_BATCH = 256 };
void poisson_quick_picks(const poisson_table *table, const double *means, const uint64_t *words,
                         int32_t *counts, size_t count);
