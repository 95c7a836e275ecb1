#include "simulate/simulation.h"

#include "simulate/weights.h"
#include "simulate/window.h"

struct runner {
    const simulation *simulation;
    size_t count;
    run runs[GROUP_SIZE];
    filler_count *scratch;
};

/* Between the weights as the user sees them and as a run stores them. */
static void copy_weights(const simulation *sim, double *to, const double *from, bool inward) {
    const feature_map *map = &sim->problem->features;
    size_t width = map->tabular ? map->count : map->width, blocks = map->count / width;
    size_t padded = sim->engine.learner.count / blocks;
    copy_rows(to, inward ? padded : width, from, inward ? width : padded, blocks);
}

static size_t counted_rows(const simulation *sim) {
    const problem *p = sim->problem;
    return !sim->local ? 0 : p->features.of_pairs ? model_pairs(p->model) : p->model->states;
}

runner *runner_new(job *job, const simulation *sim) {
    const settings *s = &sim->problem->settings;
    runner *r = NEW(job, runner, 1);
    r->simulation = sim;
    for (run *each = r->runs; each < r->runs + GROUP_SIZE; each++) {
        each->random.pool = NEW(job, random_pool, 1);
        each->weights = NEW(job, double, sim->engine.learner.room + 1);
        each->visits = NEW(job, int64_t, counted_rows(sim));
        each->window = s->n_step > 1 ? window_new(job, s->n_step) : NULL;
    }
    if (simulation_skips_locally(sim))
        r->scratch = NEW(job, filler_count, sim->problem->model->states);
    return r;
}

static void start_run(const simulation *sim, run *now, uint64_t seed, starting_point from) {
    *now =
        (run){.random = generator_of_seed(now->random.pool, seed),
              .scalars = {.reward_rate = from.reward_rate * (double)sim->problem->settings.n_step,
                          .scale = 1,
                          .bound = INFINITY},
              .weights = now->weights,
              .visits = now->visits,
              .window = now->window};
    memset(now->weights, 0, sim->engine.learner.room * sizeof(double));
    copy_weights(sim, now->weights, from.weights, true);
    memset(now->visits, 0, counted_rows(sim) * sizeof *now->visits);
    if (sim->skipper && !sim->local) {
        const alias_table *table = &sim->skipper->table;
        choice start = alias_draw(table, table->rows[START_ROW], &now->random);
        now->drawn = choice_relabelled(start, IDLE);
    } else {
        const alias_table *table = &sim->engine.walk;
        now->drawn = alias_draw(table, table->rows[WALK_START_ROW], &now->random);
        now->state = choice_label(now->drawn);
    }
    if (now->window)
        window_start(&sim->engine, now);
}

void runner_start(runner *r, uint64_t first_seed, size_t count, starting_point from) {
    r->count = count;
    for (size_t i = 0; i < count; i++)
        start_run(r->simulation, r->runs + i, first_seed + i, from);
}

static void walk_to(job *job, const simulation *sim, run *r, uint64_t target) {
    double steps[BLOCK_SIZE];
    while (r->step < target && !r->overflowed) {
        block next = {.count = target - r->step < BLOCK_SIZE ? target - r->step : BLOCK_SIZE,
                      .steps = sim->constant_steps};
        if (!sim->local && !sim->constant_steps) {
            step_sizes_from(sim->engine.steps, r->step + 1, steps, next.count);
            next.steps = steps;
        }
        size_t done = r->window ? window_block(&sim->engine, sim->loop, r, next)
                                : sim->loop(&sim->engine, r, next);
        r->overflowed = done < next.count;
        r->step += done + r->overflowed;
        job_poll(job);
    }
}

/* Where the legs end changes the bits, so they end at every stop, whatever the caller's targets. */
static void skip_locally_to(job *job, const runner *group, run *r, uint64_t target) {
    const simulation *sim = group->simulation;
    while (r->step < target && !r->overflowed) {
        uint64_t stop = simulation_next_stop(sim, r->step);
        stop = stop < target ? stop : target;
        for (bool far = true; far && !r->overflowed;)
            far = skip_locally(job, &sim->engine, sim->loop, sim->skipper, r, group->scratch, stop);
        walk_to(job, sim, r, stop);
    }
}

void runner_advance(job *job, runner *r, uint64_t target) {
    const simulation *sim = r->simulation;
    for (run *each = r->runs; each < r->runs + r->count; each++)
        if (!sim->skipper)
            walk_to(job, sim, each, target);
        else if (sim->local)
            skip_locally_to(job, r, each, target);
        else if (!each->overflowed && each->step < target)
            skip_globally(job, &sim->engine, sim->loop, sim->skipper, each, target);
}

run_status runner_status(const runner *r, size_t member) {
    const simulation *sim = r->simulation;
    const run *now = r->runs + member;
    return (run_status){now->step, now->overflowed,
                        now->scalars.reward_rate / (double)sim->problem->settings.n_step,
                        sim->observing.rewards && !sim->skipper ? now->earned : NAN};
}

void runner_weights(const runner *r, size_t member, double *weights) {
    const run *now = r->runs + member;
    copy_weights(r->simulation, weights, now->weights, false);
    multiply_all(weights, now->scalars.scale, r->simulation->problem->features.count);
}

/* ---- Saving ---- */

typedef struct part {
    void *place;
    size_t size;
} part;

enum { PARTS = 6 };

static void list_parts(const runner *r, size_t member, part *parts) {
    const simulation *sim = r->simulation;
    run *now = (run *)r->runs + member;
    part all[PARTS] = {{now, offsetof(run, random)},
                       {&now->random.left, sizeof now->random.left},
                       {now->random.pool, sizeof(random_pool)},
                       {now->weights, sim->engine.learner.room * sizeof(double)},
                       {now->visits, counted_rows(sim) * sizeof(int64_t)},
                       {now->window, now->window ? window_size(now->window) : 0}};
    memcpy(parts, all, sizeof all);
}

size_t runner_state_size(const runner *r) {
    part parts[PARTS];
    list_parts(r, 0, parts);
    size_t size = 0;
    for (size_t i = 0; i < PARTS; i++)
        size += parts[i].size;
    return size;
}

void runner_save(const runner *r, size_t member, void *bytes) {
    part parts[PARTS];
    list_parts(r, member, parts);
    for (size_t i = 0; i < PARTS; i++)
        if (parts[i].size)
            bytes = mempcpy(bytes, parts[i].place, parts[i].size);
}

void runner_restore(runner *r, size_t member, const void *bytes) {
    part parts[PARTS];
    list_parts(r, member, parts);
    const char *next = bytes;
    for (size_t i = 0; i < PARTS; next += parts[i++].size)
        if (parts[i].size)
            memcpy(parts[i].place, next, parts[i].size);
}
