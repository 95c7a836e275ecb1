/* Under a local clock, idle visits count too. A leg of the run is laid out in continuous time, with
 * the steps from a forgotten state that forget again ("fillers") at rate 1. Each state's fillers
 * are then a Poisson process of its own, which is drawn only when that state's count is needed. All
 * other steps are listed one by one. On a trajectory, a listed step counts the visit that it leads
 * to, so the run's `visits` are one step ahead during a leg. */
#include "simulate/skipping.h"

enum { AT_HORIZON = -1, WHOLE_VECTOR = 8 };

/* A batch's waits add up to this many spacings with a probability below 1e-22. */
enum { OUT_OF_REACH = 2 * BLOCK_SIZE };
static_assert(BLOCK_SIZE == 256, "that bound, and the product's range, depend on the size");

static const int64_t CONTINUED = 1LL << 32;

typedef struct leg {
    double horizon;        /* the leg ends at this time, */
    int64_t specials_left; /* or after so many more special steps; or AT_HORIZON */
    double spacing;        /* the mean wait for a special step from a forgotten state */
    double time;
    int64_t listed;
    uint32_t state; /* after the last special step */
    choice drawn;
} leg;

/* Each stage is a short loop of its own, so that the processor overlaps many of its turns. A wait
 * is -spacing log(u). The u are multiplied up, so that only an active step needs a logarithm. */
typedef struct batch {
    uint64_t words[BLOCK_SIZE];
    int64_t labels[BLOCK_SIZE]; /* once listed, each turn's sample, plus CONTINUED if not fresh */
    int64_t listed_before;
    double uniforms[BLOCK_SIZE];
    double product, horizon_product;

    size_t count; /* of active steps, which the arrays below describe */
    move moves[BLOCK_SIZE];
    int64_t visits[BLOCK_SIZE + WHOLE_VECTOR];
    int64_t fillers[BLOCK_SIZE];
    double times[BLOCK_SIZE + WHOLE_VECTOR], means[BLOCK_SIZE + WHOLE_VECTOR], steps[BLOCK_SIZE];
} batch;

/* Loops that end on a whole vector miss fewer branches. */
static size_t in_whole_vectors(size_t count) {
    return (count + WHOLE_VECTOR - 1) / WHOLE_VECTOR * WHOLE_VECTOR;
}

/* An idle step's entries are overwritten by the next: a branch would often be missed. */
ALWAYS_INLINE void note_step(batch *b, size_t place, move taken, int64_t visits, double product) {
    b->moves[place] = taken;
    b->visits[place] = visits;
    b->times[place] = product;
}

/* The usual case of list_step: a special step between two that forget, far from the horizon.
 * Returns the first turn that is anything else, or `end`. */
ALWAYS_INLINE size_t list_lone_steps(const skipper *s, bool iid, int64_t *visits, leg *l, batch *b,
                                     size_t turn, size_t end) {
    const sample *samples = s->samples, *first_idle = samples + s->active_count;
    double product = b->product;
    size_t count = b->count, first = turn;
    for (; turn < end; turn++) {
        int64_t label = b->labels[turn];
        if (RARELY(label < 0))
            break;
        const sample *taken = samples + label;
        product *= b->uniforms[turn];
        /* Both counts are read first, so that a step that stays put does not wait for itself. */
        size_t row = taken->row, next = taken->next;
        int64_t here = visits[row] + 1, there = iid ? 0 : visits[next] + 1 + (next == row);
        visits[row] = here;
        if (!iid)
            visits[next] = there;
        note_step(b, count, move_of(next, label), here, product);
        count += taken < first_idle;
    }
    b->product = product;
    b->count = count;
    l->listed += (int64_t)(turn - first) * (iid ? 1 : 2);
    return turn;
}

NOT_INLINED size_t list_usual_steps(const skipper *s, int64_t *visits, leg *l, batch *b,
                                    size_t turn, size_t end) {
    return s->iid ? list_lone_steps(s, true, visits, l, b, turn, end)
                  : list_lone_steps(s, false, visits, l, b, turn, end);
}

/* A word serves two turns if the row is narrow. */
static size_t words_in_batch(const skipper *s) {
    return is_narrow(s->fresh) ? BLOCK_SIZE / 2 : BLOCK_SIZE;
}

static void draw_turns(const skipper *s, run *r, batch *b, size_t turns) {
    size_t words = turns < words_in_batch(s) ? turns : words_in_batch(s);
    random_words(&r->random, b->words, words);
    quick_picks(s->fresh, b->words, false, b->labels, words);
    quick_picks(s->fresh, b->words, true, b->labels + words, turns - words);
    random_uniforms(&r->random, b->uniforms, turns);
}

/* One special step, with the step that forgets before it, if any. Returns false at the horizon. */
static bool list_step(const skipper *s, run *r, leg *l, batch *b, size_t turn) {
    const alias_table *table = &s->table;
    bool is_fresh = same_row(l->drawn, table->rows[FORGET_ROW]);
    if (is_fresh) {
        l->listed += !s->iid;
        b->product *= b->uniforms[turn];
        if (b->product <= b->horizon_product)
            return false;
        size_t words = words_in_batch(s);
        uint64_t bits = b->words[turn & (words - 1)] >> (turn < words ? 0 : 32);
        l->drawn = finish_pick(table, table->rows[FRESH_ROW], bits, &r->random);
    }
    if (!is_fresh || choice_label(l->drawn) == NO_STEP)
        l->drawn = alias_draw(table, l->drawn, &r->random);
    uint32_t label = choice_label(l->drawn);
    move taken = skipper_move(s, label % IDLE, &l->drawn, &r->random);
    int64_t *visits = &r->visits[sample_of(s->samples, taken).row];
    note_step(b, b->count, taken, *visits += is_fresh, b->product);
    l->listed++;
    b->labels[turn] = label % IDLE + (is_fresh ? 0 : CONTINUED);
    b->count += label < IDLE;
    l->state = taken.next;
    r->visits[l->state] += !s->iid;
    return true;
}

/* Until the leg is over or the batch is full. */
static void list_steps(const skipper *s, run *r, leg *l, batch *b) {
    size_t turns = l->specials_left < BLOCK_SIZE ? (size_t)l->specials_left : BLOCK_SIZE;
    draw_turns(s, r, b, turns);
    b->listed_before = l->listed;
    b->count = 0;
    b->product = 1;
    double waits = (l->horizon - l->time) / l->spacing;
    b->horizon_product = waits < OUT_OF_REACH ? exp(-waits) : 0;
    bool in_time = true;
    for (size_t turn = 0; turn < turns && in_time; turn++) {
        if (waits >= OUT_OF_REACH && same_row(l->drawn, s->table.rows[FORGET_ROW]))
            turn = list_usual_steps(s, r->visits, l, b, turn, turns - 1);
        in_time = list_step(s, r, l, b, turn);
    }
    for (size_t i = 0; i < WHOLE_VECTOR; i++)
        b->times[b->count + i] = b->product;
    times_of_products(l->time, l->spacing, b->times, in_whole_vectors(b->count + 1));
    l->time = in_time ? b->times[b->count] : l->horizon;
    l->specials_left = in_time ? l->specials_left - (int64_t)turns : AT_HORIZON;
}

/* Brings each active step's state up to date. */
NOT_INLINED void draw_fillers(const skipper *s, run *r, filler_count *counts, batch *b) {
    const size_t count = b->count;
    int64_t *drawn_before[BLOCK_SIZE];
    int32_t quick[BLOCK_SIZE];
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        filler_count *so_far = &counts[sample_of(s->samples, b->moves[i]).row];
        double time = b->times[i];
        b->means[i] = so_far->rate * (time - so_far->time);
        so_far->time = time;
        drawn_before[i] = &so_far->fillers;
    }
    for (size_t i = 0; i < WHOLE_VECTOR; i++) {
        b->means[count + i] = 0;
        b->visits[count + i] = 1;
    }
    random_words(&r->random, b->words, in_whole_vectors(count));
    poisson_quick_picks(&s->poisson, b->means, b->words, quick, in_whole_vectors(count));
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        int64_t more = quick[i];
        if (RARELY(more < 0))
            more = poisson_pick(&s->poisson, b->means[i], b->words[i], &r->random);
        b->fillers[i] = more;
        b->visits[i] += *drawn_before[i] += more;
    }
}

static int64_t fillers_of_mean(const skipper *s, run *r, double mean) {
    return mean > 0 ? poisson_pick(&s->poisson, mean, random_bits(&r->random), &r->random) : 0;
}

/* Up to and with the batch's active step `last`. */
static int64_t listed_steps(const skipper *s, const batch *b, size_t last) {
    int64_t listed = b->listed_before;
    for (size_t turn = 0, active = 0; active <= last; turn++) {
        listed += s->iid || b->labels[turn] >= CONTINUED ? 1 : 2;
        active += (size_t)(b->labels[turn] % CONTINUED) < s->active_count;
    }
    return listed;
}

/* The step of the batch's update `failed`. The overflow did not depend on what was drawn for later
 * times, so the fillers outstanding at its own time may be drawn afresh. */
static uint64_t step_of_overflow(const skipper *s, run *r, const filler_count *counts,
                                 const batch *b, size_t failed) {
    int64_t steps = listed_steps(s, b, failed);
    double outstanding = 0;
    for (size_t state = 0; state < s->states; state++) {
        steps += counts[state].fillers;
        outstanding += counts[state].rate * (b->times[failed] - counts[state].time);
    }
    for (size_t i = failed + 1; i < b->count; i++) {
        steps -= b->fillers[i];
        outstanding += b->means[i];
    }
    return r->step + (uint64_t)(steps + fillers_of_mean(s, r, outstanding));
}

/* The fillers' count is Poisson with mean `horizon`. By Bernstein's inequality it exceeds that by
 * 9.4 sqrt(horizon) + 30 with a probability below 1e-19, so the leg stays within `steps`. */
static leg begin_leg(const skipper *s, run *r, filler_count *counts, double steps) {
    double special = s->split.special, expected = steps * special;
    double specials = floor(fmin(steps / 4, expected + 3 * sqrt(expected) + 2));
    double most_listed = s->iid ? specials : 2 * specials + 1;
    double root = sqrt(4.7 * 4.7 + (steps - most_listed - 30)) - 4.7;
    bool is_special = !s->iid && random_uniform(&r->random) < special;
    for (size_t state = 0; state < s->states; state++)
        counts[state] = (filler_count){.rate = s->split.forgotten[state]};
    r->visits[r->state] += !s->iid;
    return (leg){.horizon = root * root,
                 .specials_left = (int64_t)specials,
                 .spacing = (1 - special) / special,
                 .drawn = s->table.rows[is_special ? FIRST_STATE_ROW + r->state : FORGET_ROW]};
}

/* Draws every outstanding filler, and leaves the run ready to go step by step. */
static void end_leg(const skipper *s, run *r, const leg *l, const filler_count *counts) {
    r->step += (uint64_t)l->listed;
    for (size_t state = 0; state < s->states; state++) {
        filler_count so_far = counts[state];
        so_far.fillers += fillers_of_mean(s, r, so_far.rate * (l->time - so_far.time));
        r->visits[state] += so_far.fillers;
        r->step += (uint64_t)so_far.fillers;
    }
    if (l->specials_left == AT_HORIZON) {
        r->state = choice_label(alias_draw(&s->table, s->table.rows[FORGOTTEN_ROW], &r->random));
    } else {
        r->state = l->state;
        r->visits[r->state] -= !s->iid;
    }
}

bool skip_locally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                  filler_count *counts, uint64_t target) {
    if (target - r->step < 72 + 2 * s->states)
        return false;
    r->tape->mark = (tape_mark){};
    leg l = begin_leg(s, r, counts, (double)(target - r->step));
    batch b;
    while (l.specials_left > 0 && !r->overflowed) {
        list_steps(s, r, &l, &b);
        draw_fillers(s, r, counts, &b);
        step_sizes_scattered(e->steps, b.visits, b.steps, in_whole_vectors(b.count));
        size_t done = loop(e, r, &(block){b.count, s->samples, {b.moves}, b.steps});
        if (r->overflowed)
            r->step = step_of_overflow(s, r, counts, &b, done - 1);
        job_poll(job);
    }
    if (!r->overflowed)
        end_leg(s, r, &l, counts);
    r->step = r->step < target ? r->step : target;
    return true;
}
