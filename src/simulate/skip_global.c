/* Under a global clock, the active steps and their times do not depend on the weights. So a block
 * of them is drawn first, and their step sizes are worked out in vectors. */
#include "simulate/skipping.h"

typedef struct active_steps {
    size_t count;
    move moves[BLOCK_SIZE];
    int64_t times[BLOCK_SIZE];

    /* What each word of the pool draws from the two quick rows, as of this many refills. */
    uint64_t refills;
    int64_t gaps[POOL_SIZE], labels[POOL_SIZE];
} active_steps;

static void read_pool(const skipper *s, const generator *g, active_steps *out) {
    quick_picks(s->gaps, g->pool->words, false, out->gaps, g->left);
    quick_picks(s->fresh, g->pool->words, true, out->labels, g->left);
    out->refills = g->pool->refills;
}

/* The usual case of draw_after, for as long as it lasts: a gap and then a lone active step. */
ALWAYS_INLINE void draw_lone_steps(const skipper *s, run *r, uint64_t target, active_steps *out) {
    if (out->refills != r->random.pool->refills)
        read_pool(s, &r->random, out);
    const sample *samples = s->samples;
    size_t count = out->count, word = r->random.left;
    size_t end = count + word < BLOCK_SIZE ? count + word : BLOCK_SIZE;
    uint64_t time = r->reached;
    for (; count < end; count++) {
        word--;
        int64_t gap = out->gaps[word], label = out->labels[word];
        if (RARELY((gap | label) < 0) || RARELY(time + (uint64_t)gap >= target))
            break;
        out->moves[count] = move_of(samples[label].next, label);
        out->times[count] = (int64_t)(time += (uint64_t)gap + 1);
    }
    r->random.left -= count - out->count;
    r->reached = time;
    out->count = count;
}

/* A gap and the fresh step after it share one random word. */
ALWAYS_INLINE void draw_after(const skipper *s, run *r, uint64_t target, active_steps *out) {
    const alias_table *table = &s->table;
    if (!s->quick || !same_row(r->drawn, table->rows[FORGET_ROW])) {
        r->drawn = alias_draw(table, r->drawn, &r->random);
        return;
    }
    draw_lone_steps(s, r, target, out);
    uint64_t bits = random_bits(&r->random);
    r->drawn = finish_pick(table, r->drawn, bits, &r->random);
    if (same_row(r->drawn, table->rows[FRESH_ROW])) {
        r->reached += choice_label(r->drawn) - IDLE;
        r->drawn = finish_pick(table, r->drawn, bits >> 32, &r->random);
    }
}

/* The run stays one draw ahead, so that where it stops changes nothing. */
static void draw_active_steps(const skipper *s, run *r, uint64_t target, active_steps *out) {
    for (out->count = 0; out->count < BLOCK_SIZE && r->reached < target;) {
        uint32_t label = choice_label(r->drawn);
        if (label & IDLE) {
            r->reached += label - IDLE;
        } else {
            out->moves[out->count] = skipper_move(s, label, &r->drawn, &r->random);
            out->times[out->count++] = (int64_t)++r->reached;
        }
        draw_after(s, r, target, out);
    }
}

/* It is a choice from past the start row, and leads there just if its step ends an episode. */
bool draw_is_possible(const skipper *s, choice drawn) {
    const alias_table *table = &s->table;
    size_t slot = (UINT64_MAX >> table->rows[START_ROW] % 64) + 1;
    while (slot < table->slot_count && table->slots[slot][0] != drawn)
        slot++;
    uint32_t label = choice_label(drawn);
    return slot < table->slot_count && same_row(drawn, table->rows[START_ROW]) ==
                                           (label < IDLE && s->samples[label].next == RESTART);
}

void skip_globally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                   uint64_t target) {
    active_steps active;
    active.refills = UINT64_MAX;
    double steps[BLOCK_SIZE];
    while (r->reached < target) {
        draw_active_steps(s, r, target, &active);
        step_sizes_at(e->steps, active.times, steps, active.count);
        size_t done = loop(e, r, &(block){active.count, s->samples, {active.moves}, steps});
        if (r->overflowed) {
            r->step = (uint64_t)active.times[done - 1];
            return;
        }
        job_poll(job);
    }
    r->step = target;
}
