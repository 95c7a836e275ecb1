#include "simulate/skipping.h"

#include "model/chain.h"

enum { LONGEST_GAP = 4096 };

/* Adds the state's idle probabilities to `row`, by next state. */
static void add_idle_row(const moves *all, const bool *idle, size_t state, double *row) {
    for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++)
        if (idle[k])
            row[all->samples[k].next] += all->probability[k];
}

static void clear_idle_row(const moves *all, const bool *idle, size_t state, double *row) {
    for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++)
        if (idle[k])
            row[all->samples[k].next] = 0;
}

/* The least entry of each column of the idle kernel. Columns drop out as they reach zero. */
static double *column_minima(job *job, const moves *all, const bool *idle, double *row) {
    double *least = NEW(job, double, all->states);
    uint32_t *columns = NEW(job, uint32_t, all->states);
    size_t count = all->states;
    for (size_t i = 0; i < count; i++) {
        columns[i] = i;
        least[i] = 1;
    }
    for (size_t state = 0; state < all->states && count; state++) {
        if (!all->problem->chain->reachable[state])
            continue;
        add_idle_row(all, idle, state, row);
        for (size_t i = count; i-- > 0;)
            if ((least[columns[i]] = fmin(least[columns[i]], row[columns[i]])) == 0)
                columns[i] = columns[--count];
        clear_idle_row(all, idle, state, row);
    }
    job_free(job, columns);
    return least;
}

static void split_trajectory(job *job, const moves *all, idle_split *split) {
    double *row = NEW(job, double, all->states);
    split->forgotten = column_minima(job, all, split->idle, row);
    for (size_t state = 0; state < all->states; state++) {
        add_idle_row(all, split->idle, state, row);
        for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++) {
            size_t next = all->samples[k].next;
            if (split->idle[k])
                split->weight[k] *= (row[next] - split->forgotten[next]) / row[next];
        }
        clear_idle_row(all, split->idle, state, row);
    }
    job_free(job, row);
}

static void split_independent(job *job, const moves *all, idle_split *split) {
    split->forgotten = NEW(job, double, all->states);
    for (size_t k = 0; k < all->count; k++)
        if (split->idle[k]) {
            split->forgotten[all->samples[k].row] += all->probability[k];
            split->weight[k] = 0;
        }
}

/* The probability that the step after a forgetting one is special and has this outcome. */
static double fresh_weight(const moves *all, const idle_split *split, size_t outcome) {
    return split->weight[outcome] * (all->iid ? 1 : split->forgotten[all->samples[outcome].row]);
}

idle_split split_idle_steps(job *job, const moves *all, const bool *idle) {
    idle_split split = {.weight = job_copy(job, all->probability, all->count, sizeof(double)),
                        .idle = NEW(job, bool, all->count)};
    /* A restart would fill the kernel's row. As an update, it does no harm. */
    for (size_t k = 0; k < all->count; k++)
        split.idle[k] = idle[k] && (all->iid || all->samples[k].next != RESTART);
    (all->iid ? split_independent : split_trajectory)(job, all, &split);
    double forgets = 0;
    for (size_t state = 0; state < all->states; state++)
        forgets += split.forgotten[state];
    if (forgets < 1e-6) { /* nothing to gain, and 1 - special would lose its digits */
        job_free(job, split.weight);
        return (idle_split){.special = 1};
    }
    for (size_t state = 0; state < all->states; state++)
        split.forgotten[state] /= forgets;
    for (size_t k = 0; k < all->count; k++)
        split.special += fresh_weight(all, &split, k);
    return split;
}

typedef struct table_maker {
    alias_builder *table;
    const moves *all;
    const idle_split *split;
    bool local;
    uint32_t *place; /* for each outcome, in the skipper's samples */
} table_maker;

/* Arriving in a state also settles whether the next step is special. */
static void add_arrival(const table_maker *maker, double weight, uint32_t label, size_t state,
                        bool may_forget) {
    double special = maker->all->iid ? 0 : maker->split->special;
    alias_add(maker->table, weight * special, label, FIRST_STATE_ROW + state);
    if (may_forget)
        alias_add(maker->table, weight * (1 - special), label, FORGET_ROW);
}

static void add_step(const table_maker *maker, double weight, size_t outcome, bool may_forget) {
    size_t next = maker->all->samples[outcome].next;
    uint32_t place = maker->place[outcome];
    uint32_t label = !maker->split->idle[outcome] ? place : IDLE | (maker->local ? place : 1);
    if (next == RESTART)
        alias_add(maker->table, weight, label, START_ROW);
    else
        add_arrival(maker, weight, label, next, may_forget);
}

/* Under a global clock, a lone idle step between two that forget is part of the gap. */
static bool joins_gap(const table_maker *maker, size_t outcome) {
    return !maker->local && maker->split->idle[outcome];
}

/* Its weight in FRESH_ROW or RARE_ROW. */
static double kept_weight(const table_maker *maker, size_t outcome) {
    return fresh_weight(maker->all, maker->split, outcome) *
           (joins_gap(maker, outcome) ? maker->split->special : 1);
}

/* Unlikely idle steps share one entry of FRESH_ROW, which then stays in the cache. */
static bool is_rare(const table_maker *maker, size_t outcome) {
    return maker->split->idle[outcome] &&
           kept_weight(maker, outcome) < maker->split->special / (8 * (double)maker->all->count);
}

/* Copies the samples that a run reads, with those that it reads often side by side. */
static void gather_samples(job *job, const table_maker *maker, skipper *s) {
    enum { ACTIVE, COMMON_IDLE, RARE_IDLE };
    const moves *all = maker->all;
    job_require_memory(job, (double)all->count * sizeof(sample), "sampling the model");
    sample *samples = NEW(job, sample, all->count);
    uint32_t count = 0;
    for (int kind = ACTIVE; kind <= (maker->local ? RARE_IDLE : ACTIVE); kind++) {
        for (size_t k = 0; k < all->count; k++)
            if (maker->split->weight[k] > 0 && kind == maker->split->idle[k] + is_rare(maker, k))
                samples[maker->place[k] = count++] = all->samples[k];
        if (kind == ACTIVE)
            s->active_count = count;
    }
    s->samples = samples;
}

static void add_fresh_rows(const table_maker *maker) {
    const moves *all = maker->all;
    double rare_total = 0;
    for (int rare = 1; rare >= 0; rare--) {
        for (size_t k = 0; k < all->count; k++) {
            if (rare != is_rare(maker, k))
                continue;
            add_step(maker, fresh_weight(all, maker->split, k), k, !joins_gap(maker, k));
            rare_total += rare ? kept_weight(maker, k) : 0;
        }
        if (!rare)
            alias_add(maker->table, rare_total, maker->local ? NO_STEP : IDLE, RARE_ROW);
        alias_end_row(maker->table, rare ? RARE_ROW : FRESH_ROW);
    }
}

/* From a forgotten state, the gap grows by one step that forgets (`one`) or by a lone idle step and
 * one that forgets (`two`), or it stops. `here` is the probability that it passes through g. */
static void add_gap_row(const table_maker *maker) {
    const idle_split *split = maker->split;
    double one = 1 - split->special, two = 0, stops = 0;
    for (size_t k = 0; k < maker->all->count; k++) {
        double weight = fresh_weight(maker->all, split, k);
        two += split->idle[k] ? weight * one : 0;
        stops += split->idle[k] ? weight * split->special : weight;
    }
    uint32_t width = 8; /* long enough for most gaps, but with an eye on the cache */
    while (width < LONGEST_GAP && width * stops < (width < 1024 ? 6 : 3.5))
        width *= 2;
    uint32_t first = maker->all->iid ? 0 : 1; /* the step that forgot the last known state */
    uint32_t g = 0;
    double before = 0, here = 1;
    for (; g < width - 2; g++) {
        alias_add(maker->table, here * stops, IDLE | (first + g), FRESH_ROW);
        double after = one * here + two * before;
        before = here;
        here = after;
    }
    alias_add(maker->table, here, IDLE | g, FORGET_ROW);
    alias_add(maker->table, two * before, IDLE | (g + 1), FORGET_ROW);
}

static alias_table forgetting_table(job *job, table_maker maker) {
    const moves *all = maker.all;
    const idle_split *split = maker.split;
    bool local = maker.local;
    alias_builder *table = maker.table = alias_begin(
        job, FIRST_STATE_ROW + all->states, 4 * all->count + 3 * all->states + LONGEST_GAP + 1);
    for (size_t state = 0; state < all->states; state++)
        add_arrival(&maker, all->start[state], state, state, true);
    alias_end_row(table, START_ROW);
    if (!local)
        add_gap_row(&maker);
    alias_end_row(table, FORGET_ROW);
    add_fresh_rows(&maker);
    for (size_t state = 0; local && state < all->states; state++)
        alias_add(table, split->forgotten[state], state, 0);
    alias_end_row(table, FORGOTTEN_ROW);
    for (size_t state = 0; !all->iid && state < all->states; state++) {
        for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++)
            add_step(&maker, split->weight[k], k, true);
        alias_end_row(table, FIRST_STATE_ROW + state);
    }
    return alias_finish(table);
}

skipper *forgetting_skipper(job *job, const moves *all, idle_split split, bool local) {
    skipper *s = NEW(job, skipper, 1);
    *s = (skipper){.iid = all->iid, .states = all->states, .split = split};
    table_maker maker = {
        .all = all, .split = &split, .local = local, .place = NEW(job, uint32_t, all->count)};
    gather_samples(job, &maker, s);
    s->table = forgetting_table(job, maker);
    job_free(job, maker.place);
    s->fresh = quick_row_of(job, &s->table, FRESH_ROW, FORGET_ROW);
    if (local) {
        s->poisson = poisson_table_new(job);
    } else {
        s->gaps = quick_row_of(job, &s->table, FORGET_ROW, FRESH_ROW);
        s->quick = is_narrow(s->fresh);
    }
    return s;
}
