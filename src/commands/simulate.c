#include "commands/command.h"

#include "commands/trajectory.h"
#include "io/file.h"
#include "simulate/ensemble.h"

#include <inttypes.h>
#include <stdlib.h>

/* docs/limits.md */
static const double MOST_WEIGHTS = 5e7, MOST_RECORDS = 2e7;

static void require_at_most(job *job, double size, double limit, const char *what) {
    if (size > limit)
        job_fail(job, RLSTAB_TOO_LARGE, "%s is %.6g, and the limit is %.6g", what, size, limit);
}

static void refuse_with_mean(job *job, const settings *s, option_id id, bool conflicts) {
    if (s->mean && conflicts)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s does not go with --mean, which draws no samples",
                 option_name(id));
}

static void check_options(job *job, const problem *p) {
    const settings *s = &p->settings;
    settings_require(job, s, OPTION_STEP_SIZE);
    settings_require(job, s, OPTION_STEPS);
    refuse_with_mean(job, s, OPTION_SEEDS, s->seeds > 1);
    refuse_with_mean(job, s, OPTION_SKIPPING, s->skipping == SKIPPING_ON);
    require_at_most(job, (double)s->seeds * (double)p->features.count, MOST_WEIGHTS,
                    "--seeds times the number of weights");
}

/* Makes each run's object, so that the threads write the weights straight into the result. */
static run_result *prepare_runs(job *job, const problem *p, size_t records, value **objects,
                                value *runs) {
    const settings *s = &p->settings;
    run_result *results = NEW(job, run_result, s->seeds);
    record *room = records ? NEW(job, record, s->seeds * records) : NULL;
    for (size_t i = 0; i < s->seeds; i++) {
        objects[i] = put_object(runs, NULL);
        put_number(objects[i], "seed", (double)(s->first_seed + i));
        results[i].weights = put_array(objects[i], "weights", NULL, p->features.count);
        results[i].records = room ? room + i * records : NULL;
    }
    return results;
}

static void put_ending(value *object, const problem *p, const run_result *result) {
    put_number(object, "norm", result->last.norm);
    if (p->has_reward_rate)
        put_number(object, "reward_rate", result->last.reward_rate);
    if (result->overflowed)
        put_number(object, "overflow_step", (double)result->last.step);
}

static void write_records(job *job, output *file, const problem *p, const run_result *results) {
    FILE *csv = output_stream(file);
    write_header(csv, p);
    fputc('\n', csv);
    for (size_t i = 0; i < p->settings.seeds; i++) {
        for (size_t k = 0; k < results[i].record_count; k++) {
            write_record(csv, p, p->settings.first_seed + i, &results[i].records[k]);
            fputc('\n', csv);
        }
        job_poll(job);
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static const char *norms_label(job *job, double *norms, size_t count) {
    if (count == 1)
        return job_format(job, "the norm of the weights is %.4g", norms[0]);
    qsort(norms, count, sizeof *norms, by_size);
    return job_format(job, "the norm of the weights is between %.4g and %.4g, with median %.4g",
                      norms[0], norms[count - 1],
                      norms[(count - 1) / 2] / 2 + norms[count / 2] / 2);
}

static const char *summary_of(job *job, const settings *s, const run_result *results) {
    double *norms = NEW(job, double, s->seeds);
    size_t finished = 0, seeds = s->seeds;
    uint64_t first_overflow = UINT64_MAX;
    for (size_t i = 0; i < seeds; i++)
        if (!results[i].overflowed)
            norms[finished++] = results[i].last.norm;
        else if (results[i].last.step < first_overflow)
            first_overflow = results[i].last.step;
    const char *runs = s->mean      ? "the averaged update"
                       : seeds == 1 ? "the run"
                                    : job_format(job, "%zu runs", seeds);
    const char *steps = job_format(job, "%.15g step%s", (double)s->steps, s->steps == 1 ? "" : "s");
    if (finished == seeds)
        return job_format(job, "after %s of %s, %s", steps, runs, norms_label(job, norms, seeds));
    if (seeds == 1)
        return job_format(job, "%s overflowed at step %" PRIu64, runs, first_overflow);
    const char *overflows = job_format(job, "%zu of %s overflowed, the first at step %" PRIu64,
                                       seeds - finished, runs, first_overflow);
    return finished ? job_format(job, "%s; after %s of the rest, %s", overflows, steps,
                                 norms_label(job, norms, finished))
                    : overflows;
}

void command_simulate(job *job, const problem *p, value *result) {
    const settings *s = &p->settings;
    check_options(job, p);
    record_steps grid = record_steps_up_to(job, s->steps);
    bool shows_policies = s->output && s->mean && p->rule->control;
    size_t records = s->output && !shows_policies ? grid.count : 0;
    require_at_most(job, (double)s->seeds * (double)records, MOST_RECORDS,
                    "the number of rows for --output");
    job_require_memory(job,
                       (double)s->seeds * (8 * (double)p->features.count + 32 * (double)records),
                       "keeping the runs");
    output *file = s->output ? output_open(job, s->output) : NULL;
    const simulation *sim = s->mean ? NULL : simulation_new(job, p, (observing){0});

    put_null(result, "summary");
    put_boolean(result, "skipping", sim && sim->skipper);
    if (sim && sim->obstacle)
        add_note(result, "The runs went step by step, since %s.", sim->obstacle);
    value **objects = NEW(job, value *, s->seeds);
    run_result *results = prepare_runs(job, p, records, objects, put_list(result, "runs"));
    if (sim)
        run_seeds(job, sim, grid, results);
    else if (shows_policies)
        write_trajectory(job, p, output_stream(file), results, result);
    else
        run_mean(job, p, mean_run_new(job, p), grid, results, NULL, NULL);
    for (size_t i = 0; i < s->seeds; i++)
        put_ending(objects[i], p, &results[i]);
    put_text(result, "summary", "%s", summary_of(job, s, results));
    if (records)
        write_records(job, file, p, results);
    if (file)
        output_commit(job, file);
}
