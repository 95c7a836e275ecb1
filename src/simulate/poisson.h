/* Poisson counts of any mean. Means add, so the mean is written in digits, and each digit's count
 * comes from a table. Only what is left below the last digit needs arithmetic. */
#pragma once

#include "simulate/alias.h"

/* Means are counted in ticks. A row holds one value of one digit. */
enum { TICKS = 16, FINE_VALUES = 32, DIGIT_VALUES = 16 };
enum { MIDDLE_TICKS = FINE_VALUES, COARSE_TICKS = MIDDLE_TICKS * DIGIT_VALUES };
enum { TOP_TICKS = COARSE_TICKS * DIGIT_VALUES };
enum { MIDDLE_ROW = FINE_VALUES, COARSE_ROW = MIDDLE_ROW + DIGIT_VALUES };
enum { TOP_ROW = COARSE_ROW + DIGIT_VALUES };

alias_table poisson_table(job *job);

/* The count whose upper tail holds the uniform number u, for a mean below one tick. */
int64_t poisson_of_small_mean(double mean, double u);

ALWAYS_INLINE int64_t random_poisson(const alias_table *table, double mean, generator *g) {
    const choice *rows = table->rows;
    uint64_t ticks = (uint64_t)(int64_t)(mean * TICKS);
    double rest = mean - (double)(int64_t)ticks / TICKS;
    int64_t count = 0;
    for (; ticks >= TOP_TICKS; ticks -= TOP_TICKS)
        count += choice_label(alias_draw(table, rows[TOP_ROW], g));
    uint64_t bits = random_bits(g);
    count += choice_label(alias_first(table, rows[COARSE_ROW + ticks / COARSE_TICKS], bits, g));
    count += choice_label(
        alias_second(table, rows[MIDDLE_ROW + ticks % COARSE_TICKS / MIDDLE_TICKS], bits, g));
    bits = random_bits(g);
    count += choice_label(alias_first(table, rows[ticks % MIDDLE_TICKS], bits, g));
    double u = (uint32_t)(bits >> 16) * 0x1p-32; /* its leading bits, which mostly settle it */
    if (RARELY(u < rest))
        count += poisson_of_small_mean(rest, u + random_uniform(g) * 0x1p-32);
    return count;
}
