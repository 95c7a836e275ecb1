#include "experiment/group.h"

#include "base/fields.h"

enum { MEAN_STRIDE = 256 };

struct group {
    const cell_tables *cell;
    runner *sampled;
    mean_run *mean;
    bool mean_overflowed;
    double *mean_weights;
};

group *group_new(job *job, const cell_tables *cell) {
    group *g = NEW(job, group, 1);
    g->cell = cell;
    if (cell->simulation) {
        g->sampled = runner_new(job, cell->simulation);
    } else {
        g->mean = mean_run_new(job, cell->problem);
        g->mean_weights = NEW(job, double, cell->problem->features.count);
    }
    return g;
}

void group_start(group *g, uint64_t first_seed, size_t count) {
    if (g->sampled)
        runner_start(g->sampled, first_seed, count, g->cell->start);
}

uint64_t group_next_stop(const group *g, uint64_t step) {
    return g->sampled ? simulation_next_stop(g->cell->simulation, step) : step + MEAN_STRIDE;
}

void group_advance(job *job, group *g, uint64_t target) {
    if (g->sampled)
        runner_advance(job, g->sampled, target);
    else
        g->mean_overflowed = mean_run_advance(job, g->mean, target);
}

run_status group_status(const group *g, size_t member) {
    if (g->sampled)
        return runner_status(g->sampled, member);
    return (run_status){.step = mean_run_step(g->mean),
                        .overflowed = g->mean_overflowed,
                        .reward_rate = mean_run_weights(g->mean, g->mean_weights)};
}

void group_weights(const group *g, size_t member, double *weights) {
    if (g->sampled)
        runner_weights(g->sampled, member, weights);
    else
        mean_run_weights(g->mean, weights);
}

const double *group_coordinates(const group *g) { return mean_run_coordinates(g->mean); }

static size_t pass_coordinates(fields f, const group *g) {
    pass_array(&f, (double *)group_coordinates(g), mean_run_dynamics(g->mean)->size);
    return f.size;
}

size_t group_state_size(const group *g) {
    return g->sampled ? runner_state_size(g->sampled) : pass_coordinates(fields_measured(), g);
}

void group_save(const group *g, size_t member, void *state) {
    if (g->sampled)
        runner_save(g->sampled, member, state);
    else
        pass_coordinates(fields_saved_to(state), g);
}

bool group_restore(group *g, size_t member, uint64_t step, const void *state) {
    if (g->sampled)
        return runner_restore(g->sampled, member, step, state);
    pass_coordinates(fields_loaded_from(state), g);
    mean_run_set_step(g->mean, step);
    return true;
}
