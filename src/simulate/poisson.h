/* Poisson counts of any mean. Means add, so the mean is written in two digits, and each digit's
 * count comes from a table. Only what is left below the last digit needs arithmetic. */
#pragma once

#include "simulate/alias.h"

/* Means are counted in ticks. A row holds one value of one digit. */
enum { TICKS = 16, FINE_VALUES = 64, COARSE_VALUES = 128 };
enum { TOP_TICKS = FINE_VALUES * COARSE_VALUES, TOP_ROW = FINE_VALUES + COARSE_VALUES };

/* A row's counts rise by one from the label in `full.rows`. So all but a tie can be read from
 * `packed`, which has each slot's cut and second count, and fits in the cache. */
typedef struct packed_slot {
    uint16_t cut, other;
} packed_slot;

typedef struct poisson_table {
    alias_table full;
    packed_slot *packed;
} poisson_table;

poisson_table poisson_table_new(job *job);

/* As alias_pick. */
ALWAYS_INLINE int64_t pick_count(const poisson_table *table, size_t row, uint64_t bits,
                                 uint16_t coin, generator *g) {
    choice head = table->full.rows[row];
    size_t place = bits >> head % 64;
    const packed_slot *slot = &table->packed[choice_first_slot(head) + place];
    if (RARELY(coin == slot->cut))
        return choice_label(alias_pick(&table->full, head, bits, coin, g));
    return (int64_t)select_below(coin, slot->cut, choice_label(head) + place, slot->other);
}

/* The count whose upper tail holds the uniform number u, for a mean below one tick. */
__attribute__((cold)) int64_t poisson_of_small_mean(double mean, double u);

ALWAYS_INLINE int64_t random_poisson(const poisson_table *table, double mean, generator *g) {
    uint64_t scaled = (uint64_t)(int64_t)(mean * 256);
    uint64_t ticks = scaled / (256 / TICKS), rest = scaled % (256 / TICKS);
    int64_t count = 0;
    for (; RARELY(ticks >= TOP_TICKS); ticks -= TOP_TICKS) {
        uint64_t bits = random_bits(g);
        count += pick_count(table, TOP_ROW, bits, (uint16_t)bits, g);
    }
    uint64_t bits =
        random_bits(g); /* its outer 32 bits for one digit, its inner 32 for the other */
    count += pick_count(table, ticks % FINE_VALUES, bits, (uint16_t)bits, g);
    count +=
        pick_count(table, FINE_VALUES + ticks / FINE_VALUES, bits << 16, (uint16_t)(bits >> 16), g);
    /* A fine row has at most 256 slots, which leaves a byte to begin a uniform number with. */
    uint8_t leading = (uint8_t)(bits >> 48);
    if (RARELY(leading <= rest))
        count += poisson_of_small_mean(mean - (double)(int64_t)(mean * TICKS) / TICKS,
                                       (leading + random_uniform(g)) / 256);
    return count;
}
