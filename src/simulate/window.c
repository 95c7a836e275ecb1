/* Steps come in rounds of n. The window is a tail of the last round and a head of this one, so a
 * step costs the same for any n, and nothing is ever subtracted or divided back out. */
#include "simulate/window.h"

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

static void pass_sample(fields *f, sample *s) {
    pass_array(f, &s->reward, 1);
    pass_array(f, &s->ratio, 1);
    pass_array(f, &s->discount, 1);
    s->row = (uint32_t)pass_word(f, s->row);
    s->next = (uint32_t)pass_word(f, s->next);
}

void pass_window(fields *f, window *w) {
    w->filled = pass_word(f, w->filled);
    pass_sample(f, &w->head);
    for (size_t i = 0; i < w->length; i++)
        pass_sample(f, &w->places[i]);
}

bool window_is_possible(const window *w, size_t rows) {
    for (size_t i = 0; i < w->length; i++)
        if (w->places[i].row >= rows)
            return false;
    return w->filled < w->length;
}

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

void window_clear(window *w) {
    memset(w->places, 0, w->length * sizeof(sample));
    w->filled = 0;
    w->head = NO_STEPS;
}

sample window_slide(window *w, sample step) { return slide(w, step); }

size_t window_block(const engine *e, block_loop *loop, run *r, block b) {
    sample spans[BLOCK_SIZE];
    move listed[BLOCK_SIZE];
    for (uint32_t i = 0; i < b.count; i++) {
        spans[i] = slide(r->window, sample_of(b.samples, b.moves[0][i]));
        listed[i] = move_of(spans[i].next, i);
    }
    return loop(e, r, &(block){b.count, spans, {listed}, b.steps});
}
