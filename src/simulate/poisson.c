#include "simulate/poisson.h"

static const double NEGLIGIBLE = 1e-22;
enum { WIDEST_ROW = 512 };

static void add_row(alias_builder *table, size_t row, int ticks) {
    double mean = (double)ticks / TICKS, probability = exp(-mean);
    for (uint32_t count = 0; count <= mean || probability > NEGLIGIBLE; count++) {
        if (probability > NEGLIGIBLE)
            alias_add(table, probability, count, 0);
        probability *= mean / (count + 1);
    }
    alias_end_row(table, row);
}

poisson_table poisson_table_new(job *job) {
    alias_builder *table = alias_begin(job, TOP_ROW + 1, (TOP_ROW + 1) * WIDEST_ROW);
    for (int value = 0; value < FINE_VALUES; value++)
        add_row(table, value, value);
    for (int value = 0; value <= COARSE_VALUES; value++)
        add_row(table, FINE_VALUES + value, value * FINE_VALUES);
    alias_table full = alias_finish(table);
    size_t slots = choice_first_slot(full.rows[TOP_ROW]) + WIDEST_ROW;
    packed_slot *packed = NEW(job, packed_slot, slots);
    for (size_t i = 0; i < slots; i++)
        packed[i] = (packed_slot){full.cuts[i], (uint16_t)choice_label(full.slots[i][1])};
    for (size_t row = 0; row <= TOP_ROW; row++) {
        choice least = full.slots[choice_first_slot(full.rows[row])][0];
        full.rows[row] = choice_relabelled(full.rows[row], choice_label(least));
    }
    return (poisson_table){full, packed};
}

int64_t poisson_of_small_mean(double mean, double u) {
    double half_square = mean * mean / 2;
    if (u >= half_square && u < mean - half_square)
        return 1;
    double tail = -expm1(-mean), probability = 1 - tail;
    int64_t count = 0;
    while (u < tail && probability > NEGLIGIBLE) {
        count++;
        probability *= mean / (double)count;
        tail -= probability;
    }
    return count;
}
