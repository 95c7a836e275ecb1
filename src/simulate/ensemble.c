#include "simulate/ensemble.h"

#include <stdatomic.h>

static const char STAGE[] = "simulating";
enum { TASKS_PER_THREAD = 64, MEAN_STRIDE = 256 };

typedef struct ensemble {
    const simulation *simulation;
    starting_point start;
    record_steps grid;
    run_result *results;
    size_t seeds, tasks;
    atomic_size_t progress; /* in strides of 1 / PARTS of a run */
} ensemble;

enum { PARTS = 1 << 16 };

static uint64_t toward(uint64_t target, uint64_t step, uint64_t stride) {
    return target - step < stride ? target : step + stride;
}

static void keep_record(const problem *p, uint64_t step, double reward_rate, double *scratch,
                        run_result *result) {
    result->last = record_of(p, step, result->weights, reward_rate, scratch);
    if (result->records)
        result->records[result->record_count++] = result->last;
}

static void report(job *worker, ensemble *all, size_t *reported, size_t parts) {
    size_t done = atomic_fetch_add(&all->progress, parts - *reported) + (parts - *reported);
    *reported = parts;
    job_progress(worker, STAGE, (double)done / PARTS / (double)all->seeds);
}

static void run_seed(job *worker, ensemble *all, runner *r, double *scratch, size_t index) {
    const simulation *sim = all->simulation;
    const problem *p = sim->problem;
    run_status now = {0};
    run_result *result = &all->results[index];
    size_t reported = 0, last = all->grid.count - 1;
    runner_start(r, p->settings.first_seed + index, 1, all->start);
    for (size_t i = result->records ? 0 : last; i <= last && !now.overflowed; i++) {
        uint64_t target = all->grid.steps[i];
        while (now.step < target && !now.overflowed) {
            uint64_t stop = simulation_next_stop(sim, now.step);
            runner_advance(worker, r, stop < target ? stop : target);
            now = runner_status(r, 0);
            if (now.step > sim->stride / 8)
                report(worker, all, &reported,
                       (size_t)((double)now.step / (double)p->settings.steps * PARTS));
        }
        if (result->records || i == last || now.overflowed) {
            runner_weights(r, 0, result->weights);
            keep_record(p, now.step, runner_status(r, 0).reward_rate, scratch, result);
        }
    }
    result->overflowed = now.overflowed;
    report(worker, all, &reported, PARTS);
}

static void run_share(job *worker, size_t task, void *data) {
    ensemble *all = data;
    runner *r = runner_new(worker, all->simulation);
    double *scratch = NEW(worker, double, all->simulation->problem->features.count);
    for (size_t i = task * all->seeds / all->tasks; i < (task + 1) * all->seeds / all->tasks; i++)
        run_seed(worker, all, r, scratch, i);
}

void run_seeds(job *job, const simulation *sim, record_steps grid, run_result *results) {
    size_t seeds = sim->problem->settings.seeds, tasks = TASKS_PER_THREAD * job_threads(job);
    ensemble all = {.simulation = sim,
                    .start = starting_point_of(job, sim->problem),
                    .grid = grid,
                    .results = results,
                    .seeds = seeds,
                    .tasks = tasks < seeds ? tasks : seeds};
    job_parallel(job, all.tasks, run_share, &all);
}

void run_mean(job *job, const problem *p, mean_run *r, record_steps grid, run_result *result,
              mean_watcher *watch, void *data) {
    double *scratch = NEW(job, double, p->features.count);
    for (size_t i = 0; i < grid.count && !result->overflowed; i++) {
        while (mean_run_step(r) < grid.steps[i] && !result->overflowed) {
            uint64_t target = toward(grid.steps[i], mean_run_step(r), MEAN_STRIDE);
            result->overflowed = mean_run_advance(job, r, target);
            job_progress(job, STAGE, (double)target / (double)p->settings.steps);
        }
        keep_record(p, mean_run_step(r), mean_run_weights(r, result->weights), scratch, result);
        if (watch)
            watch(data, r, result);
    }
}
