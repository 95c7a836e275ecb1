/* Steps come in rounds of n. The window is a tail of the last round and a head of this one, so a
 * step costs the same for any n, and nothing is ever subtracted or divided back out. */
#include "simulate/window.h"

#include "simulate/loops.h"

struct window {
    size_t length, filled;
    sample head;     /* this round's steps, joined */
    sample places[]; /* this round's steps below `filled`; from there on, the last round's tails */
};

static const sample NO_STEPS = {.reward = 0, .ratio = 1};

window *window_new(job *job, size_t length) {
    window *w = job_alloc(job, 1, sizeof *w + length * sizeof(sample));
    w->length = length;
    return w;
}

size_t window_size(const window *w) { return sizeof *w + w->length * sizeof(sample); }

ALWAYS_INLINE sample joined(sample first, sample then) {
    first.reward += then.reward;
    first.ratio *= then.ratio;
    return first;
}

ALWAYS_INLINE sample slide(window *w, sample step) {
    w->places[w->filled++] = step;
    w->head = joined(w->head, step);
    if (w->filled == w->length) {
        for (size_t i = w->length - 1; i-- > 0;)
            w->places[i] = joined(w->places[i], w->places[i + 1]);
        w->filled = 0;
        w->head = NO_STEPS;
    }
    sample whole = joined(w->places[w->filled], w->head);
    whole.next = step.next;
    return whole;
}

void window_start(const engine *e, run *r) {
    window *w = r->window;
    w->filled = 0;
    w->head = NO_STEPS;
    for (size_t i = 1; i < w->length; i++)
        slide(w, draw_step(&e->walk, e->samples, &r->drawn, &r->random));
}

size_t window_block(const engine *e, block_loop *loop, run *r, block b) {
    sample spans[BLOCK_SIZE];
    const sample *listed[BLOCK_SIZE];
    generator random = r->random;
    choice drawn = r->drawn;
    for (size_t i = 0; i < b.count; i++) {
        sample step = draw_step(&e->walk, e->samples, &drawn, &random);
        r->earned += step.reward;
        spans[i] = slide(r->window, step);
        listed[i] = spans + i;
    }
    r->random = random;
    r->drawn = drawn;
    b.samples = listed;
    return loop(e, r, b);
}
