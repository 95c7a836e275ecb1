#include "simulate/simulation.h"

#include "rules/rule.h"
#include "simulate/weights.h"
#include "simulate/window.h"

static size_t feature_rows(const problem *p) {
    return p->features.of_pairs ? model_pairs(p->model) : p->model->states;
}

/* A run never enters a terminal state, so those need no penalty. */
static double *penalties(job *job, const model *m) {
    double *penalty = NULL;
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (!model_available(m, pair) && !m->terminal[pair / m->actions]) {
            penalty = penalty ? penalty : NEW(job, double, model_pairs(m));
            penalty[pair] = -INFINITY;
        }
    return penalty;
}

static void copy_rows(double *to, size_t to_width, const double *from, size_t from_width,
                      size_t rows) {
    size_t width = to_width < from_width ? to_width : from_width;
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_width, from + row * from_width, width * sizeof(double));
}

static void pad_features(job *job, const feature_map *map, learner *l) {
    const numbers *features = feature_row_at(map, 0).source;
    l->width = (map->width + LANES - 1) / LANES * LANES;
    l->count = map->count / map->width * l->width;
    l->largest_feature = largest_size(features->value, features->count);
    l->features = features->value;
    if (l->width == map->width)
        return;
    size_t rows = features->count / map->width;
    double *padded = NEW(job, double, rows * l->width);
    copy_rows(padded, l->width, features->value, map->width, rows);
    l->features = padded;
}

/* Between the weights as the user sees them and as a run stores them. */
static void copy_weights(const simulation *sim, double *to, const double *from, bool inward) {
    const feature_map *map = &sim->problem->features;
    size_t width = map->tabular ? map->count : map->width, blocks = map->count / width;
    size_t padded = sim->engine.learner.count / blocks;
    copy_rows(to, inward ? padded : width, from, inward ? width : padded, blocks);
}

static learner learner_of(job *job, const problem *p) {
    learner l = {.count = p->features.count,
                 .width = p->features.width,
                 .actions = p->model->actions,
                 .eta =
                     p->has_reward_rate || p->rule->has_second_weights ? p->settings.eta.value : 0,
                 .lambda = p->settings.lambda.value,
                 .regularization = p->settings.regularization.value,
                 .penalty = p->rule->control ? penalties(job, p->model) : NULL};
    if (!p->features.tabular)
        pad_features(job, &p->features, &l);
    l.room = l.lambda != 0 || p->rule->has_second_weights ? second_offset(&l) + l.count : l.count;
    return l;
}

simulation *simulation_new(job *job, const problem *p) {
    simulation *sim = NEW(job, simulation, 1);
    engine *e = &sim->engine;
    moves all = moves_of(job, p);
    sim->problem = p;
    sim->local = problem_has_local_weights(p);
    e->learner = learner_of(job, p);
    e->samples = all.samples;
    e->steps = step_sizes_new(job, &p->settings.step_size);
    sim->loop = p->rule->sampled->loop_for(&e->learner);
    if (schedule_is_constant(&p->settings.step_size)) {
        sim->constant_steps = NEW(job, double, BLOCK_SIZE);
        step_sizes_from(e->steps, 1, sim->constant_steps, BLOCK_SIZE);
    }
    choose_skipping(job, sim, &all);
    if (!sim->skipper || sim->local)
        e->walk = walk_table(job, &all);
    job_free(job, all.probability);
    job_free(job, all.start);
    return sim;
}

runner *runner_new(job *job, const simulation *sim) {
    runner *r = NEW(job, runner, 1);
    r->simulation = sim;
    r->run.random.pool = NEW(job, random_pool, 1);
    r->run.weights = NEW(job, double, sim->engine.learner.room + 1);
    if (sim->local)
        r->run.visits = NEW(job, int64_t, feature_rows(sim->problem));
    if (sim->problem->settings.n_step > 1)
        r->run.window = window_new(job, sim->problem->settings.n_step);
    if (simulation_skips_locally(sim))
        r->scratch = NEW(job, filler_count, sim->problem->model->states);
    return r;
}

void runner_start(runner *r, uint64_t seed, starting_point from) {
    const simulation *sim = r->simulation;
    run *now = &r->run;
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
    if (sim->local)
        memset(now->visits, 0, feature_rows(sim->problem) * sizeof *now->visits);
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

void runner_advance(job *job, runner *r, uint64_t target) {
    const simulation *sim = r->simulation;
    if (sim->skipper && !sim->local && !r->run.overflowed)
        skip_globally(job, &sim->engine, sim->loop, sim->skipper, &r->run, target);
    for (bool far = simulation_skips_locally(sim); far && !r->run.overflowed;)
        far = skip_locally(job, &sim->engine, sim->loop, sim->skipper, &r->run, r->scratch, target);
    walk_to(job, sim, &r->run, target);
}

void runner_weights(const runner *r, double *weights) {
    copy_weights(r->simulation, weights, r->run.weights, false);
    multiply_all(weights, r->run.scalars.scale, r->simulation->problem->features.count);
}

double runner_reward_rate(const runner *r) {
    return r->run.scalars.reward_rate / (double)r->simulation->problem->settings.n_step;
}
