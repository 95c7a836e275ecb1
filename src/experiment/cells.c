#include "experiment/cells.h"

#include "check/check.h"

#include <math.h>

/* docs/limits.md */
enum { MOST_CELLS = 10000, MOST_JUDGED_WEIGHTS = 300, MOST_JUDGED_TRANSITIONS = 20000 };
static const double SECONDS_FOR_VERDICTS = 25, LEAST_SECONDS = 0.25, MOST_SECONDS = 1;

size_t cell_count(job *job, const settings *s) {
    double count = 1;
    for (size_t k = 0; k < s->sweep.count; k++)
        count *= (double)s->sweep.axes[k].count;
    if (count > MOST_CELLS)
        job_fail(job, RLSTAB_TOO_LARGE, "--sweep has %.6g cells, and the limit is %d", count,
                 MOST_CELLS);
    return (size_t)count;
}

static const char *value_on_axis(const grid *sweep, size_t axis_index, size_t cell) {
    for (size_t k = sweep->count - 1; k > axis_index; k--)
        cell /= sweep->axes[k].count;
    return sweep->axes[axis_index].values[cell % sweep->axes[axis_index].count];
}

static settings cell_settings(job *job, const settings *first, size_t cell) {
    settings s = *first;
    for (size_t k = 0; k < s.sweep.count; k++)
        settings_set(job, &s, s.sweep.axes[k].id, value_on_axis(&s.sweep, k, cell));
    return s;
}

const problem *cell_problem(job *job, const problem *first, size_t cell) {
    if (cell == 0)
        return first;
    settings s = cell_settings(job, &first->settings, cell);
    return problem_new(job, first->model, &s);
}

void put_cell(job *job, value *object, const settings *s, size_t cell) {
    job_mark_t mark = job_mark(job);
    settings own = cell_settings(job, s, cell);
    own.sweep.count = 0;
    for (size_t k = 0; k < s->sweep.count; k++)
        put_setting(job, object, &own, s->sweep.axes[k].id);
    job_release(job, mark);
}

const char *cell_label(job *job, const settings *s, size_t cell) {
    const char *label = "";
    for (size_t k = 0; k < s->sweep.count; k++)
        label = job_format(job, "%s%s%s=%s", label, k ? ", " : "", option_name(s->sweep.axes[k].id),
                           value_on_axis(&s->sweep, k, cell));
    return label;
}

typedef struct judged_cell {
    const problem *first;
    size_t index;
    double seconds;
    char verdict[16], question[16];
} judged_cell;

static void judge(job *job, void *data) {
    judged_cell *c = data;
    const value *found = quick_check(job, c->first->model,
                                     cell_settings(job, &c->first->settings, c->index), c->seconds);
    snprintf(c->verdict, sizeof c->verdict, "%s", rlstab_text(rlstab_get(found, "verdict")));
    snprintf(c->question, sizeof c->question, "%s", rlstab_text(rlstab_get(found, "question")));
}

/* What `check` refuses has no verdict. */
static void try_to_judge(job *worker, size_t index, void *data) {
    job_try(worker, judge, (judged_cell *)data + index);
    job_poll(worker);
}

void put_cell_verdicts(job *job, const problem *first, value *cells) {
    size_t count = rlstab_count(cells);
    double seconds = fmax(LEAST_SECONDS, fmin(MOST_SECONDS, SECONDS_FOR_VERDICTS / (double)count));
    judged_cell *judged = NEW(job, judged_cell, count);
    for (size_t i = 0; i < count; i++)
        judged[i] = (judged_cell){first, i, seconds};
    if (first->features.count <= MOST_JUDGED_WEIGHTS &&
        first->model->probability.count <= MOST_JUDGED_TRANSITIONS)
        job_parallel(job, count, try_to_judge, judged);
    for (size_t i = 0; i < count; i++) {
        value *cell = (value *)rlstab_item(cells, i);
        put_text(cell, "verdict", "%s",
                 *judged[i].verdict ? judged[i].verdict : verdict_name(UNDECIDED));
        if (*judged[i].question)
            put_text(cell, "question", "%s", judged[i].question);
        else
            put_null(cell, "question");
    }
}
