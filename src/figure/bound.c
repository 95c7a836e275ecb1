/* `bound`: the bound over the error of some simulated runs. */
#include "figure/pictures.h"
#include "simulate/mean.h"
#include "simulate/weights.h"

#include <math.h>

enum { RUNS = 16 * GROUP_SIZE, MOST_RECORDS = 200 };
static const double OPERATIONS = 1e6; /* for each run: a long one is cut short */

static void add_errors(job *job, const runner *r, const double *fixed_point, size_t count,
                       double *error) {
    double *weights = NEW(job, double, count);
    for (size_t member = 0; member < GROUP_SIZE; member++) {
        runner_weights(r, member, weights);
        for (size_t i = 0; i < count; i++)
            weights[i] -= fixed_point[i];
        *error = runner_status(r, member).overflowed
                     ? INFINITY
                     : hypot(*error, norm_around(0, weights, count) / sqrt(RUNS));
    }
    job_free(job, weights);
}

static void draw_simulated_error(const scene *s, value *panel, const double *fixed_point) {
    job *job = s->job;
    problem *p = job_copy(job, s->problem, 1, sizeof *p);
    double cost = p->features.tabular ? 1 : 1 + (double)p->features.count / 8;
    p->settings.steps = (uint64_t)fmin((double)p->settings.steps, OPERATIONS / cost);
    double steps[MOST_RECORDS], errors[MOST_RECORDS] = {};
    size_t count = 0;
    for (uint64_t step = 0; step < p->settings.steps; count++) {
        step = next_log_spaced_step(step);
        steps[count] = fmin((double)step, (double)p->settings.steps);
    }
    runner *r = runner_new(job, simulation_new(job, p, (observing){.any_step = true}));
    for (uint64_t seed = 1; seed <= RUNS; seed += GROUP_SIZE) {
        runner_start(r, seed, GROUP_SIZE, starting_point_of(job, p));
        for (size_t k = 0; k < count; k++) {
            runner_advance(job, r, (uint64_t)steps[k]);
            add_errors(job, r, fixed_point, p->features.count, &errors[k]);
        }
    }
    draw_line((pen){panel, ROLE_DATA, job_format(job, "simulated, over %d runs", RUNS)}, steps,
              errors, count);
}

void picture_of_bound(const scene *s) {
    const value *steps = rlstab_get(s->material, "steps");
    const double *fixed_point = rlstab_numbers(rlstab_get(s->result, "fixed_point"));
    if (!steps && !fixed_point)
        job_fail(s->job, RLSTAB_BAD_INPUT, "there is neither a bound nor a fixed point");
    value *panel = panel_new(s->job, s->figure,
                             (panel_frame){"Distance to the fixed point",
                                           {"step", true},
                                           {"root mean square distance", true}});
    if (fixed_point)
        draw_simulated_error(s, panel, fixed_point);
    size_t first = rlstab_count(steps) > 1; /* step 0 has no place on a log axis */
    if (steps)
        draw_line((pen){panel, ROLE_SECOND, "bound"}, rlstab_numbers(steps) + first,
                  rlstab_numbers(rlstab_get(s->material, "bounds")) + first,
                  rlstab_count(steps) - first);
}
