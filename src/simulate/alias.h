/* Rows of discrete distributions, each drawn from in constant time by the alias method. A draw
 * gives a label and the row to draw from next, so a table is a Markov chain with labelled moves. */
#pragma once

#include "base/job.h"
#include "simulate/random.h"

/* One word, to keep a walk's chain of dependent loads short. The upper half is the label. The lower
 * has the next row's first slot, and the shift that turns 64 random bits into one of its slots. */
typedef uint64_t choice;
enum { SHIFT_BITS = 6 };
static const choice NO_ROW = 1; /* no row is that wide */

ALWAYS_INLINE uint32_t choice_label(choice c) { return c >> 32; }
ALWAYS_INLINE size_t choice_first_slot(choice c) { return (uint32_t)c >> SHIFT_BITS; }
ALWAYS_INLINE bool same_row(choice a, choice b) { return (uint32_t)a == (uint32_t)b; }
ALWAYS_INLINE choice choice_relabelled(choice c, uint32_t label) {
    return (uint32_t)c | (choice)label << 32;
}

/* Slot i gives its first choice with probability (cuts[i] + rests[i]) / 65536. Only a tie with the
 * cut reads the rest, which keeps probabilities far below 1e-12 faithful at no cost. */
typedef struct alias_table {
    choice (*slots)[2];
    uint16_t *cuts;
    double *rests;
    choice *rows; /* for each row, a choice with label 0 that leads to it */
} alias_table;

/* Uses the top of `bits` for the slot, and 16 other bits as the `coin`. */
ALWAYS_INLINE choice alias_pick(const alias_table *table, choice row, uint64_t bits, uint64_t coin,
                                generator *g) {
    size_t slot = choice_first_slot(row) + (bits >> row % 64);
    uint64_t cut = table->cuts[slot];
    choice picked = select_below(coin, cut, table->slots[slot][0], table->slots[slot][1]);
    if (RARELY(coin == cut))
        picked = table->slots[slot][random_uniform(g) >= table->rests[slot]];
    return picked;
}

ALWAYS_INLINE choice alias_draw(const alias_table *table, choice row, generator *g) {
    uint64_t bits = random_bits(g);
    return alias_pick(table, row, bits, (uint16_t)bits, g);
}

/* One row, made ready for many draws. */
typedef struct fixed_row {
    const choice *choices;
    const uint16_t *cuts;
    const double *rests;
    uint64_t mask;
} fixed_row;

ALWAYS_INLINE fixed_row fixed_row_of(const alias_table *table, choice row) {
    size_t first = choice_first_slot(row);
    return (fixed_row){(const choice *)(table->slots + first), table->cuts + first,
                       table->rests + first, UINT64_MAX >> row % 64};
}

/* Uses the low bits: only 32 of them for a narrow row, so that one word can serve two draws. */
ALWAYS_INLINE choice fixed_pick(const fixed_row *row, uint64_t bits, generator *g) {
    size_t slot = bits >> 16 & row->mask;
    uint16_t coin = (uint16_t)bits, cut = row->cuts[slot];
    if (RARELY(coin == cut))
        return row->choices[2 * slot + (random_uniform(g) >= row->rests[slot])];
    return row->choices[2 * slot + (cut < coin)];
}

ALWAYS_INLINE bool is_narrow(const fixed_row *row) { return row->mask <= UINT16_MAX; }

/* Rows are numbered from 0 and may be built in any order. Weights need no normalising, and those
 * that are not positive are dropped. A row that is left empty must never be drawn from. */
typedef struct alias_builder alias_builder;
alias_builder *alias_begin(job *job, size_t rows, size_t entries); /* at most, in all rows */
void alias_add(alias_builder *builder, double weight, uint32_t label, size_t next_row);
void alias_end_row(alias_builder *builder, size_t row);
alias_table alias_finish(alias_builder *builder);
