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

alias_table poisson_table(job *job) {
    alias_builder *table = alias_begin(job, TOP_ROW + 1, (TOP_ROW + 1) * WIDEST_ROW);
    for (int value = 0; value < FINE_VALUES; value++)
        add_row(table, value, value);
    for (int value = 0; value <= COARSE_VALUES; value++)
        add_row(table, FINE_VALUES + value, value * FINE_VALUES);
    return alias_finish(table);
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
