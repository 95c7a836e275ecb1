#include "simulate/simulation.h"

#include "rules/rule.h"
#include "simulate/exploration.h"
#include "simulate/weights.h"

/* A run never enters a terminal state, so those need no penalty. */
static double *penalties(job *job, const model *m) {
    double *penalty = nullptr;
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (!model_available(m, pair) && !m->terminal[pair / m->actions]) {
            penalty = penalty ? penalty : NEW(job, double, model_pairs(m));
            penalty[pair] = -INFINITY;
        }
    return penalty;
}

static void pad_features(job *job, const feature_map *map, learner *l) {
    const numbers *features = feature_row_at(map, 0).source;
    l->largest_feature = largest_size(features->value, features->count);
    l->features = features->value;
    if (l->width == map->width)
        return;
    size_t rows = features->count / map->width;
    double *padded = NEW(job, double, rows * l->width);
    copy_rows(padded, l->width, features->value, map->width, rows);
    l->features = padded;
}

static learner learner_of(job *job, const problem *p) {
    learner l = {.count = p->features.count,
                 .width = p->features.width,
                 .tabular = p->features.tabular,
                 .blocks = !p->features.tabular && p->features.width < p->features.count,
                 .actions = p->model->actions,
                 .eta =
                     p->has_reward_rate || p->rule->has_second_weights ? p->settings.eta.value : 0,
                 .lambda = p->settings.lambda.value,
                 .regularization = p->settings.regularization.value,
                 .penalty = p->rule->control ? penalties(job, p->model) : nullptr};
    if (p->rule->sampled->prepare)
        l.prepared = p->rule->sampled->prepare(job, p);
    if (!p->features.tabular) {
        l.width = (l.width + LANES - 1) / LANES * LANES;
        l.count = l.count / p->features.width * l.width;
    }
    if (!p->features.tabular && !p->rule->is_custom)
        pad_features(job, &p->features, &l);
    bool has_trace = l.lambda != 0 || (!l.tabular && !p->rule->control);
    l.room = has_trace || p->rule->has_second_weights || p->rule->is_custom
                 ? second_offset(l.count) + l.count
                 : l.count;
    return l;
}

static int loops_for_this_processor() {
#ifdef HAS_VECTOR_WIDTHS
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return AVX512_LOOPS;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return AVX2_LOOPS;
#endif
    return PLAIN_LOOPS;
}

simulation *simulation_new(job *job, const problem *p, observing wishes) {
    simulation *sim = NEW(job, simulation, 1);
    engine *e = &sim->engine;
    moves all = moves_of(job, p);
    sim->problem = p;
    sim->observing = wishes;
    sim->local = problem_has_local_weights(p);
    e->learner = learner_of(job, p);
    sim->follows = problem_follows_weights(p);
    e->exploration = exploration_of(p);
    e->steps = step_sizes_new(job, &p->settings.step_size);
    sim->loops = p->rule->sampled->loop_for(&e->learner) + loops_for_this_processor();
    if (schedule_is_constant(&p->settings.step_size)) {
        sim->constant_steps = NEW(job, double, BLOCK_SIZE);
        step_sizes_from(e->steps, 1, sim->constant_steps, BLOCK_SIZE);
    }
    choose_skipping(job, sim, &all);
    if (!sim->skipper || sim->local)
        e->walk = walk_of(job, &all);
    if (!sim->skipper || sim->skipper->samples != all.samples)
        job_free(job, all.samples);
    job_free(job, all.probability);
    job_free(job, all.start);
    return sim;
}

uint64_t next_log_spaced_step(uint64_t step) {
    /* 100 * 10^(k / 10), rounded as the preferred numbers are. */
    static const uint64_t PREFERRED[] = {100, 125, 160, 200, 250, 315, 400, 500, 630, 800};
    for (uint64_t decade = 1;; decade *= 10)
        for (size_t k = 0; k < sizeof PREFERRED / sizeof *PREFERRED; k++)
            if (PREFERRED[k] * decade / 100 > step)
                return PREFERRED[k] * decade / 100;
}

uint64_t simulation_next_stop(const simulation *sim, uint64_t step) {
    uint64_t spaced = next_log_spaced_step(step), even = (step / sim->stride + 1) * sim->stride;
    return spaced < even ? spaced : even;
}
