#include "experiment/trajectory.h"

#include "analysis/control_limit.h"
#include "simulate/mean.h"
#include "switching/of_dynamics.h"
#include "switching/orbit.h"

struct trajectory {
    const problem *problem;
    const dynamics *mean;
    const double *offset;
    walker now, rest;               /* `rest` is at a fixed point; its `x` is nullptr without one */
    uint32_t *greedy, *rest_greedy; /* a row for each group */
};

static size_t state_of(const trajectory *t, size_t row) {
    return t->mean->choice_pair[row] / t->problem->model->actions;
}

static size_t action_of(const trajectory *t, size_t row) {
    return t->mean->choice_pair[row] % t->problem->model->actions;
}

static size_t state_groups(const dynamics *mean) { return mean->groups - mean->ends_in_reference; }

size_t trajectory_width(const trajectory *t) {
    return state_groups(t->mean) + (t->rest.x ? t->mean->choices->rows : 0);
}

void write_trajectory_names(FILE *csv, const trajectory *t) {
    const dynamics *mean = t->mean;
    for (size_t g = 0; g < state_groups(mean); g++)
        fprintf(csv, ",greedy_%zu", state_of(t, mean->first_choice[g]));
    for (size_t g = 0; t->rest.x && g < mean->groups; g++)
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            fprintf(csv, ",%s_%zu_%zu", g < state_groups(mean) ? "policy" : "reference",
                    state_of(t, row), action_of(t, row));
}

/* Let a be greedy now, by a lead g over b, and b greedy at the fixed point, by a lead h over a. The
 * two maxima differ by the average error of the policy that takes a with probability g / (g + h).
 */
static void read_linearizing_policy(const trajectory *t, size_t group, double *policy) {
    size_t a = t->greedy[group], b = t->rest_greedy[group];
    double g = t->now.scores[a] - t->now.scores[b], h = t->rest.scores[b] - t->rest.scores[a];
    double share = h == 0 ? 1 : g / (g + h), other = h == 0 ? 0 : h / (g + h);
    for (size_t row = t->mean->first_choice[group]; row < t->mean->first_choice[group + 1]; row++)
        policy[row] = row == a ? share : row == b ? other : 0;
}

void trajectory_read(trajectory *t, const double *coordinates, double *columns) {
    if (t->mean->groups) {
        t->now.x = (double *)coordinates;
        walker_choose(&t->now, t->offset, t->greedy);
    }
    for (size_t g = 0; g < state_groups(t->mean); g++)
        columns[g] = (double)action_of(t, t->greedy[g]);
    for (size_t g = 0; t->rest.x && g < t->mean->groups; g++)
        read_linearizing_policy(t, g, columns + state_groups(t->mean));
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
                     put_array(result, "error_origin", nullptr, t->problem->features.count));
}

trajectory *trajectory_new(job *job, const problem *p, value *result) {
    const settings *s = &p->settings;
    if (!s->output || !s->mean || !p->rule->control || s->sweep.count)
        return nullptr;
    trajectory *t = NEW(job, trajectory, 1);
    *t = (trajectory){p, mean_run_dynamics(mean_run_new(job, p))};
    if (t->mean->groups)
        prepare_policies(job, t, result);
    return t;
}
