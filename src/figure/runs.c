/* `simulate`: a panel for each size that was measured, with runs or their quantiles. */
#include "experiment/cells.h"
#include "experiment/experiment.h"
#include "figure/pictures.h"
#include "figure/prediction.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SINGLE_RUNS = 10, MOST_POINTS = 400, MOST_NAMED_CELLS = 4, MOST_CELLS = 100 };

typedef struct prediction {
    job *job;
    const problem *problem;
    const gauge *gauge;
    double *scratch;
    size_t count;
    double steps[MOST_POINTS], values[QUANTITY_COUNT][MOST_POINTS];
} prediction;

static void keep_predicted(void *data, uint64_t step, const double *weights, double reward_rate) {
    prediction *p = data;
    double values[QUANTITY_COUNT];
    if (!step)
        return;
    gauge_read(p->gauge, weights, (run_status){step, false, reward_rate, NAN}, p->scratch, values);
    for (quantity q = 0; q < QUANTITY_COUNT; q++)
        p->values[q][p->count] = values[q];
    p->steps[p->count++] = (double)step;
}

static void make_prediction(job *job, void *data) {
    prediction *p = data;
    p->gauge = gauge_new(job, p->problem);
    p->scratch = gauge_scratch(job, p->gauge);
    predict(job, p->problem, keep_predicted, p);
}

/* One quantity of one cell's runs. */
typedef struct curves {
    job *job;
    const experiment *experiment;
    const run_result *runs;
    size_t column;
} curves;

static const double *record_at(const curves *c, const run_result *run, size_t index) {
    return run->records + index * c->experiment->record_width;
}

/* Step 0 has no place on a log axis, unless it is all there is. Long records are thinned. */
static size_t pick_records(size_t count, size_t picked[MOST_POINTS]) {
    size_t length = 0;
    for (size_t k = 1; k + 1 < count; k += count > MOST_POINTS ? 1 + k / 16 : 1)
        picked[length++] = k;
    picked[length++] = count - 1;
    return length;
}

static void draw_run(const curves *c, pen with, const run_result *run) {
    size_t picked[MOST_POINTS], count = pick_records(run->course.record_count, picked);
    double x[MOST_POINTS], y[MOST_POINTS];
    for (size_t k = 0; k < count; k++) {
        x[k] = *record_at(c, run, picked[k]);
        y[k] = record_at(c, run, picked[k])[c->column];
    }
    if (run->course.overflowed)
        y[count - 1] = INFINITY;
    (count > 1 ? draw_line : draw_points)(with, x, y, count);
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A run that has overflowed counts as infinite from then on. */
static void draw_quantiles(const curves *c, pen with, bool has_band) {
    size_t seeds = c->experiment->seeds, picked[MOST_POINTS];
    const run_result *longest = c->runs;
    for (const run_result *run = c->runs; run < c->runs + seeds; run++)
        longest = run->course.step > longest->course.step ? run : longest;
    size_t count = pick_records(longest->course.record_count, picked);
    double x[MOST_POINTS], low[MOST_POINTS], median[MOST_POINTS], high[MOST_POINTS];
    double *sorted = NEW(c->job, double, seeds);
    for (size_t k = 0; k < count; k++) {
        x[k] = *record_at(c, longest, picked[k]);
        for (size_t i = 0; i < seeds; i++) {
            const course *so_far = &c->runs[i].course;
            bool is_over = picked[k] + so_far->overflowed >= so_far->record_count;
            sorted[i] = is_over ? INFINITY : record_at(c, c->runs + i, picked[k])[c->column];
        }
        qsort(sorted, seeds, sizeof *sorted, rising);
        low[k] = sorted[seeds / 10];
        median[k] = sorted[(seeds - 1) / 2] / 2 + sorted[seeds / 2] / 2;
        high[k] = sorted[seeds - 1 - seeds / 10];
        job_poll(c->job);
    }
    if (has_band)
        draw_band((pen){with.panel, with.role, "from 10% to 90% of the runs"}, x, low, high, count);
    (count > 1 ? draw_line : draw_points)(with, x, median, count);
}

static void draw_one_cell(const curves *c, value *panel) {
    const experiment *e = c->experiment;
    if (e->seeds > MOST_SINGLE_RUNS) {
        draw_quantiles(
            c, (pen){panel, ROLE_DATA, job_format(c->job, "median of %zu runs", e->seeds)}, true);
        return;
    }
    const char *label = e->first->settings.mean ? "the averaged update"
                        : e->seeds == 1         ? "the run"
                                                : job_format(c->job, "%zu runs", e->seeds);
    for (size_t i = 0; i < e->seeds; i++)
        draw_run(c, (pen){panel, ROLE_DATA, label}, c->runs + i);
}

/* No more lines can be told apart than these, so the first, the last and two between are named. */
static void draw_cells(curves c, value *panel) {
    static const role ROLES[MOST_NAMED_CELLS] = {ROLE_DATA, ROLE_SECOND, ROLE_PREDICTION,
                                                 ROLE_UNDECIDED};
    const experiment *e = c.experiment;
    size_t cells = e->cell_count, named = cells < MOST_NAMED_CELLS ? cells : MOST_NAMED_CELLS;
    for (size_t cell = 0, k = 0; cell < cells; cell++) {
        c.runs = e->runs + cell * e->seeds;
        if (cell == k * (cells - 1) / (named - 1))
            draw_quantiles(
                &c, (pen){panel, ROLES[k++], cell_label(c.job, &e->first->settings, cell)}, false);
        else if (cells <= MOST_CELLS)
            draw_quantiles(&c, (pen){panel, ROLE_FAINT, "other cells"}, false);
    }
}

static char *in_words(job *job, const char *key) {
    char *words = job_format(job, "%s", key);
    for (char *letter = words; *letter; letter++)
        if (*letter == '_')
            *letter = ' ';
    return words;
}

static const char *panel_title(job *job, const experiment *e) {
    size_t overflows = 0;
    for (size_t i = 0; i < run_count(e); i++)
        overflows += e->runs[i].course.overflowed;
    const char *medians = e->cell_count > 1 && e->seeds > 1 ? "Each cell's median run. " : "";
    return job_format(job, "%s%s", medians,
                      overflows ? "The top edge stands for an overflow." : "");
}

void picture_of_runs(const scene *s) {
    const experiment *e = s->experiment;
    const problem *p = e->first;
    prediction *expected = NEW(s->job, prediction, 1);
    expected->problem = p;
    if (e->cell_count == 1 && !p->settings.mean && !(p->settings.given & BEHAVIOR_OPTIONS))
        job_try(s->job, make_prediction, expected); /* several classes have no mean dynamics */
    job_poll(s->job);
    curves c = {s->job, e, e->runs};
    for (quantity q = 0; q < QUANTITY_COUNT; q++) {
        c.column += is_measured(p, q);
        if (!is_measured(p, q) || !form_of(q)->is_size || e->cells[0].lacks[q])
            continue;
        const char *name = q == NORM ? "norm of the weights" : in_words(s->job, form_of(q)->name);
        value *panel = panel_new(
            s->job, s->figure, (panel_frame){panel_title(s->job, e), {"step", true}, {name, true}});
        if (e->cell_count > 1)
            draw_cells(c, panel);
        else
            draw_one_cell(&c, panel);
        draw_line((pen){panel, ROLE_PREDICTION, "the mean dynamics' prediction"}, expected->steps,
                  expected->values[q], expected->count);
    }
}
