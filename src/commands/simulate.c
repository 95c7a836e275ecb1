#include "commands/command.h"

#include "experiment/cells.h"
#include "experiment/ensemble.h"
#include "experiment/summary.h"
#include "experiment/tables.h"
#include "figure/pictures.h"
#include "model/fingerprint.h"

static void refuse_with_mean(job *job, const settings *s, option_id id, bool conflicts) {
    if (s->mean && conflicts)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s does not go with --mean, which draws no samples",
                 option_name(id));
}

static void require_distinct(job *job, const char *path, const char *other) {
    if (path && other && same_file(job, path, other))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: --output, --summary and --checkpoint each need a file of their own", path);
}

static void check_options(job *job, const settings *s) {
    settings_require(job, s, OPTION_STEP_SIZE);
    settings_require(job, s, OPTION_STEPS);
    refuse_with_mean(job, s, OPTION_SEEDS, s->seeds > 1);
    refuse_with_mean(job, s, OPTION_SKIPPING, s->skipping == SKIPPING_ON);
    if (s->record_every && !s->output && !s->figure && !settings_want_areas(s))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--record-every needs --output, --measure, --sweep or --summary");
    require_distinct(job, s->output, s->summary);
    require_distinct(job, s->output, s->checkpoint);
    require_distinct(job, s->summary, s->checkpoint);
}

static void put_cells(job *job, const experiment *e, value *result) {
    put_text(result, "model_fingerprint", "%s", model_fingerprint(job, e->first->model));
    value *cells = put_list(result, "cells");
    for (size_t i = 0; i < e->cell_count; i++)
        put_cell(job, put_object(cells, nullptr), &e->first->settings, i);
    /* A verdict can cost more than a plain ensemble's runs. */
    if (e->first->settings.sweep.count || e->first->settings.summary)
        put_cell_verdicts(job, e->first, cells);
}

void command_simulate(job *job, const problem *p, value *result) {
    const settings *s = &p->settings;
    check_options(job, s);
    put_null(result, "summary");
    experiment *e = experiment_new(job, p, result);
    if (s->output)
        output_probe(job, s->output);
    if (s->summary)
        output_probe(job, s->summary);
    checkpoint *saved =
        s->checkpoint ? checkpoint_open(job, s->checkpoint, e, rlstab_get(result, "parameters"))
                      : nullptr;
    run_experiment(job, e, saved, result);
    if (s->sweep.count || s->summary || settings_given(s, OPTION_SEEDS))
        put_cells(job, e, result);
    put_runs(e, result);
    put_summaries(job, result);
    if (s->output)
        write_records(job, output_open(job, s->output), e);
    if (s->summary)
        write_cells(job, output_open(job, s->summary), rlstab_get(result, "cells"));
    if (s->figure)
        add_figure(picture_of_runs, (scene){job, .problem = p, .experiment = e}, result, nullptr);
}
