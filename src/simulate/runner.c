#include "simulate/simulation.h"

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

static void prepare_choices(job *job, const simulation *sim, run *r) {
    const model *m = sim->problem->model;
    r->likely = NEW(job, guess, m->states);
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (model_available(m, pair))
            r->likely[pair / m->actions] = (guess){sim->engine.walk.pair_rows[pair], pair};
    r->listed = NEW(job, uint32_t, m->actions);
    r->values = NEW(job, double, m->actions + 3);
}

runner *runner_new(job *job, const simulation *sim) {
    const settings *s = &sim->problem->settings;
    runner *r = NEW(job, runner, 1);
    r->simulation = sim;
    for (run *each = r->runs; each < r->runs + GROUP_SIZE; each++) {
        each->random.pool = NEW(job, random_pool, 1);
        each->weights = NEW(job, double, sim->engine.learner.room + LANES);
        each->visits = NEW(job, int64_t, counted_rows(sim));
        each->window = s->n_step > 1 ? window_new(job, s->n_step) : nullptr;
        each->tape = tape_new(job, &sim->engine.walk);
        if (sim->follows)
            prepare_choices(job, sim, each);
    }
    if (simulation_skips_locally(sim))
        r->scratch = NEW(job, filler_count, sim->problem->model->states);
    return r;
}

static void pass_moves(const simulation *sim, run *r, const move *moves, size_t count) {
    r->tape->mark.place += count;
    r->state = moves[count - 1].next;
    double earned = r->earned;
    for (size_t i = 0; sim->observing.rewards && i < count; i++)
        earned += sample_of(sim->engine.walk.samples, moves[i]).reward;
    r->earned = earned;
}

/* Draws the n - 1 steps that precede the first update, so that every later step makes one. */
static void fill_window(const simulation *sim, run *r) {
    const walk *w = &sim->engine.walk;
    window_clear(r->window);
    for (size_t i = 1, count = 0; i < sim->problem->settings.n_step; i++) {
        const move *next = tape_ahead(r->tape, w, r->state, &r->random, &count);
        window_slide(r->window, sample_of(w->samples, *next));
        pass_moves(sim, r, next, 1);
    }
    r->earned = 0;
}

static void start_run(const simulation *sim, run *now, uint64_t seed, starting_point from) {
    memset(now, 0, offsetof(run, random));
    now->random = generator_of_seed(now->random.pool, seed);
    now->scalars.reward_rate = from.reward_rate * (double)sim->problem->settings.n_step;
    now->scalars.scale = now->scalars.second_scale = 1;
    now->tape->mark = (tape_mark){};
    memset(now->weights, 0, sim->engine.learner.room * sizeof(double));
    copy_weights(sim, now->weights, from.weights, true);
    memset(now->visits, 0, counted_rows(sim) * sizeof *now->visits);
    if (sim->skipper && !sim->local) {
        const alias_table *table = &sim->skipper->table;
        choice start = alias_draw(table, table->rows[START_ROW], &now->random);
        now->drawn = choice_relabelled(start, IDLE);
    } else {
        now->state = walk_start(&sim->engine.walk, &now->random);
    }
    if (now->window)
        fill_window(sim, now);
}

void runner_start(runner *r, uint64_t first_seed, size_t count, starting_point from) {
    r->count = count;
    for (size_t i = 0; i < count; i++)
        start_run(r->simulation, r->runs + i, first_seed + i, from);
}

/* An overflow ends the run, so visits that are counted past it do no harm. */
static void steps_by_visits(const engine *e, run *r, const block *b, double *steps) {
    int64_t visits[BLOCK_SIZE];
    for (size_t i = 0; i < b->count; i++)
        visits[i] = ++r->visits[sample_of(b->samples, b->moves[0][i]).row];
    step_sizes_scattered(e->steps, visits, steps, b->count);
}

/* Takes one run, or a whole group that is in step, at most `most` steps further. */
static void walk_block(const simulation *sim, run *runs, size_t count, uint64_t most) {
    const engine *e = &sim->engine;
    double steps[BLOCK_SIZE];
    block b = {.count = most < BLOCK_SIZE ? most : BLOCK_SIZE,
               .samples = e->walk.samples,
               .steps = sim->constant_steps ? sim->constant_steps : steps};
    for (size_t k = 0, ahead = 0; k < count && !sim->follows; k++) {
        b.moves[k] = tape_ahead(runs[k].tape, &e->walk, runs[k].state, &runs[k].random, &ahead);
        b.count = ahead < b.count ? ahead : b.count;
    }
    if (sim->local && sim->follows)
        b.steps = nullptr;
    else if (sim->local)
        steps_by_visits(e, runs, &b, steps);
    else if (!sim->constant_steps)
        step_sizes_from(e->steps, runs->step + 1, steps, b.count);
    block_loop *loop = sim->follows ? sim->loops->following
                       : count > 1  ? sim->loops->group
                                    : sim->loops->alone;
    size_t done = runs->window ? window_block(e, loop, runs, b) : loop(e, runs, &b);
    for (size_t k = 0; k < count; k++) {
        runs[k].step += done;
        if (b.moves[k])
            pass_moves(sim, runs + k, b.moves[k], done);
    }
}

static bool are_in_step(const run *runs, size_t count) {
    for (size_t k = 0; k < count; k++)
        if (runs[k].overflowed || runs[k].step != runs->step)
            return false;
    return true;
}

static void walk_to(job *job, const simulation *sim, run *runs, size_t count, uint64_t target) {
    while (runs->step < target && are_in_step(runs, count)) {
        walk_block(sim, runs, count, target - runs->step);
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
            far = skip_locally(job, &sim->engine, sim->loops->alone, sim->skipper, r,
                               group->scratch, stop);
        walk_to(job, sim, r, 1, stop);
    }
}

void runner_advance(job *job, runner *r, uint64_t target) {
    const simulation *sim = r->simulation;
    bool share_steps = !sim->skipper && !sim->local && !sim->follows && !r->runs->window;
    if (r->count == GROUP_SIZE && sim->loops->group && share_steps)
        walk_to(job, sim, r->runs, GROUP_SIZE, target);
    for (run *each = r->runs; each < r->runs + r->count; each++)
        if (!sim->skipper)
            walk_to(job, sim, each, 1, target);
        else if (sim->local)
            skip_locally_to(job, r, each, target);
        else if (!each->overflowed && each->step < target)
            skip_globally(job, &sim->engine, sim->loops->alone, sim->skipper, each, target);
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
    size_t count = r->simulation->problem->features.count;
    multiply_all(weights, now->scalars.scale, count);
    const double *trace = now->weights + second_offset(r->simulation->engine.learner.count);
    for (size_t i = 0; now->scalars.pending != 0 && i < count; i++)
        weights[i] += now->scalars.pending * trace[i];
}

/* ---- Saving. A change here, or in how a run draws, is a new version of docs/checkpoints.md. ----
 */

static void pass_tape_mark(fields *f, tape_mark *mark) {
    pass_array(f, mark->random, sizeof mark->random / sizeof(uint64_t));
    mark->drawn = pass_word(f, mark->drawn);
    uint32_t *counts[] = {&mark->origin, &mark->length, &mark->tracks, &mark->track, &mark->place};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        *counts[i] = (uint32_t)pass_word(f, *counts[i]);
}

static size_t pass_run(fields f, const runner *r, size_t member) {
    run *now = (run *)r->runs + member;
    now->step = pass_word(&f, now->step);
    now->overflowed = pass_word(&f, now->overflowed);
    now->state = (uint32_t)pass_word(&f, now->state);
    now->drawn = pass_word(&f, now->drawn);
    now->reached = pass_word(&f, now->reached);
    double *reals[] = {&now->earned,
                       &now->scalars.reward_rate,
                       &now->scalars.scale,
                       &now->scalars.follow_on,
                       &now->scalars.trace_bound,
                       &now->scalars.second_scale,
                       &now->scalars.pending};
    now->scalars.trace_age = pass_word(&f, now->scalars.trace_age);
    static_assert(sizeof(scalars) == 7 * sizeof(double), "each of the scalars must be saved");
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        pass_array(&f, reals[i], 1);
    random_pool *pool = now->random.pool;
    now->random.left = pass_word(&f, now->random.left);
    pass_array(&f, pool->words, POOL_SIZE);
    pass_array(&f, pool->state, sizeof pool->state / (sizeof(uint64_t)));
    pool->refills = pass_word(&f, pool->refills);
    pass_tape_mark(&f, &now->tape->mark);
    pass_array(&f, now->weights, r->simulation->engine.learner.room);
    pass_array(&f, now->visits, counted_rows(r->simulation));
    if (now->window)
        pass_window(&f, now->window);
    return f.size;
}

size_t runner_state_size(const runner *r) { return pass_run(fields_measured(), r, 0); }

void runner_save(const runner *r, size_t member, void *bytes) {
    pass_run(fields_saved_to(bytes), r, member);
}

static bool may_be_in(const model *m, uint32_t state) {
    return state < m->states && !m->terminal[state];
}

/* The loops use these fields as indices, unchecked. */
static bool run_is_possible(const simulation *sim, const run *r) {
    const model *m = sim->problem->model;
    const tape_mark *mark = &r->tape->mark;
    for (size_t row = 0; row < counted_rows(sim); row++)
        if ((uint64_t)r->visits[row] > r->step)
            return false;
    bool has_trace = sim->engine.learner.room > sim->engine.learner.count;
    return (has_trace || r->scalars.pending == 0) && r->random.left <= POOL_SIZE &&
           streams_are_alive(r->random.pool->state) &&
           tape_mark_is_possible(mark, &sim->engine.walk) &&
           (!mark->tracks || may_be_in(m, mark->origin)) &&
           (!r->window || window_is_possible(r->window, m->states)) &&
           (sim->skipper && !sim->local
                ? r->reached >= r->step && draw_is_possible(sim->skipper, r->drawn)
                : may_be_in(m, r->state));
}

bool runner_restore(runner *r, size_t member, uint64_t step, const void *bytes) {
    run *now = r->runs + member;
    pass_run(fields_loaded_from(bytes), r, member);
    if (now->step != step || now->overflowed || !run_is_possible(r->simulation, now))
        return false;
    tape_redraw(now->tape, &r->simulation->engine.walk, &now->random);
    return true;
}
