#include "commands/trajectory.h"

#include "commands/control_limit.h"
#include "simulate/mean.h"
#include "switching/of_dynamics.h"
#include "switching/orbit.h"

/* docs/limits.md */
enum { LONGEST_FULL_RECORD = 1000, MOST_CELLS = 20000000 };

typedef struct trajectory {
    const problem *problem;
    FILE *csv;
    const dynamics *mean;
    const double *offset;
    walker now, rest;               /* `rest` is at a fixed point; its `x` is NULL without one */
    uint32_t *greedy, *rest_greedy; /* a row for each group */
} trajectory;

static size_t state_of(const trajectory *t, size_t row) {
    return t->mean->choice_pair[row] / t->problem->model->actions;
}

static size_t action_of(const trajectory *t, size_t row) {
    return t->mean->choice_pair[row] % t->problem->model->actions;
}

static size_t state_groups(const dynamics *mean) { return mean->groups - mean->ends_in_reference; }

static void write_names(const trajectory *t) {
    const dynamics *mean = t->mean;
    write_header(t->csv, t->problem);
    for (size_t i = 0; i < t->problem->features.count; i++)
        fprintf(t->csv, ",weight_%zu", i);
    for (size_t g = 0; g < state_groups(mean); g++)
        fprintf(t->csv, ",greedy_%zu", state_of(t, mean->first_choice[g]));
    for (size_t g = 0; t->rest.x && g < mean->groups; g++)
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            fprintf(t->csv, ",%s_%zu_%zu", g < state_groups(mean) ? "policy" : "reference",
                    state_of(t, row), action_of(t, row));
    fputc('\n', t->csv);
}

/* Let a be greedy now, by a lead g over b, and b greedy at the fixed point, by a lead h over a. The
 * two maxima differ by the average error of the policy that takes a with probability g / (g + h).
 */
static void write_linearizing_policy(const trajectory *t, size_t group) {
    size_t a = t->greedy[group], b = t->rest_greedy[group];
    double g = t->now.scores[a] - t->now.scores[b], h = t->rest.scores[b] - t->rest.scores[a];
    double share = h == 0 ? 1 : g / (g + h), other = h == 0 ? 0 : h / (g + h);
    for (size_t row = t->mean->first_choice[group]; row < t->mean->first_choice[group + 1]; row++)
        write_number(t->csv, row == a ? share : row == b ? other : 0);
}

static void write_step(void *data, const mean_run *run, const run_result *so_far) {
    trajectory *t = data;
    const problem *p = t->problem;
    write_record(t->csv, p, p->settings.first_seed, &so_far->last);
    for (size_t i = 0; i < p->features.count; i++)
        write_number(t->csv, so_far->weights[i]);
    if (t->mean->groups) {
        t->now.x = (double *)mean_run_coordinates(run);
        walker_choose(&t->now, t->offset, t->greedy);
    }
    for (size_t g = 0; g < state_groups(t->mean); g++)
        fprintf(t->csv, ",%zu", action_of(t, t->greedy[g]));
    for (size_t g = 0; t->rest.x && g < t->mean->groups; g++)
        write_linearizing_policy(t, g);
    fputc('\n', t->csv);
}

static record_steps steps_to_record(job *job, const problem *p) {
    uint64_t last = p->settings.steps;
    double columns = (double)(p->features.count + p->model->states + model_pairs(p->model));
    record_steps grid = record_steps_up_to(job, last);
    if (last <= LONGEST_FULL_RECORD && columns * (double)(last + 1) <= MOST_CELLS) {
        grid = (record_steps){last + 1, NEW(job, uint64_t, last + 1)};
        for (uint64_t step = 0; step <= last; step++)
            grid.steps[step] = step;
    }
    if (columns * (double)grid.count > MOST_CELLS)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: --output would hold about %.3g numbers, and the limit is %d",
                 p->model->source, columns * (double)grid.count, MOST_CELLS);
    return grid;
}

static void prepare_policies(job *job, trajectory *t, value *result) {
    const dynamics *mean = t->mean;
    family *choosing = NEW(job, family, 1); /* the walkers only choose, and never move */
    *choosing = (family){mean->size, mean->groups, mean->first_choice, .choices = mean->choices};
    t->offset = matrix_dense(mean->choice_offset)->entries;
    t->now = walker_at(job, choosing, matrix_dense(mean->initial)->entries);
    t->greedy = NEW(job, uint32_t, mean->groups);
    t->rest_greedy = NEW(job, uint32_t, mean->groups);
    const double *x = some_fixed_point(job, t->problem, mean);
    if (!x) {
        add_note(result, "No fixed point was found, so there is no error to make linear, and the "
                         "records have no `policy` columns.");
        return;
    }
    t->rest = walker_at(job, choosing, x);
    walker_choose(&t->rest, t->offset, t->rest_greedy);
    dynamics_weights(t->problem, mean, x,
                     put_array(result, "error_origin", NULL, t->problem->features.count));
}

void write_trajectory(job *job, const problem *p, FILE *csv, run_result *ending, value *result) {
    record_steps grid = steps_to_record(job, p);
    mean_run *run = mean_run_new(job, p);
    trajectory t = {p, csv, mean_run_dynamics(run)};
    if (t.mean->groups)
        prepare_policies(job, &t, result);
    write_names(&t);
    run_mean(job, p, run, grid, ending, write_step, &t);
}
