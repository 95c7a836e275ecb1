/* Poisson counts of any mean. Means add, so the mean is written in two digits, and each digit's count
 * comes from a table. Only what is left below the last digit needs arithmetic. */
#pragma once

#include "simulate/alias.h"

/* Means are counted in ticks. A row holds one value of one digit. */
enum { TICKS = 16, FINE_VALUES = 64, COARSE_VALUES = 128 };
enum { TOP_TICKS = FINE_VALUES * COARSE_VALUES, TOP_ROW = FINE_VALUES + COARSE_VALUES };

alias_table poisson_table(job *job);

/* The count whose upper tail holds the uniform number u, for a mean below one tick. */
int64_t poisson_of_small_mean(double mean, double u);

ALWAYS_INLINE int64_t random_poisson(const alias_table *table, double mean, generator *g) {
    const choice *rows = table->rows;
    uint64_t scaled = (uint64_t)(int64_t)(mean * 256);
    uint64_t ticks = scaled / (256 / TICKS), rest = scaled % (256 / TICKS);
    int64_t count = 0;
    for (; ticks >= TOP_TICKS; ticks -= TOP_TICKS)
        count += choice_label(alias_draw(table, rows[TOP_ROW], g));
    uint64_t bits = random_bits(g);
    count += choice_label(alias_first(table, rows[ticks % FINE_VALUES], bits, g));
    count += choice_label(alias_second(table, rows[FINE_VALUES + ticks / FINE_VALUES], bits, g));
    /* A fine row has at most 256 slots, which leaves a byte to begin a uniform number with. */
    uint8_t leading = (uint8_t)(bits >> 48);
    if (RARELY(leading <= rest))
        count += poisson_of_small_mean(mean - (double)(int64_t)(mean * TICKS) / TICKS, (leading + random_uniform(g)) / 256);
    return count;
}
