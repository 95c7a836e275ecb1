/* The public functions that make results. */
#include "commands/command.h"
#include "experiment/summary.h"
#include "experiment/tables.h"
#include "figure/gnuplot.h"
#include "figure/pictures.h"
#include "io/document.h"
#include "io/examples.h"
#include "io/json.h"
#include "io/matrices.h"
#include "io/memory_file.h"
#include "io/text.h"
#include "model/other_features.h"

#include <string.h>

typedef struct call {
    const char *command;
    void (*fill)(job *job, const struct call *c, value *result);
    void (*on_problem)(job *job, const problem *p, value *result);
    const model *model;
    const char *argument;
    const char *const *options;
    value *result;
    const char *json;
    const rlstab_array *array;
    const char *const *parts;
    size_t part_count;
} call;

static void run_call(job *job, void *data) {
    call *c = data;
    value *result = value_new(job);
    c->fill(job, c, result);
    value_detach(result);
    c->result = result;
}

static rlstab_status run(rlstab_context *context, call c, rlstab_value **result) {
    rlstab_status status = job_run(context, run_call, &c);
    *result = c.result;
    return status;
}

static settings settings_for_model(job *job, const call *c) {
    if (!c->model)
        job_fail(job, RLSTAB_BAD_INPUT, "%s needs a model", c->command);
    return settings_parse(job, c->command, c->options);
}

static const model *model_of(job *job, const call *c, const settings *s) {
    return s->features && c->model ? model_with_features(job, c->model, s->features) : c->model;
}

/* `simulate` adds its own, from records that its result lacks. */
static picture *picture_for(const call *c, const problem *p, const value *result) {
    if (c->on_problem == command_check)
        return !p ? picture_of_comparison : p->switches ? picture_of_orbits : picture_of_spectrum;
    if (c->on_problem == command_region)
        return rlstab_get(result, "map") ? picture_of_map : picture_of_region;
    return c->on_problem == command_bound ? picture_of_bound : nullptr;
}

static void fill_from_problem(job *job, const call *c, value *result) {
    settings s = settings_for_model(job, c);
    const model *m = model_of(job, c, &s);
    output *file = figure_open(job, &s);
    const problem *p = nullptr;
    if (c->on_problem == command_check && !s.algorithm) {
        command_compare(job, m, &s, result);
    } else if (s.over && strchr(s.over, ',')) {
        p = command_region_map(job, c->model, &s, result);
    } else {
        p = problem_new(job, m, &s);
        problem_describe(job, p, result);
        c->on_problem(job, p, result);
    }
    job_poll(job); /* a search that a cancel cut short must not pass for one that found nothing */
    picture *draw = figure_is_wanted(&s) ? picture_for(c, p, result) : nullptr;
    if (draw)
        add_figure(draw, (scene){job, .model = m, .problem = p}, result, file);
}

static void fill_inspection(job *job, const call *c, value *result) {
    settings s = settings_for_model(job, c);
    const model *m = model_of(job, c, &s);
    output *file = figure_open(job, &s);
    command_inspect(job, m, result);
    if (figure_is_wanted(&s))
        add_figure(picture_of_transitions, (scene){job, .model = m}, result, file);
}

static void fill_search(job *job, const call *c, value *result) {
    settings s = settings_parse(job, c->command, c->options);
    command_search(job, model_of(job, c, &s), &s, result);
    job_poll(job);
}

static void fill_rules(job *, const call *, value *result) { command_rules(result); }

static void fill_document(job *job, const call *c, value *result) {
    settings_for_model(job, c);
    model_to_document(c->model, result);
}

static void fill_transitions(job *job, const call *c, value *result) {
    settings s = settings_for_model(job, c);
    const model *m = model_of(job, c, &s);
    model_to_document(m, put_object(result, "model"));
    put_ratios(job, put_list(result, "ratios"), m);
}

static void fill_example(job *job, const call *c, value *result) {
    if (c->argument)
        put_members(result, example_document(job, c->argument));
    else
        list_examples(result);
}

static void fill_verification(job *job, const call *c, value *result) {
    settings_parse(job, c->command, c->options);
    if (!c->argument)
        job_fail(job, RLSTAB_BAD_INPUT, "verify needs a certificate");
    command_verify(job, c->argument, result);
}

static void fill_merger(job *job, const call *c, value *result) {
    merge_results(job, c->parts, c->part_count, result);
    if (c->argument)
        write_cells(job, output_open(job, c->argument), rlstab_get(result, "cells"));
}

static const value *document_of_matrices(job *job, const call *c, const char *source) {
    if (c->argument)
        return document_read(job, c->argument, (array_keys){.bare = "matrices", .mask = ""}, false);
    if (c->json)
        return json_parse(job, (bytes){(char *)c->json, strlen(c->json)}, source);
    if (!c->array || !c->array->data)
        job_fail(job, RLSTAB_BAD_INPUT, "jsr needs matrices");
    require_set_within_limits(job, source, c->array->shape[0], c->array->shape[1]);
    value *document = value_new(job);
    put_view(document, c->array);
    return document;
}

static void fill_jsr(job *job, const call *c, value *result) {
    settings s = settings_parse(job, c->command, c->options);
    const char *source = c->argument ? file_label(c->argument) : "jsr";
    tensor matrices = read_matrices(job, document_of_matrices(job, c, source), source);
    job_set_time_limit(job, s.time_limit.value); /* reading a large file is no part of the search */
    output *file = figure_open(job, &s);
    command_jsr(job, &s, &matrices, result);
    if (figure_is_wanted(&s))
        add_figure(picture_of_jsr, (scene){job, .matrices = &matrices}, result, file);
}

rlstab_status rlstab_inspect(rlstab_context *context, const rlstab_model *model,
                             const char *const *options, rlstab_value **result) {
    return run(context, (call){"inspect", fill_inspection, nullptr, model, .options = options},
               result);
}

rlstab_status rlstab_check(rlstab_context *context, const rlstab_model *model,
                           const char *const *options, rlstab_value **result) {
    return run(context,
               (call){"check", fill_from_problem, command_check, model, .options = options},
               result);
}

rlstab_status rlstab_region(rlstab_context *context, const rlstab_model *model,
                            const char *const *options, rlstab_value **result) {
    return run(context,
               (call){"region", fill_from_problem, command_region, model, .options = options},
               result);
}

rlstab_status rlstab_bound(rlstab_context *context, const rlstab_model *model,
                           const char *const *options, rlstab_value **result) {
    return run(context,
               (call){"bound", fill_from_problem, command_bound, model, .options = options},
               result);
}

rlstab_status rlstab_simulate(rlstab_context *context, const rlstab_model *model,
                              const char *const *options, rlstab_value **result) {
    return run(context,
               (call){"simulate", fill_from_problem, command_simulate, model, .options = options},
               result);
}

rlstab_status rlstab_merge(rlstab_context *context, const char *const *parts, size_t count,
                           const char *summary, rlstab_value **result) {
    return run(
        context,
        (call){"merge", fill_merger, .argument = summary, .parts = parts, .part_count = count},
        result);
}

rlstab_status rlstab_jsr(rlstab_context *context, const char *path, const char *const *options,
                         rlstab_value **result) {
    return run(context, (call){"jsr", fill_jsr, .argument = path, .options = options}, result);
}

rlstab_status rlstab_jsr_of_json(rlstab_context *context, const char *json,
                                 const char *const *options, rlstab_value **result) {
    return run(context, (call){"jsr", fill_jsr, .json = json, .options = options}, result);
}

rlstab_status rlstab_jsr_of_array(rlstab_context *context, const double *entries, size_t count,
                                  size_t size, const char *const *options, rlstab_value **result) {
    rlstab_array array = {"matrices", entries, 3, {count, size, size}};
    return run(context, (call){"jsr", fill_jsr, .array = &array, .options = options}, result);
}

rlstab_status rlstab_verify(rlstab_context *context, const char *path, const char *const *options,
                            rlstab_value **result) {
    return run(context, (call){"verify", fill_verification, .argument = path, .options = options},
               result);
}

rlstab_status rlstab_search(rlstab_context *context, const rlstab_model *model,
                            const char *const *options, rlstab_value **result) {
    return run(context, (call){"search", fill_search, nullptr, model, .options = options}, result);
}

rlstab_status rlstab_rules(rlstab_context *context, rlstab_value **result) {
    return run(context, (call){"rules", fill_rules}, result);
}

rlstab_status rlstab_model_document(rlstab_context *context, const rlstab_model *model,
                                    rlstab_value **result) {
    return run(context, (call){"a document", fill_document, .model = model}, result);
}

rlstab_status rlstab_transitions(rlstab_context *context, const rlstab_model *model,
                                 const char *const *options, rlstab_value **result) {
    return run(context, (call){"inspect", fill_transitions, nullptr, model, .options = options},
               result);
}

rlstab_status rlstab_example(rlstab_context *context, const char *name, rlstab_value **result) {
    return run(context, (call){"example", fill_example, .argument = name}, result);
}

typedef struct rendering {
    const value *result;
    rlstab_format format;
    char *text;
} rendering;

static void render(job *job, void *data) {
    rendering *r = data;
    const value *figure = rlstab_get(r->result, "figure");
    const char *reason = rlstab_text(rlstab_get(figure, "reason"));
    bool is_script = r->format >= RLSTAB_AS_SVG_SCRIPT;
    if (is_script && !rlstab_count(rlstab_get(figure, "panels")))
        job_fail(job, RLSTAB_BAD_INPUT, "%s",
                 reason ? reason : "a picture needs the option figure");
    memory_file *file = memory_file_open(job);
    if (is_script)
        gnuplot_write(file->stream, figure, r->format);
    else
        (r->format == RLSTAB_AS_JSON ? json_write : text_write)(file->stream, r->result);
    r->text = memory_file_text(job, file).data;
    file->text.data = nullptr;
}

rlstab_status rlstab_render(rlstab_context *context, const rlstab_value *result,
                            rlstab_format format, char **text) {
    rendering r = {result, format, nullptr};
    rlstab_status status = job_run(context, render, &r);
    *text = r.text;
    return status;
}
