#include "simulate/poisson.h"

static const double NEGLIGIBLE = 1e-22;

/* Means are counted in ticks, and a tick in grains. A row holds one value of one digit. Its slots
 * stand for consecutive counts, enough to leave out only what is negligible. */
enum { TICKS = 16, FINE_VALUES = 64, COARSE_VALUES = 128, FINE_WIDTH = 64, COARSE_WIDTH = 512 };
enum { COARSE_UNIT = FINE_VALUES / TICKS, TOP_MEAN = COARSE_VALUES * COARSE_UNIT };
enum { COINS = 1 << 16, GRAINS = COINS / TICKS };
enum { FINE_SLOTS = FINE_VALUES * FINE_WIDTH };
enum { ROWS = FINE_VALUES + COARSE_VALUES + 1 };
enum { SLOTS = FINE_SLOTS + (COARSE_VALUES + 1) * COARSE_WIDTH };

ALWAYS_INLINE int32_t least_count(int32_t coarse_value) {
    int32_t least = coarse_value * COARSE_UNIT - 240;
    return least > 0 ? least : 0;
}

static void add_row(alias_builder *table, size_t row, double mean, int least, int width) {
    double probability = exp(-mean);
    for (int count = 0; count < least + width; count++) {
        if (count >= least) /* a zero would not keep its slot */
            alias_add(table, fmax(probability, 1e-100), (uint32_t)count, 0);
        probability = probability < 1e-290 ? 0 : probability * (mean / (count + 1));
    }
    alias_end_row(table, row);
}

poisson_table poisson_table_new(job *job) {
    alias_builder *table = alias_begin(job, ROWS, SLOTS);
    for (int value = 0; value < FINE_VALUES; value++)
        add_row(table, value, (double)value / TICKS, 0, FINE_WIDTH);
    for (int value = 0; value <= COARSE_VALUES; value++)
        add_row(table, FINE_VALUES + value, value * COARSE_UNIT, least_count(value), COARSE_WIDTH);
    alias_table full = alias_finish(table);
    uint32_t *packed = NEW(job, uint32_t, SLOTS);
    for (size_t i = 0; i < SLOTS; i++)
        packed[i] = full.cuts[i] + choice_label(full.slots[i][1]) * COINS;
    return (poisson_table){full, packed};
}

/* The count whose upper tail holds the uniform number u, for a mean below one tick. */
static int64_t count_of_small_mean(double mean, double u) {
    if (u >= mean)
        return 0;
    double tail = -expm1(-mean), probability = 1 - tail;
    int64_t count = 0;
    while (u < tail && probability > NEGLIGIBLE) {
        count++;
        probability *= mean / (double)count;
        tail -= probability;
    }
    return count;
}

/* What one random word is cut into. */
typedef struct dice {
    int32_t fine_place, coarse_place, fine_coin, coarse_coin, rest_coin;
} dice;

ALWAYS_INLINE dice dice_of_halves(uint32_t low, uint32_t high) {
    return (dice){.fine_place = (int32_t)(low / COINS % FINE_WIDTH),
                  .coarse_place = (int32_t)(low / COINS / FINE_WIDTH % COARSE_WIDTH),
                  .fine_coin = (int32_t)(low % COINS),
                  .coarse_coin = (int32_t)(high % COINS),
                  .rest_coin = (int32_t)(high / COINS)};
}

ALWAYS_INLINE dice dice_of(uint64_t bits) { return dice_of_halves((uint32_t)bits, bits >> 32); }

/* These two give -1 where the coin does not settle the count. */
ALWAYS_INLINE int32_t quick_count(uint32_t slot, int32_t own_count, int32_t coin) {
    int32_t cut = (int32_t)(slot % COINS), other = (int32_t)(slot / COINS);
    return (coin < cut ? own_count : other) | -(coin == cut);
}

/* For a small mean x, P(count > 0) lies between x - x^2 / 2 and x, and P(count > 1) below x^2 / 2.
 */
ALWAYS_INLINE int32_t quick_rest(int32_t grains, int32_t coin) {
    int32_t half_square = ((grains + 1) * (grains + 1) >> 17) + 1;
    int32_t is_one = (coin >= half_square) & (coin < grains - half_square);
    return coin > grains ? 0 : 2 * is_one - 1;
}

/* Only a tie reads the full table, which is too large for the cache. */
static int64_t count_in_row(const poisson_table *table, int64_t row, int32_t place, int32_t coin,
                            generator *g) {
    choice head = table->full.rows[row];
    int32_t least = row < FINE_VALUES ? 0 : least_count((int32_t)row - FINE_VALUES);
    int32_t count =
        quick_count(table->packed[choice_first_slot(head) + place], least + place, coin);
    if (count >= 0)
        return count;
    return choice_label(alias_pick(&table->full, head, (uint64_t)place << head % 64, coin, g));
}

int64_t poisson_pick(const poisson_table *table, double mean, uint64_t bits, generator *g) {
    int64_t ticks = (int64_t)(mean * TICKS);
    dice d = dice_of(bits);
    int64_t count = count_of_small_mean(mean - (double)ticks / TICKS,
                                        (d.rest_coin + random_uniform(g)) / COINS);
    for (; ticks >= (int64_t)TOP_MEAN * TICKS; ticks -= (int64_t)TOP_MEAN * TICKS) {
        dice more = dice_of(random_bits(g));
        count += count_in_row(table, ROWS - 1, more.coarse_place, more.coarse_coin, g);
    }
    count += count_in_row(table, ticks % FINE_VALUES, d.fine_place, d.fine_coin, g);
    return count +
           count_in_row(table, FINE_VALUES + ticks / FINE_VALUES, d.coarse_place, d.coarse_coin, g);
}

EVERY_WIDTH static void fill_counts(const uint32_t *packed, const double *restrict means,
                                    const uint64_t *restrict words, int32_t *restrict counts,
                                    size_t count) {
    uint32_t grains[POISSON_BATCH], fine[POISSON_BATCH], coarse[POISSON_BATCH];
    uint32_t low[POISSON_BATCH], high[POISSON_BATCH];
    for (size_t i = 0; i < count; i++) {
        dice d = dice_of_halves(low[i] = (uint32_t)words[i], high[i] = words[i] >> 32);
        double scaled = means[i] * COINS, top = (double)TOP_MEAN * COINS;
        grains[i] = (uint32_t)(int32_t)(scaled < top ? scaled : top);
        fine[i] = grains[i] / GRAINS % FINE_VALUES * FINE_WIDTH + d.fine_place;
        coarse[i] = FINE_SLOTS + grains[i] / GRAINS / FINE_VALUES * COARSE_WIDTH + d.coarse_place;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        fine[i] = packed[fine[i]];
        coarse[i] = packed[coarse[i]];
    }
    for (size_t i = 0; i < count; i++) {
        dice d = dice_of_halves(low[i], high[i]);
        int32_t value = (int32_t)(grains[i] / GRAINS / FINE_VALUES);
        int32_t a = quick_count(fine[i], d.fine_place, d.fine_coin);
        int32_t b = quick_count(coarse[i], least_count(value) + d.coarse_place, d.coarse_coin);
        int32_t c = quick_rest((int32_t)(grains[i] % GRAINS), d.rest_coin);
        counts[i] = (a + b + c) | -((a | b | c | (COARSE_VALUES - 1 - value)) < 0);
    }
}

void poisson_quick_picks(const poisson_table *table, const double *means, const uint64_t *words,
                         int32_t *counts, size_t count) {
    fill_counts(table->packed, means, words, counts, count);
}
