/* Under a global clock, the active steps and their times do not depend on the weights. So a block
 * of them is drawn first, then their step sizes in vectors, and then the rule takes them. */
#include "simulate/skipping.h"

typedef struct events {
    const sample *samples[BLOCK_SIZE];
    int64_t times[BLOCK_SIZE];
    double steps[BLOCK_SIZE];
    sample restarted[BLOCK_SIZE];
} events;

/* Draws the active steps up to `target`, or a block of them. It stays one draw ahead, so that where
 * it stops changes nothing. */
EVERY_WIDTH static size_t draw_events(const skipper *s, const sample *samples, run *r,
                                      uint64_t target, events *out) {
    const alias_table table = s->table;
    const choice gap_row = table.rows[FORGET_ROW], fresh_row = table.rows[FRESH_ROW];
    /* The usual way, a gap and then a fresh step, goes by constant rows and so never waits for the
     * previous draw. No choice has the slot SIZE_MAX. */
    const size_t usual =
        s->by_forgetting && row_is_narrow(fresh_row) ? choice_first_slot(gap_row) : SIZE_MAX;
    generator random = r->random;
    choice drawn = r->drawn;
    uint64_t time = r->reached;
    size_t count = 0;
    while (time < target && count < BLOCK_SIZE) {
        uint32_t label = choice_label(drawn);
        if (label & IDLE) {
            time += label - IDLE;
        } else {
            const sample *taken = &samples[label];
            if (RARELY(taken->next == RESTART)) {
                drawn = alias_draw(&table, drawn, &random);
                out->restarted[count] = *taken;
                out->restarted[count].next = choice_label(drawn);
                taken = &out->restarted[count];
            }
            out->samples[count] = taken;
            out->times[count] = (int64_t)++time;
            out->steps[count++] = (double)(int64_t)time;
        }
        if (choice_first_slot(drawn) != usual) {
            drawn = alias_draw(&table, drawn, &random);
            continue;
        }
        uint64_t bits = random_bits(&random);
        drawn = alias_first(&table, gap_row, bits, &random);
        if (RARELY(choice_first_slot(drawn) == usual))
            continue;
        time += choice_label(drawn) - IDLE;
        drawn = alias_second(&table, fresh_row, bits, &random);
    }
    r->random = random;
    r->drawn = drawn;
    r->reached = time;
    return count;
}

void skip_globally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                   uint64_t target) {
    events next;
    while (r->reached < target) {
        size_t count = draw_events(s, e->samples, r, target, &next);
        step_sizes_replace(e->steps, next.steps, count);
        size_t done = loop(e, r, (block){count, next.samples, next.steps});
        if (done < count) {
            r->overflowed = true;
            r->step = (uint64_t)next.times[done];
            return;
        }
        job_poll(job);
    }
    r->step = target;
}
