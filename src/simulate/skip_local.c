/* Under a local clock, idle visits count too. A leg of the run is laid out in continuous time, with
 * the steps from a forgotten state that forget again ("fillers") at rate 1. Each state's fillers
 * are then a Poisson process of its own, which is drawn only when that state's count is needed. All
 * other steps are listed one by one. */
#include "simulate/skipping.h"

typedef struct leg {
    double horizon;      /* the leg ends at this time, */
    int64_t most_listed; /* or with the special step that brings the listed ones to this many */
    double time;
    int64_t listed, fillers;
    uint32_t state; /* after the last listed step */
    choice drawn;
} leg;

typedef struct special_step {
    const sample *taken;
    double time;
    int64_t listed; /* up to and with this one */
    int64_t active;
} special_step;

/* Each stage is a short loop of its own, so that the processor overlaps many of its turns. */
typedef struct batch {
    size_t special_count;
    special_step specials[BLOCK_SIZE];
    sample restarted[BLOCK_SIZE];

    size_t count; /* of the active ones among them */
    const special_step *actives[BLOCK_SIZE];
    const sample *samples[BLOCK_SIZE];
    double means[BLOCK_SIZE], steps[BLOCK_SIZE];
    int64_t fillers[BLOCK_SIZE], visits[BLOCK_SIZE];
} batch;

/* Until the leg is over or the batch is full. */
NOT_INLINED void draw_special_steps(const skipper *s, const sample *samples, run *r, leg *l,
                                    batch *out) {
    const alias_table table = s->table;
    const choice forget_row = table.rows[FORGET_ROW];
    const fixed_row fresh = fixed_row_of(&table, table.rows[FRESH_ROW]);
    const double spacing = (1 - s->split.special) / s->split.special, horizon = l->horizon;
    const int64_t forgetting_steps = !s->iid, most_listed = l->most_listed;
    generator random = r->random;
    choice drawn = l->drawn;
    double time = l->time;
    int64_t listed = l->listed;
    size_t count = 0;
    for (; count < BLOCK_SIZE && listed < most_listed; count++) {
        if (RARELY(!same_row(drawn, forget_row))) {
            drawn = alias_draw(&table, drawn, &random);
        } else {
            listed += forgetting_steps;
            time += spacing * random_exponential(&s->layers, &random);
            if (RARELY(!(time < horizon))) {
                time = horizon;
                break;
            }
            drawn = fixed_pick(&fresh, random_bits(&random), &random);
        }
        if (RARELY(choice_label(drawn) == NO_STEP))
            drawn = alias_draw(&table, drawn, &random);
        uint32_t label = choice_label(drawn);
        special_step *step = &out->specials[count];
        *step = (special_step){&samples[label % IDLE], time, ++listed, label < IDLE};
        if (RARELY(!same_row(drawn, forget_row)) && step->taken->next == RESTART) {
            drawn = alias_draw(&table, drawn, &random);
            out->restarted[count] = *step->taken;
            out->restarted[count].next = choice_label(drawn);
            step->taken = &out->restarted[count];
        }
    }
    out->special_count = count;
    r->random = random;
    l->drawn = drawn;
    l->time = time;
    l->listed = listed;
}

/* Keeps for each active step the mean of the fillers that its state
 * has had since it was last looked at. */
static void pick_active_steps(const skipper *s, double *looked, batch *b) {
    size_t count = 0;
    for (size_t i = 0; i < b->special_count; i++) {
        b->actives[count] = &b->specials[i];
        count += (size_t)b->specials[i].active;
    }
    for (size_t i = 0; i < count; i++) {
        size_t state = (b->samples[i] = b->actives[i]->taken)->row;
        b->means[i] = s->split.forgotten[state] * (b->actives[i]->time - looked[state]);
        looked[state] = b->actives[i]->time;
    }
    b->count = count;
}

NOT_INLINED void draw_fillers(const skipper *s, run *r, leg *l, batch *b) {
    const poisson_table poisson = s->poisson;
    generator random = r->random;
    int64_t total = 0;
    for (size_t i = 0, count = b->count; i < count; i++)
        total += b->fillers[i] = random_poisson(&poisson, b->means[i], &random);
    if (b->count < BLOCK_SIZE)
        b->fillers[b->count] = 0; /* idle steps after the last active one read it */
    l->fillers += total;
    r->random = random;
}

/* A gap in `listed` is a step that forgot the state. */
NOT_INLINED void count_visits(int64_t *visits, leg *l, int64_t listed, batch *b) {
    uint32_t state = l->state;
    size_t place = 0;
    for (size_t i = 0, count = b->special_count; i < count; i++) {
        const special_step step = b->specials[i];
        visits[state] += step.listed - listed - 1;
        /* Written for an idle step too, and then overwritten: a branch would often be missed. */
        b->visits[place] = visits[step.taken->row] += 1 + (b->fillers[place] & -step.active);
        place += (size_t)step.active;
        state = step.taken->next;
        listed = step.listed;
    }
    visits[state] += l->listed - listed;
    l->state = state;
}

static int64_t fillers_of_mean(const skipper *s, run *r, double mean) {
    return mean > 0 ? random_poisson(&s->poisson, mean, &r->random) : 0;
}

/* The step of the batch's update `failed`. The overflow did not depend on what was drawn for later
 * times, so the fillers outstanding at its own time may be drawn afresh. */
static uint64_t step_of_overflow(const skipper *s, run *r, const leg *l, const double *looked,
                                 const batch *b, size_t failed) {
    const special_step *step = b->actives[failed];
    int64_t fillers = l->fillers;
    double outstanding = 0;
    for (size_t state = 0; state < s->states; state++)
        outstanding += s->split.forgotten[state] * (step->time - looked[state]);
    for (size_t i = failed + 1; i < b->count; i++) {
        fillers -= b->fillers[i];
        outstanding += b->means[i];
    }
    return r->step + (uint64_t)(step->listed + fillers + fillers_of_mean(s, r, outstanding));
}

/* The fillers' count is Poisson with mean `horizon`. By Bernstein's inequality it exceeds that by
 * 9.4 sqrt(horizon) + 30 with a probability below 1e-19, so the leg stays within `steps`. */
static leg begin_leg(const skipper *s, run *r, double steps) {
    double special = s->split.special;
    double listed = steps * (s->iid ? special : special * (2 - special));
    listed = floor(fmin(steps / 2, listed + 3 * sqrt(listed) + 2));
    double root = sqrt(4.7 * 4.7 + (steps - (listed + 1) - 30)) - 4.7;
    bool is_special = !s->iid && random_uniform(&r->random) < special;
    return (leg){.horizon = root * root,
                 .most_listed = (int64_t)listed,
                 .state = r->state,
                 .drawn = s->table.rows[is_special ? FIRST_STATE_ROW + r->state : FORGET_ROW]};
}

/* Draws every outstanding filler, and leaves the run ready to go step by step. */
static void end_leg(const engine *e, const skipper *s, run *r, const leg *l, const double *looked) {
    r->step += (uint64_t)(l->listed + l->fillers);
    for (size_t state = 0; state < s->states; state++) {
        int64_t more = fillers_of_mean(s, r, s->split.forgotten[state] * (l->time - looked[state]));
        r->visits[state] += more;
        r->step += (uint64_t)more;
    }
    r->state = l->time < l->horizon
                   ? l->state
                   : choice_label(alias_draw(&s->table, s->table.rows[FORGOTTEN_ROW], &r->random));
    r->drawn = e->walk.rows[walk_row(s->iid, r->state)];
}

bool skip_locally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                  double *looked, uint64_t target) {
    if (target - r->step < 72 + 2 * s->states)
        return false;
    memset(looked, 0, s->states * sizeof *looked);
    leg l = begin_leg(s, r, (double)(target - r->step));
    batch b;
    while (l.time < l.horizon && l.listed < l.most_listed && !r->overflowed) {
        int64_t listed = l.listed;
        draw_special_steps(s, e->samples, r, &l, &b);
        pick_active_steps(s, looked, &b);
        draw_fillers(s, r, &l, &b);
        count_visits(r->visits, &l, listed, &b);
        step_sizes_scattered(e->steps, b.visits, b.steps, b.count);
        size_t done = loop(e, r, (block){.count = b.count, .samples = b.samples, .steps = b.steps});
        r->overflowed = done < b.count;
        if (r->overflowed)
            r->step = step_of_overflow(s, r, &l, looked, &b, done);
        job_poll(job);
    }
    if (!r->overflowed)
        end_leg(e, s, r, &l, looked);
    r->step = r->step < target ? r->step : target;
    return true;
}
