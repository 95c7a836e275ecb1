#include "simulate/exploration.h"

#include "simulate/action_values.h"

enum { COINS = 1 << 16 };

exploration exploration_of(const problem *p) {
    const settings *s = &p->settings;
    if (settings_given(s, OPTION_TEMPERATURE))
        return (exploration){.temperature = s->temperature.value, .cut = COINS};
    double scaled = s->epsilon.value * COINS;
    return (exploration){.cut = (uint32_t)scaled, .rest = scaled - floor(scaled)};
}

/* Lists the available actions, and leaves their values in the same order. */
static size_t list_actions(const engine *e, run *r, uint32_t state) {
    learner l = e->learner;
    l.weights = r->weights;
    for (size_t first = 0; !l.tabular && first < l.actions; first += 4)
        four_values(&l, state, first, 0, r->values + first);
    size_t count = 0;
    for (size_t action = 0, pair = state * l.actions; action < l.actions; action++, pair++) {
        r->values[count] = l.tabular ? l.weights[pair] : r->values[action];
        r->listed[count] = action;
        count += !l.penalty || l.penalty[pair] == 0;
    }
    return count;
}

static uint32_t any_listed(run *r, size_t count) {
    return r->listed[count > 1 ? (size_t)(random_uniform(&r->random) * (double)count) : 0];
}

/* A value that has overflowed into NaN is never the largest. */
static double largest_value(const run *r, size_t count) {
    double best = -INFINITY;
    for (size_t i = 0; i < count; i++)
        best = larger(r->values[i], best);
    return best;
}

static uint32_t any_greedy(run *r, size_t count) {
    double best = largest_value(r, count);
    size_t ties = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t action = r->listed[i];
        r->listed[i] = r->listed[ties];
        r->listed[ties] = action;
        ties += r->values[i] == best;
    }
    return any_listed(r, ties ? ties : count);
}

static uint32_t by_softmax(run *r, size_t count, double scale, double temperature) {
    double best = largest_value(r, count), total = 0;
    for (size_t i = 0; i < count; i++) {
        double value = r->values[i];
        total += value == best ? 1 : value < best ? exp((value - best) * scale / temperature) : 0;
        r->values[i] = total;
    }
    double drawn = random_uniform(&r->random) * total;
    size_t place = 0;
    for (size_t i = 0; i + 1 < count; i++)
        place += r->values[i] <= drawn;
    return r->listed[place];
}

walk_row choose_row(const engine *e, run *r, double scale, uint32_t state, uint16_t coin) {
    const exploration *how = &e->exploration;
    size_t first = state * e->learner.actions, count = list_actions(e, r, state);
    if (how->temperature > 0)
        return e->walk.pair_rows[first + by_softmax(r, count, scale, how->temperature)];
    if (coin < how->cut || (coin == how->cut && random_uniform(&r->random) < how->rest))
        return e->walk.rows[state];
    size_t pair = first + any_greedy(r, count);
    r->likely[state] = (guess){e->walk.pair_rows[pair], pair};
    return r->likely[state].row;
}
