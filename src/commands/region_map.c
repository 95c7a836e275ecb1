/* `region` over two parameters: the region in the first, at each of some values of the second. */
#include "base/words.h"
#include "commands/command.h"
#include "figure/pictures.h"

#include <math.h>
#include <string.h>

enum { ROWS = 19 };
static const double DECADES = 3, USUAL_CENTRE = 0.1, USUAL_SECONDS = 10;

static option_id second_parameter(job *job, const char *first, const char *name) {
    static const option_id REAL[] = {OPTION_DISCOUNT, OPTION_LAMBDA, OPTION_ETA,
                                     OPTION_REGULARIZATION, OPTION_STEP_SIZE};
    for (size_t i = 0; i < sizeof REAL / sizeof *REAL; i++) {
        const char *known = option_name(REAL[i]);
        if (word_index(name, &known, 1) == 0 && word_index(first, &known, 1) < 0)
            return REAL[i];
    }
    job_fail(job, RLSTAB_BAD_INPUT,
             "the second parameter of --over must be another one of discount, lambda, eta, "
             "regularization or step-size, not '%.60s'",
             name);
}

/* Evenly between 0 and 1, or else by factors around the option's own value. */
static const char *value_of_row(job *job, settings s, option_id id, size_t row) {
    if (id == OPTION_DISCOUNT || id == OPTION_LAMBDA)
        return job_format(job, "%.2f", (double)(row + 1) / (ROWS + 1));
    double given = settings_given(&s, id) ? setting_number(&s, id)->value : 0;
    double share = (double)row / (ROWS - 1) - 0.5;
    return job_format(job, "%.3g", (given > 0 ? given : USUAL_CENTRE) * pow(10, DECADES * share));
}

static const problem *problem_of_row(job *job, const model *m, const settings *s, const char *first,
                                     option_id second, size_t row) {
    double seconds = settings_given(s, OPTION_TIME_LIMIT) ? s->time_limit.value : USUAL_SECONDS;
    const char *own[] = {option_name(OPTION_OVER),
                         first,
                         option_name(second),
                         value_of_row(job, *s, second, row),
                         option_name(OPTION_TIME_LIMIT),
                         job_format(job, "%.3g", seconds / ROWS)};
    size_t count = sizeof own / sizeof *own;
    const char **options = NEW(job, const char *, 2 * (size_t)OPTION_COUNT + count + 1);
    memcpy((void *)options, (const void *)own, sizeof own);
    for (const char *const *given = s->options; given[0]; given += 2) {
        option_id id = option_named(job, s->command, given[0]);
        if (id != OPTION_OVER && id != second && id != OPTION_TIME_LIMIT) {
            options[count++] = given[0];
            options[count++] = given[1];
        }
    }
    settings of_row = settings_parse(job, s->command, options);
    return problem_new(job, m, &of_row);
}

static void add_row(job *job, const problem *p, option_id second, value *rows) {
    value *result = value_new(job), *leading = value_new(job);
    problem_describe(job, p, result);
    command_region(job, p, result);
    put_setting(job, leading, &p->settings, second);
    list_stretches(result, leading, rows);
}

const problem *command_region_map(job *job, const model *m, const settings *s, value *result) {
    char *rest = job_format(job, "%s", s->over);
    const char *first = strsep(&rest, ",");
    option_id second = second_parameter(job, first, rest);
    if (s->certificate)
        job_fail(job, RLSTAB_BAD_INPUT, "--certificate is for one parameter in --over, not two");
    if (second == OPTION_STEP_SIZE && s->step_size.exponent.value > 0)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--over step-size varies a constant step; leave out the schedule");
    const problem *p = problem_of_row(job, m, s, first, second, ROWS / 2);
    problem_describe(job, p, result);
    value *varied = value_new(job);
    put_setting(job, varied, &p->settings, second);
    put_null(value_member(result, "parameters"), rlstab_key(rlstab_item(varied, 0)));
    put_text(result, "summary", "%s%s over %s, at %d values of %s from %s to %s",
             s->mean ? "the averaged update of " : "", p->rule->title, p->settings.over, ROWS,
             option_name(second), value_of_row(job, *s, second, 0),
             value_of_row(job, *s, second, ROWS - 1));
    put_text(result, "across", "%s", option_name(second));
    value *rows = put_list(result, "map");
    for (size_t row = 0; row < ROWS; row++) {
        job_mark_t mark = job_mark(job);
        add_row(job, problem_of_row(job, m, s, first, second, row), second, rows);
        job_release(job, mark);
        job_progress(job, "regions", (double)(row + 1) / ROWS);
    }
    add_note(result, "Each row holds at its own %s alone, and says nothing of the values between.",
             option_name(second));
    return p;
}
