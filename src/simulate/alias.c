#include "simulate/alias.h"

enum { SLOT_LIMIT = 1 << (32 - SHIFT_BITS) };

/* The open row's entries wait in its slots, with their weights in `rests`. Until alias_finish, a
 * choice holds the number of the next row in place of its first slot. */
struct alias_builder {
    job *job;
    alias_table table;
    size_t first, end; /* the open row's slots */
};

static choice leading_to(size_t first_slot) { return first_slot << SHIFT_BITS; }

static void require_slots(job *job, size_t slots) {
    if (slots > SLOT_LIMIT)
        job_fail(job, RLSTAB_TOO_LARGE, "the model has too many transitions to simulate");
}

alias_builder *alias_begin(job *job, size_t rows, size_t entries) {
    /* Padding at most doubles a row. What it does not touch takes no memory. */
    size_t slots = 2 * (entries + rows);
    require_slots(job, rows);
    job_require_memory(job, (double)entries * (2 * sizeof(choice) + 10), "sampling the model");
    alias_builder *builder = NEW(job, alias_builder, 1);
    builder->job = job;
    builder->table = (alias_table){.slots = job_alloc(job, slots, 2 * sizeof(choice)),
                                   .cuts = NEW(job, uint16_t, slots),
                                   .rests = NEW(job, double, slots),
                                   .rows = NEW(job, choice, rows)};
    return builder;
}

void alias_add(alias_builder *builder, double weight, uint32_t label, size_t next_row) {
    if (!(weight > 0))
        return;
    builder->table.slots[builder->end][0] = choice_relabelled(leading_to(next_row), label);
    builder->table.rests[builder->end++] = weight;
}

static size_t next_with(const double *share, size_t from, size_t width, bool excess) {
    while (from < width && (share[from] >= 1) != excess)
        from++;
    return from;
}

/* Tops up each slot whose share is below 1 from one with an excess. A small share is never
 * subtracted from, so it keeps all its digits. */
static void pair_up(choice (*slots)[2], double *share, size_t width) {
    size_t donor = next_with(share, 0, width, true);
    for (size_t i = 0; i < width; i++)
        slots[i][1] = slots[share[i] < 0.5 && donor < width ? donor : i][0];
    for (size_t i = next_with(share, 0, width, false); i < width && donor < width;
         i = next_with(share, i + 1, width, false)) {
        /* A donor that falls below 1 behind the scan is topped up at once. */
        for (size_t needy = i; needy <= i && donor < width;) {
            slots[needy][1] = slots[donor][0];
            share[donor] -= 1 - share[needy];
            if (share[donor] >= 1)
                break;
            needy = donor;
            donor = next_with(share, donor + 1, width, true);
        }
    }
}

size_t alias_width(size_t entries) {
    size_t width = 2;
    while (width < entries)
        width *= 2;
    return width;
}

void alias_end_row(alias_builder *builder, size_t row) { alias_end_padded_row(builder, row, 0); }

void alias_end_padded_row(alias_builder *builder, size_t row, size_t least_width) {
    alias_table *table = &builder->table;
    size_t first = builder->first, count = builder->end - first;
    size_t width = alias_width(count > least_width ? count : least_width);
    require_slots(builder->job, first + width);
    double *share = table->rests + first;
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += share[i];
    for (size_t i = 0; i < count; i++)
        share[i] = share[i] / (double)sum * (double)width;
    pair_up(table->slots + first, share, width);
    for (size_t i = 0; i < width; i++) {
        double scaled = share[i] * 65536;
        table->cuts[first + i] = scaled < 65535 ? (uint16_t)scaled : 65535;
        share[i] = scaled - table->cuts[first + i];
    }
    table->rows[row] = leading_to(first) | (64 - __builtin_ctzll(width));
    builder->first = builder->end = first + width;
    job_poll(builder->job);
}

alias_table alias_finish(alias_builder *builder) {
    alias_table *table = &builder->table;
    table->slot_count = builder->first;
    for (size_t i = 0; i < table->slot_count; i++)
        for (int side = 0; side < 2; side++) {
            choice *c = &table->slots[i][side];
            *c = choice_relabelled(table->rows[choice_first_slot(*c)], choice_label(*c));
        }
    return *table;
}

/* A quick slot is its cut and then two fields, each a label plus 1, or 0 for an unusual choice. */
enum { CUT_BITS = 16, FIELD_BITS = 24, FIELD_LIMIT = 1 << FIELD_BITS };

static uint64_t quick_field(choice c, choice usual) {
    uint64_t field = (uint64_t)(choice_label(c) & INT32_MAX) + 1;
    return same_row(c, usual) && field < FIELD_LIMIT ? field : 0;
}

quick_row quick_row_of(job *job, const alias_table *table, size_t row, size_t usual) {
    size_t first = choice_first_slot(table->rows[row]), mask = UINT64_MAX >> table->rows[row] % 64;
    uint64_t *slots = NEW(job, uint64_t, mask + 1);
    for (size_t i = 0; i <= mask; i++) {
        const choice *both = table->slots[first + i];
        slots[i] = table->cuts[first + i] | quick_field(both[0], table->rows[usual]) << CUT_BITS |
                   quick_field(both[1], table->rows[usual]) << (CUT_BITS + FIELD_BITS);
    }
    return (quick_row){slots, mask};
}

ALWAYS_INLINE void pick_all(quick_row row, const uint64_t *words, unsigned shift, int64_t *labels,
                            size_t count) {
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += 4) {
        four_words slots, coins = *(const four_words *)(words + i) >> shift & UINT16_MAX;
        for (int k = 0; k < 4; k++)
            slots[k] = row.slots[words[i + k] >> (shift + CUT_BITS) & row.mask];
        four_words cuts = slots & UINT16_MAX;
        four_words first = slots >> CUT_BITS & (FIELD_LIMIT - 1) & -((coins - cuts) >> 63);
        four_words second = slots >> (CUT_BITS + FIELD_BITS) & -((cuts - coins) >> 63);
        *(four_words *)(labels + i) = (first | second) - 1;
    }
}

EVERY_WIDTH static void fill_labels(quick_row row, const uint64_t *words, bool upper_half,
                                    int64_t *labels, size_t count) {
    if (upper_half)
        pick_all(row, words, 32, labels, count);
    else
        pick_all(row, words, 0, labels, count);
}

void quick_picks(quick_row row, const uint64_t *words, bool upper_half, int64_t *labels,
                 size_t count) {
    fill_labels(row, words, upper_half, labels, count);
}
