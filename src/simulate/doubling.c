/* The next active step is found like a number's binary digits, from the highest down. With K the
 * idle kernel, level j holds K^(2^j) and the probability h of an active step within 2^j steps. */
#include "simulate/skipping.h"

#include "model/chain.h"

enum { LEVELS = 27, TRIAL_STEPS = 256 };

/* Each reachable state has a row to start from, and one for each level j, which knows that there is
 * an active step within 2^j steps. Level 0 draws that step. */
typedef struct ladder {
    job *job;
    const moves *all;
    size_t size;
    uint32_t *states, *index; /* the reachable states, and each state's place among them */
    double *power, *hazard;   /* K^(2^j) and h */
    bool *topped;             /* the state's starting row is built */
    alias_builder *table;
} ladder;

static size_t top_row(size_t i) { return FIRST_STATE_ROW + i; }
static size_t level_row(const ladder *l, size_t level, size_t i) {
    return top_row((level + 1) * l->size + i);
}

size_t reachable_states(const moves *all) {
    size_t count = 0;
    for (size_t state = 0; state < all->states; state++)
        count += all->problem->chain->reachable[state];
    return count;
}

double active_share(job *job, const moves *all, const bool *idle) {
    job_mark_t mark = job_mark(job);
    double *now = job_copy(job, all->start, all->states, sizeof(double));
    double *next = NEW(job, double, all->states), active = 0;
    for (int step = 0; step < TRIAL_STEPS; step++) {
        double restarts = 0;
        for (size_t k = 0; k < all->count; k++) {
            const sample *s = &all->samples[k];
            double flow = now[s->row] * all->probability[k];
            *(s->next == RESTART ? &restarts : &next[s->next]) += flow;
            active += idle[k] ? 0 : flow;
        }
        for (size_t state = 0; state < all->states; state++) {
            now[state] = next[state] + restarts * all->start[state];
            next[state] = 0;
        }
        job_poll(job);
    }
    job_release(job, mark);
    return active / TRIAL_STEPS;
}

static void add_first_level(ladder *l, const bool *idle, size_t i) {
    const moves *all = l->all;
    double *row = l->power + i * l->size, restarts = 0;
    for (size_t k = moves_begin(all, l->states[i]); k < moves_begin(all, l->states[i] + 1); k++) {
        size_t next = all->samples[k].next;
        if (idle[k]) {
            *(next == RESTART ? &restarts : &row[l->index[next]]) += all->probability[k];
        } else {
            l->hazard[i] += all->probability[k];
            alias_add(l->table, all->probability[k], k,
                      next == RESTART ? START_ROW : top_row(l->index[next]));
        }
    }
    alias_end_row(l->table, level_row(l, 0, i));
    for (size_t j = 0; j < l->size; j++)
        row[j] += restarts * all->start[l->states[j]];
}

/* A state starts at the first level at which an active step is likely. Returns how many do not. */
static size_t add_top_rows(ladder *l, size_t level) {
    size_t waiting = 0;
    for (size_t i = 0; i < l->size; i++) {
        if (l->topped[i])
            continue;
        if (l->hazard[i] < 0.5 && level + 1 < LEVELS) {
            waiting++;
            continue;
        }
        alias_add(l->table, l->hazard[i], IDLE, level_row(l, level, i));
        for (size_t j = 0; j < l->size; j++)
            alias_add(l->table, l->power[i * l->size + j], IDLE | 1U << level, top_row(j));
        alias_end_row(l->table, top_row(i));
        l->topped[i] = true;
    }
    return waiting;
}

/* Plain loops, since a BLAS would make the bits depend on the processor. */
EVERY_WIDTH static void add_row_of_square(const double *power, size_t size, size_t i,
                                          double *restrict row) {
    for (size_t k = 0; k < size; k++) {
        double factor = power[i * size + k];
        for (size_t j = 0; factor > 0 && j < size; j++)
            row[j] += factor * power[k * size + j];
    }
}

/* The active step is in the first half of 2^(level + 1) steps, or else in the second. */
static void climb(ladder *l, size_t level) {
    size_t size = l->size;
    double *square = NEW(l->job, double, size *size);
    double *hazard = job_copy(l->job, l->hazard, size, sizeof(double));
    for (size_t i = 0; i < size; i++) {
        alias_add(l->table, l->hazard[i], IDLE, level_row(l, level, i));
        for (size_t j = 0; j < size; j++) {
            double later = l->power[i * size + j] * l->hazard[j];
            alias_add(l->table, later, IDLE | 1U << level, level_row(l, level, j));
            hazard[i] += later;
        }
        alias_end_row(l->table, level_row(l, level + 1, i));
        add_row_of_square(l->power, size, i, square + i * size);
    }
    /* Products of entries this small would be subnormal, which is slow. */
    for (size_t k = 0; k < size * size; k++)
        square[k] = square[k] < 1e-100 ? 0 : square[k];
    job_free(l->job, l->power);
    l->power = square;
    l->hazard = hazard;
}

alias_table doubling_table(job *job, const moves *all, const bool *idle) {
    size_t size = reachable_states(all);
    ladder l = {.job = job,
                .all = all,
                .size = size,
                .states = NEW(job, uint32_t, size),
                .index = NEW(job, uint32_t, all->states),
                .power = NEW(job, double, size *size),
                .hazard = NEW(job, double, size),
                .topped = NEW(job, bool, size)};
    l.table = alias_begin(job, level_row(&l, LEVELS, 0), all->count + LEVELS * size * (size + 2));
    for (size_t state = 0, i = 0; state < all->states; state++)
        if (all->problem->chain->reachable[state]) {
            alias_add(l.table, all->start[state], state, top_row(i));
            l.states[i] = state;
            l.index[state] = i++;
        }
    alias_end_row(l.table, START_ROW);
    for (size_t i = 0; i < size; i++)
        add_first_level(&l, idle, i);
    for (size_t level = 0; add_top_rows(&l, level); level++)
        climb(&l, level);
    job_free(job, l.power);
    return alias_finish(l.table);
}
