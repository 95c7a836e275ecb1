/* Under a global clock, the active steps and their times do not depend on the weights. So a block
 * of them is drawn first, then their step sizes in vectors, and then the rule takes them. */
#include "simulate/skipping.h"

typedef struct events {
    const sample *samples[BLOCK_SIZE];
    int64_t times[BLOCK_SIZE];
    double steps[BLOCK_SIZE];
    sample restarted[BLOCK_SIZE];
} events;

ALWAYS_INLINE void add_event(events *out, size_t *count, const sample *taken, uint64_t time) {
    out->samples[*count] = taken;
    out->times[(*count)++] = (int64_t)time;
}

/* Draws the active steps up to `target`, or a block of them. It stays one draw ahead, so that where
 * it stops changes nothing. */
NOT_INLINED size_t draw_events(const skipper *s, const sample *samples, run *r, uint64_t target,
                               events *out) {
    const alias_table table = s->table;
    const choice gap_row = table.rows[FORGET_ROW], fresh_row = table.rows[FRESH_ROW];
    const fixed_row gaps = fixed_row_of(&table, gap_row), fresh = fixed_row_of(&table, fresh_row);
    const bool in_pairs = s->by_forgetting && is_narrow(&fresh);
    generator random = r->random;
    choice drawn = r->drawn;
    uint64_t time = r->reached;
    size_t count = 0;
    while (time < target && count < BLOCK_SIZE) {
        uint32_t label = choice_label(drawn);
        if (label & IDLE) {
            time += label - IDLE;
        } else if (RARELY(same_row(drawn, table.rows[START_ROW]))) {
            drawn = alias_draw(&table, drawn, &random);
            out->restarted[count] = samples[label];
            out->restarted[count].next = choice_label(drawn);
            add_event(out, &count, &out->restarted[count], ++time);
        } else {
            add_event(out, &count, &samples[label], ++time);
        }
        if (!in_pairs || !same_row(drawn, gap_row)) {
            drawn = alias_draw(&table, drawn, &random);
            continue;
        }
        /* The usual way: a gap and a fresh step from constant rows, so no draw waits for another.
         */
        for (;;) {
            uint64_t bits = random_bits(&random);
            drawn = fixed_pick(&gaps, bits, &random);
            time += choice_label(drawn) - IDLE;
            if (RARELY(!same_row(drawn, fresh_row))) {
                drawn = choice_relabelled(drawn, IDLE);
                break;
            }
            drawn = fixed_pick(&fresh, bits >> 32, &random);
            if (RARELY(!same_row(drawn, gap_row)) || RARELY(choice_label(drawn) & IDLE) ||
                RARELY(time >= target) || RARELY(count == BLOCK_SIZE))
                break;
            add_event(out, &count, &samples[choice_label(drawn)], ++time);
        }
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
        step_sizes_at(e->steps, next.times, next.steps, count);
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
