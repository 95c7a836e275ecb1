/* Runs the other commands from their command lines, and keeps track of the files. */
#include "report.h"

#include "../commands.h"
#include "io/examples.h"
#include "io/json.h"
#include "io/table.h"
#include "linear/spectrum.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

typedef struct request {
    const char *name;
    const model *model;
    const char **options; /* with room for two more */
    size_t count;
} request;

static void add_option(request *q, const char *name, const char *text) {
    q->options[q->count++] = name;
    q->options[q->count++] = text;
}

/* The lines are our own: a command, example:NAME, and options whose values hold no space. */
static request request_of(report *r, const char *line) {
    char *rest = job_format(r->job, "%s", line);
    request q = {strsep(&rest, " "), .options = NEW(r->job, const char *, strlen(line))};
    const char *source = strsep(&rest, " ");
    q.model =
        model_from_document(r->job, example_document(r->job, strchr(source, ':') + 1), source);
    while (rest) {
        const char *name = strsep(&rest, " ") + strlen("--");
        char *text = rest && *rest != '-' ? strsep(&rest, " ") : nullptr;
        if (text && *text == '\'')
            *strchr(++text, '\'') = 0;
        add_option(&q, name, text ? text : "true");
    }
    add_option(&q, "threads", job_format(r->job, "%zu", r->threads));
    return q;
}

/* Moves a call's result into the job, or repeats its failure. */
static value *kept(report *r, rlstab_status status, rlstab_value *result) {
    if (status != RLSTAB_OK)
        job_fail(r->job, status, "%s", rlstab_message(r->context));
    value *copy = value_new(r->job);
    put_members(copy, result);
    rlstab_result_free(result);
    job_poll(r->job);
    return copy;
}

static value *run(report *r, request q) {
    rlstab_value *result = nullptr;
    rlstab_status status = command_named(q.name)->on_model(r->context, q.model, q.options, &result);
    return kept(r, status, result);
}

static answer ask_with(report *r, const char *line, const char *option, const char *name) {
    request q = request_of(r, line);
    if (option)
        add_option(&q, option, path_of(r, name));
    return (answer){run(r, q), job_format(r->job, "rlstab %s", line)};
}

answer ask(report *r, const char *command) { return ask_with(r, command, nullptr, nullptr); }

answer prove(report *r, const char *name, const char *command) {
    const char *file = job_format(r->job, "%s.proof.json", name);
    answer given = ask_with(r, command, "certificate", file);
    rlstab_value *result = nullptr;
    rlstab_status status = rlstab_verify(r->context, path_of(r, file), nullptr, &result);
    const value *check = kept(r, status, result);
    if (!rlstab_boolean(rlstab_get(check, "valid")))
        job_fail(r->job, RLSTAB_NUMERICAL_FAILURE, "%s does not verify: %s", path_of(r, file),
                 text_of(check, "reason"));
    put_text(r->certificates, file, "%s", given.command);
    given.certificate = file;
    return given;
}

answer ask_for_file(report *r, const char *option, const char *name, const char *about,
                    const char *command) {
    put_text(r->data, name, "%s", about);
    return ask_with(r, command, option, name);
}

value *ask_about_document(report *r, const value *document) {
    return run(r, (request){"inspect", model_from_document(r->job, document, "model")});
}

const spectrum *mean_spectrum(report *r, const char *command, double eta) {
    request q = request_of(r, command);
    settings s = settings_parse(r->job, q.name, q.options);
    const dynamics *mean =
        problem_dynamics((algebra){r->job, DOUBLES, 0}, problem_new(r->job, q.model, &s));
    return spectrum_of(r->job, dynamics_matrix(mean, (number){eta, nullptr}));
}

double number_of(const value *result, const char *key) {
    return rlstab_number(rlstab_get(result, key));
}

const char *text_of(const value *result, const char *key) {
    const char *text = rlstab_text(rlstab_get(result, key));
    return text ? text : "none";
}

const char *path_of(const report *r, const char *name) {
    return job_format(r->job, "%s/%s", r->directory, name);
}

output *data_open(report *r, const char *name, const char *about) {
    put_text(r->data, name, "%s", about);
    return output_open(r->job, path_of(r, name));
}

samples data_column(const report *r, const char *name, const char *heading) {
    csv_table table = table_parse(r->job, file_read(r->job, path_of(r, name), LARGEST_JSON), name);
    size_t index = 0;
    while (table.count && index < table.rows->count &&
           strcmp(table.rows->cells[index], heading) != 0)
        index++;
    if (table.count < 2 || index == table.rows->count)
        job_fail(r->job, RLSTAB_FILE_ERROR, "%s has no column %s", path_of(r, name), heading);
    samples read = {NEW(r->job, double, table.count - 1), table.count - 1};
    for (size_t i = 0; i < read.count; i++)
        read.values[i] = strtod(cell_at(&table.rows[i + 1], index), nullptr);
    return read;
}
