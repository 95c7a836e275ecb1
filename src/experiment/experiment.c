#include "experiment/experiment.h"

#include "experiment/cells.h"
#include "simulate/weights.h"

/* docs/limits.md */
static const double MOST_RUNS = 1e6, MOST_WEIGHTS = 5e7, MOST_RECORDS = 2e7, MOST_NUMBERS = 2e8;
enum { LONGEST_FULL_RECORD = 1000 };
static const double BYTES_IN_RESULT = 1000; /* for each run */

static void require_at_most(job *job, double size, double limit, const char *what) {
    if (size > limit)
        job_fail(job, RLSTAB_TOO_LARGE, "%s is %.15g, and the limit is %.15g", what, size, limit);
}

uint64_t next_recorded_step(const experiment *e, uint64_t step) {
    const settings *s = &e->first->settings;
    uint64_t next = !e->follows_curves ? s->steps
                    : e->record_every  ? (step / e->record_every + 1) * e->record_every
                                       : next_log_spaced_step(step);
    return next < s->steps ? next : s->steps;
}

/* Of a run that has just been recorded at `last`. */
static size_t records_up_to(const experiment *e, uint64_t last) {
    uint64_t every = e->record_every;
    if (every)
        return 1 + (last + every - 1) / every;
    size_t count = 1;
    for (uint64_t step = 0; step < last; step = next_log_spaced_step(step))
        count++;
    return count;
}

bool course_is_possible(const experiment *e, const course *c) {
    uint64_t steps = e->first->settings.steps;
    uint64_t last = c->recorded_step;
    if (c->step > steps || last > c->step ||
        (e->most_records && c->record_count != records_up_to(e, last)))
        return false;
    if (c->finished)
        return last == c->step && (c->overflowed || c->step == steps);
    return c->step > 0 && c->step < next_recorded_step(e, last) &&
           (last == 0 || next_recorded_step(e, last - 1) == last);
}

static size_t record_width(const experiment *e) {
    size_t width = 1 + (e->records_weights ? e->first->features.count : 0) +
                   (e->policies ? trajectory_width(e->policies) : 0);
    for (quantity q = 0; q < QUANTITY_COUNT; q++)
        width += is_measured(e->first, q);
    return width;
}

/* A policy may switch at any step. Areas keep their own steps, with or without --output. */
static bool records_each_step(const experiment *e) {
    const settings *s = &e->first->settings;
    return e->policies && !settings_want_areas(s) && s->steps <= LONGEST_FULL_RECORD &&
           (double)e->record_width * (double)(s->steps + 1) <= MOST_RECORDS;
}

static void require_within_limits(job *job, const experiment *e) {
    double runs = (double)run_count(e), weights = runs * (double)e->first->features.count;
    double rows = runs * (double)records_up_to(e, e->first->settings.steps);
    double numbers = e->most_records ? rows * (double)e->record_width : 0;
    require_at_most(job, runs, MOST_RUNS, "--seeds times the number of cells");
    require_at_most(job, weights, MOST_WEIGHTS,
                    e->cell_count > 1 ? "--seeds times the numbers of cells and of weights"
                                      : "--seeds times the number of weights");
    if (e->most_records || e->first->settings.record_every)
        require_at_most(job, rows, MOST_RECORDS,
                        e->most_records ? "the number of rows for --output"
                                        : "the number of records");
    require_at_most(job, numbers, MOST_NUMBERS, "the number of rows times columns for --output");
    job_require_memory(job, 8 * (2 * weights + numbers) + BYTES_IN_RESULT * runs,
                       "keeping the runs");
}

experiment *experiment_new(job *job, const problem *first, value *result) {
    const settings *s = &first->settings;
    experiment *e = NEW(job, experiment, 1);
    *e = (experiment){first, cell_count(job, s), s->seeds,
                      .policies = trajectory_new(job, first, result)};
    e->records_weights = e->policies || settings_measure(s, MEASURE_WEIGHTS);
    e->record_width = record_width(e);
    e->record_every = s->record_every ? s->record_every : records_each_step(e);
    e->follows_curves = s->output || s->figure || settings_want_areas(s);
    e->most_records = s->output || s->figure ? records_up_to(e, s->steps) : 0;
    require_within_limits(job, e);
    for (size_t cell = 1; cell < e->cell_count; cell++) {
        job_mark_t mark = job_mark(job);
        cell_problem(job, first, cell);
        job_release(job, mark);
        job_poll(job);
    }
    size_t numbers = e->most_records * e->record_width;
    double *weights = NEW(job, double, run_count(e) * first->features.count);
    double *records = NEW(job, double, run_count(e) * numbers);
    e->cells = NEW(job, cell_result, e->cell_count);
    e->runs = NEW(job, run_result, run_count(e));
    for (size_t i = 0; i < run_count(e); i++)
        e->runs[i] = (run_result){.weights = weights + i * first->features.count,
                                  .records = records + i * numbers};
    return e;
}

double *keep_record(const experiment *e, size_t run, const double values[QUANTITY_COUNT],
                    course *c) {
    const problem *p = e->first;
    double share = (double)(c->step - c->recorded_step) / (double)p->settings.steps;
    for (quantity q = 0; q < QUANTITY_COUNT; q++) {
        if (c->overflowed)
            c->areas[q] = form_of(q)->is_size ? INFINITY : NAN;
        else if (c->record_count)
            c->areas[q] += share * (c->values[q] / 2 + values[q] / 2);
        c->values[q] = values[q];
    }
    double *next = nullptr;
    if (e->most_records) {
        next = e->runs[run].records + c->record_count * e->record_width;
        *next++ = (double)c->step;
        for (quantity q = 0; q < QUANTITY_COUNT; q++)
            if (is_measured(p, q))
                *next++ = values[q];
        if (e->records_weights)
            next = mempcpy(next, e->runs[run].weights, p->features.count * sizeof *next);
    }
    c->recorded_step = c->step;
    c->record_count++;
    return next;
}

static void put_run(const experiment *e, size_t index, value *object) {
    const problem *p = e->first;
    const run_result *r = &e->runs[index];
    size_t cell = index / e->seeds;
    if (p->settings.sweep.count)
        put_number(object, "cell", (double)cell);
    put_number(object, "seed", (double)(p->settings.first_seed + index % e->seeds));
    put_array(object, "weights", r->weights, p->features.count);
    for (quantity q = 0; q < QUANTITY_COUNT; q++) {
        if (!is_measured(p, q) || form_of(q)->only_in_records || e->cells[cell].lacks[q])
            continue;
        put_number(object, form_of(q)->name, r->course.values[q]);
        if (form_of(q)->area_name && settings_want_areas(&p->settings))
            put_number(object, form_of(q)->area_name, r->course.areas[q]);
    }
    put_boolean(object, "diverged",
                r->course.overflowed || largest_size(r->weights, p->features.count) >
                                            e->cells[cell].divergence_threshold);
    if (r->course.overflowed)
        put_number(object, "overflow_step", (double)r->course.step);
}

void put_runs(const experiment *e, value *result) {
    value *runs = put_list(result, "runs");
    for (size_t i = 0; i < run_count(e); i++)
        put_run(e, i, put_object(runs, nullptr));
}
