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
    size_t slot_count;
} alias_table;

/* Uses the top of `bits` for the slot, and 16 other bits as the `coin`. */
ALWAYS_INLINE choice alias_pick(const alias_table *table, choice row, uint64_t bits, uint64_t coin,
                                generator *g) {
    size_t slot = choice_first_slot(row) + (bits >> row % 64);
    choice picked = table->slots[slot][1];
    if (RARELY(replace_if_below(coin, table->cuts[slot], &picked, table->slots[slot][0])))
        picked = table->slots[slot][random_uniform(g) >= table->rests[slot]];
    return picked;
}

ALWAYS_INLINE choice alias_draw(const alias_table *table, choice row, generator *g) {
    uint64_t bits = random_bits(g);
    return alias_pick(table, row, bits, (uint16_t)bits, g);
}

/* A compact copy of one row, for draws in vectors that nearly always lead to one `usual` row. */
typedef struct quick_row {
    const uint64_t *slots;
    uint64_t mask;
} quick_row;

quick_row quick_row_of(job *job, const alias_table *table, size_t row, size_t usual);

/* One draw for each word, with `count` rounded up to a multiple of four. A narrow row needs only
 * half a word. Gives the label without its top bit, or -1 to leave the draw to finish_pick. */
void quick_picks(quick_row row, const uint64_t *words, bool upper_half, int64_t *labels,
                 size_t count);

ALWAYS_INLINE bool is_narrow(quick_row row) { return row.mask <= UINT16_MAX; }

/* The whole draw that quick_picks begins with the same bits. */
ALWAYS_INLINE choice finish_pick(const alias_table *table, choice row, uint64_t bits,
                                 generator *g) {
    return alias_pick(table, row, bits >> 16 << row % 64, (uint16_t)bits, g);
}

/* Rows are numbered from 0 and may be built in any order. Weights need no normalising, and those
 * that are not positive are dropped. A row that is left empty must never be drawn from. */
typedef struct alias_builder alias_builder;
alias_builder *alias_begin(job *job, size_t rows, size_t entries); /* at most, in all rows */
void alias_add(alias_builder *builder, double weight, uint32_t label, size_t next_row);
void alias_end_row(alias_builder *builder, size_t row);
void alias_end_padded_row(alias_builder *builder, size_t row, size_t least_width);
size_t alias_width(size_t entries); /* the slots that a row of so many takes */
alias_table alias_finish(alias_builder *builder);
