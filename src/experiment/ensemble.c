#include "experiment/ensemble.h"

#include "experiment/cells.h"
#include "simulate/weights.h"

#include <stdatomic.h>

enum { TASKS_PER_THREAD = 64, PARTS = 1 << 16, QUIET_STEPS = 1000 };
/* The tables of several cells are held at once, so that their runs can share the threads. */
enum { CELLS_AT_ONCE = 32, ENTRIES_AT_ONCE = 1 << 19 };
static const double DIVERGENCE_FACTOR = 1e6;

typedef struct ready_cell {
    cell_tables tables;
    const gauge *gauge;
} ready_cell;

typedef struct ensemble {
    experiment *experiment;
    checkpoint *saved;
    value *result;
    bool has_noted_skipping, has_noted[QUANTITY_COUNT];
    atomic_size_t progress; /* in 1 / PARTS of a run */

    size_t first_cell;
    ready_cell *cells;
    size_t group_size, groups, tasks; /* the last two for each cell */
} ensemble;

/* One thread's view of the runs that it has in hand. */
typedef struct team {
    ensemble *all;
    const gauge *gauge;
    group *group;
    double *scratch;
    size_t first, count, reported;
    course courses[GROUP_SIZE];
} team;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t divided_up(size_t a, size_t b) { return b ? (a + b - 1) / b : 0; }

static void report(job *worker, team *t, double share) {
    size_t parts = (size_t)(share * PARTS) * t->count, more = parts - t->reported;
    size_t done = atomic_fetch_add(&t->all->progress, more) + more;
    t->reported = parts;
    job_progress(worker, "simulating",
                 (double)done / PARTS / (double)run_count(t->all->experiment));
}

/* Returns whether any member is still running. */
static bool observe(team *t, bool is_recorded) {
    const experiment *e = t->all->experiment;
    bool goes_on = false;
    for (size_t i = 0; i < t->count; i++) {
        course *c = &t->courses[i];
        if (c->finished)
            continue;
        run_status status = group_status(t->group, i);
        c->step = status.step;
        c->overflowed = status.overflowed;
        c->finished = c->overflowed || c->step == e->first->settings.steps;
        goes_on |= !c->finished;
        if (!is_recorded && !c->finished)
            continue;
        double values[QUANTITY_COUNT], *weights = e->runs[t->first + i].weights;
        group_weights(t->group, i, weights);
        gauge_read(t->gauge, weights, status, t->scratch, values);
        double *policies = keep_record(e, t->first + i, values, c);
        if (e->policies)
            trajectory_read(e->policies, group_coordinates(t->group), policies);
    }
    return goes_on;
}

static void hand_in(job *worker, team *t, bool goes_on) {
    if (t->all->saved)
        checkpoint_offer(worker, t->all->saved, t->first, t->count, t->courses,
                         goes_on ? t->group : nullptr);
    else
        for (size_t i = 0; !goes_on && i < t->count; i++)
            t->all->experiment->runs[t->first + i].course = t->courses[i];
}

/* The members are unfinished, and at the same step. */
static void finish_runs(job *worker, team *t) {
    const experiment *e = t->all->experiment;
    const settings *s = &e->first->settings;
    uint64_t step = e->runs[t->first].course.step;
    group_start(t->group, s->first_seed + t->first % e->seeds, t->count);
    for (size_t i = 0; i < t->count; i++) {
        t->courses[i] = e->runs[t->first + i].course;
        if (step)
            checkpoint_restore(worker, t->all->saved, t->first + i, t->group, i);
    }
    bool goes_on = step || observe(t, e->follows_curves);
    while (goes_on) {
        uint64_t recorded = next_recorded_step(e, step), stop = group_next_stop(t->group, step);
        step = recorded < stop ? recorded : stop;
        group_advance(worker, t->group, step);
        goes_on = observe(t, step == recorded);
        if (step == stop && step >= QUIET_STEPS)
            report(worker, t, (double)step / (double)s->steps);
        if (goes_on)
            hand_in(worker, t, true);
    }
    hand_in(worker, t, false);
}

/* Runs from a checkpoint may have come different distances. */
static size_t count_alike(const run_result *runs, size_t most) {
    size_t count = 1;
    while (count < most && runs[count].course.step == runs->course.step &&
           runs[count].course.finished == runs->course.finished)
        count++;
    return count;
}

static void run_task(job *worker, size_t task, void *data) {
    ensemble *all = data;
    const experiment *e = all->experiment;
    const ready_cell *cell = &all->cells[task / all->tasks];
    size_t share = task % all->tasks, base = (all->first_cell + task / all->tasks) * e->seeds;
    size_t end = base + smaller((share + 1) * all->groups / all->tasks * all->group_size, e->seeds);
    team t = {all, cell->gauge, group_new(worker, &cell->tables),
              gauge_scratch(worker, cell->gauge),
              .first = base + share * all->groups / all->tasks * all->group_size};
    for (; t.first < end; t.first += t.count) {
        t.count = count_alike(e->runs + t.first, smaller(all->group_size, end - t.first));
        t.reported = 0;
        if (!e->runs[t.first].course.finished)
            finish_runs(worker, &t);
        report(worker, &t, 1);
        job_poll(worker);
    }
}

/* Far above both the start and the weights that express the largest reward. */
static double divergence_threshold(const problem *p, const double *start) {
    const numbers *rewards = &p->model->reward;
    const numbers *features = p->features.tabular || p->rule->is_custom
                                  ? nullptr
                                  : feature_row_at(&p->features, 0).source;
    double feature = features ? largest_size(features->value, features->count) : 1;
    return DIVERGENCE_FACTOR * fmax(largest_size(start, p->features.count),
                                    largest_size(rewards->value, rewards->count) / feature);
}

/* A run that skips under a local clock has other bits if it stops at other steps. */
static const simulation *simulation_for(job *job, const problem *p) {
    const settings *s = &p->settings;
    observing wishes = {.rewards = is_measured(p, EARNED_RATE)};
    if (s->record_every && problem_has_local_weights(p)) {
        job_mark_t mark = job_mark(job);
        if (simulation_skips_locally(simulation_new(job, p, wishes)))
            job_fail(job, RLSTAB_BAD_INPUT,
                     "these runs skip idle steps under a local clock, and so can be recorded only "
                     "at log-spaced steps; leave out --record-every, or add --skipping off");
        job_release(job, mark);
    }
    wishes.any_step = s->record_every;
    const simulation *sim = simulation_new(job, p, wishes);
    if (wishes.rewards && sim->skipper)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "these runs skip idle steps, and so do not see every reward; for --measure "
                 "reward-rate add --skipping off");
    return sim;
}

static void note_obstacles(job *job, ensemble *all, size_t index, const gauge *g) {
    const experiment *e = all->experiment;
    for (quantity q = 0; q < QUANTITY_COUNT; q++) {
        const char *obstacle = gauge_obstacle(g, q);
        e->cells[index].lacks[q] = obstacle;
        if (obstacle && e->cell_count == 1)
            job_fail(job, RLSTAB_BAD_INPUT, "--measure: there is no %s here: %s", form_of(q)->name,
                     obstacle);
        if (obstacle && !all->has_noted[q])
            add_note(all->result, "`%s` is missing in some cells, the first at %s: %s.",
                     form_of(q)->name, cell_label(job, &e->first->settings, index), obstacle);
        all->has_noted[q] |= obstacle != nullptr;
    }
}

static ready_cell prepare_cell(job *job, ensemble *all, size_t index) {
    const problem *p = cell_problem(job, all->experiment->first, index);
    const simulation *sim = p->settings.mean ? nullptr : simulation_for(job, p);
    ready_cell cell = {{p, sim, starting_point_of(job, p)}, gauge_new(job, p)};
    all->experiment->cells[index].divergence_threshold =
        divergence_threshold(p, cell.tables.start.weights);
    note_obstacles(job, all, index, cell.gauge);
    if (sim && sim->skipper)
        put_boolean(all->result, "skipping", true);
    if (sim && sim->obstacle && !all->has_noted_skipping) {
        add_note(all->result, "%s runs went step by step, since %s.",
                 all->experiment->cell_count > 1 ? "Some or all" : "The", sim->obstacle);
        all->has_noted_skipping = true;
    }
    return cell;
}

static size_t cells_at_once(job *job, const experiment *e) {
    const model *m = e->first->model;
    size_t entries = m->probability.count + m->features.count + m->action_features.count;
    size_t affordable = smaller(CELLS_AT_ONCE * job_threads(job), ENTRIES_AT_ONCE / (entries + 1));
    size_t needed = divided_up(job_threads(job), e->seeds);
    return affordable > needed ? affordable : needed;
}

static void run_cells(job *job, void *data) {
    ensemble *all = data;
    const experiment *e = all->experiment;
    for (size_t count = 0; all->first_cell < e->cell_count; all->first_cell += count) {
        job_mark_t mark = job_mark(job);
        count = smaller(cells_at_once(job, e), e->cell_count - all->first_cell);
        all->cells = NEW(job, ready_cell, count);
        for (size_t i = 0; i < count; i++)
            all->cells[i] = prepare_cell(job, all, all->first_cell + i);
        all->group_size = smaller(GROUP_SIZE, divided_up(count * e->seeds, job_threads(job)));
        all->groups = divided_up(e->seeds, all->group_size);
        all->tasks = smaller(all->groups, divided_up(TASKS_PER_THREAD * job_threads(job), count));
        job_parallel(job, count * all->tasks, run_task, all);
        job_release(job, mark);
    }
}

void run_experiment(job *job, experiment *e, checkpoint *saved, value *result) {
    put_boolean(result, "skipping", false);
    rlstab_status status = job_try(job, run_cells, &(ensemble){e, saved, result});
    if (saved && (status == RLSTAB_OK || status == RLSTAB_CANCELLED))
        checkpoint_write(job, saved);
    if (status != RLSTAB_OK)
        job_fail(job, status, "%s", job_message(job));
}
