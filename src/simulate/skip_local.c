/* Under a local clock, idle visits count too. A leg of the run is laid out in continuous time, with
 * the steps from a forgotten state that forget again ("fillers") at rate 1. Each state's fillers
 * are then a Poisson process of its own, which is drawn only when that state's count is needed. All
 * other steps are listed one by one. */
#include "simulate/poisson.h"
#include "simulate/skipping.h"

typedef struct leg {
    double horizon;      /* the leg ends at this time, */
    int64_t most_listed; /* or with the special step that brings the listed ones to this many */
    double time;
    int64_t listed, fillers;
    double drawn_mean; /* the mean of the fillers drawn so far */
    uint32_t state;    /* after the last listed step */
    choice drawn;
} leg;

typedef struct events {
    const sample *samples[BLOCK_SIZE];
    double times[BLOCK_SIZE], steps[BLOCK_SIZE];
    int64_t visits[BLOCK_SIZE], listed[BLOCK_SIZE]; /* both without fillers, and with the event */
    int64_t fillers[BLOCK_SIZE];                    /* as the leg's, just after the event */
    double drawn_mean[BLOCK_SIZE];
    sample restarted[BLOCK_SIZE];
} events;

static bool leg_is_over(const leg *l) {
    return l->time >= l->horizon || l->listed >= l->most_listed;
}

/* Lists steps until the leg is over or a block of them is active. Returns how many are. */
EVERY_WIDTH static size_t list_steps(const skipper *s, const sample *samples, run *r, leg *whole,
                                     events *out) {
    const alias_table table = s->table;
    const choice forget_row = table.rows[FORGET_ROW], fresh_row = table.rows[FRESH_ROW];
    const double spacing = (1 - s->split.special) / s->split.special;
    const int64_t forgetting_steps = !s->iid;
    int64_t *visits = r->visits;
    generator random = r->random;
    leg l = *whole;
    size_t count = 0;
    while (count < BLOCK_SIZE && l.listed < l.most_listed) {
        if (RARELY(!same_row(l.drawn, forget_row))) {
            l.drawn = alias_draw(&table, l.drawn, &random);
        } else {
            visits[l.state] += forgetting_steps;
            l.listed += forgetting_steps;
            l.time += spacing * random_exponential(&s->layers, &random);
            if (!(l.time < l.horizon)) {
                l.time = l.horizon;
                break;
            }
            l.drawn = alias_draw(&table, fresh_row, &random);
            if (RARELY(choice_label(l.drawn) == NO_STEP))
                l.drawn = alias_draw(&table, l.drawn, &random);
        }
        uint32_t label = choice_label(l.drawn);
        const sample *taken = &samples[label % IDLE];
        if (RARELY(taken->next == RESTART)) {
            l.drawn = alias_draw(&table, l.drawn, &random);
            out->restarted[count] = *taken;
            out->restarted[count].next = choice_label(l.drawn);
            taken = &out->restarted[count];
        }
        l.state = taken->next;
        /* Written for an idle step too, and then overwritten: a branch would often be missed. */
        out->samples[count] = taken;
        out->times[count] = l.time;
        out->visits[count] = ++visits[taken->row];
        out->listed[count] = ++l.listed;
        count += label < IDLE;
    }
    r->random = random;
    *whole = l;
    return count;
}

/* Draws the fillers that each event's state has had since it was last looked at. */
EVERY_WIDTH static void count_visits(const skipper *s, const step_sizes *steps, run *r, leg *l,
                                     lazy_count *lazy, events *next, size_t count) {
    const alias_table poisson = s->poisson;
    generator random = r->random;
    int64_t fillers = l->fillers;
    double drawn_mean = l->drawn_mean;
    for (size_t i = 0; i < count; i++) {
        size_t state = next->samples[i]->row;
        double mean = s->split.forgotten[state] * (next->times[i] - lazy[state].looked);
        int64_t more = random_poisson(&poisson, mean, &random);
        lazy[state] = (lazy_count){next->times[i], lazy[state].visits + more};
        next->visits[i] += lazy[state].visits;
        next->fillers[i] = fillers += more;
        next->drawn_mean[i] = drawn_mean += mean;
    }
    for (size_t i = 0; i < count; i++)
        next->steps[i] = step_size_at(steps, (double)next->visits[i]);
    l->fillers = fillers;
    l->drawn_mean = drawn_mean;
    r->random = random;
}

static int64_t fillers_of_mean(const skipper *s, run *r, double mean) {
    return mean > 0 ? random_poisson(&s->poisson, mean, &r->random) : 0;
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
static void end_leg(const engine *e, const skipper *s, run *r, const leg *l, lazy_count *lazy) {
    r->step += (uint64_t)(l->listed + l->fillers);
    for (size_t state = 0; state < s->states; state++) {
        double mean = s->split.forgotten[state] * (l->time - lazy[state].looked);
        int64_t more = fillers_of_mean(s, r, mean);
        r->visits[state] += lazy[state].visits + more;
        r->step += (uint64_t)more;
    }
    r->state = l->time < l->horizon
                   ? l->state
                   : choice_label(alias_draw(&s->table, s->table.rows[FORGOTTEN_ROW], &r->random));
    r->drawn = e->walk.rows[walk_row(s->iid, r->state)];
}

bool skip_locally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                  lazy_count *scratch, uint64_t target) {
    if (target - r->step < 72 + 2 * s->states)
        return false;
    memset(scratch, 0, s->states * sizeof *scratch);
    leg l = begin_leg(s, r, (double)(target - r->step));
    events next;
    while (!leg_is_over(&l) && !r->overflowed) {
        size_t count = list_steps(s, e->samples, r, &l, &next);
        count_visits(s, e->steps, r, &l, scratch, &next, count);
        size_t done = loop(e, r, (block){count, next.samples, next.steps});
        if (done < count) {
            /* The overflow did not depend on the fillers still undrawn at its time. */
            int64_t undrawn = fillers_of_mean(s, r, next.times[done] - next.drawn_mean[done]);
            r->step += (uint64_t)(next.listed[done] + next.fillers[done] + undrawn);
            r->overflowed = true;
        }
        job_poll(job);
    }
    if (!r->overflowed)
        end_leg(e, s, r, &l, scratch);
    r->step = r->step < target ? r->step : target;
    return true;
}
