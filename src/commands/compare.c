/* `rules`, and `check` with no --algorithm: a row for each rule. */
#include "commands/command.h"

#include <string.h>

void command_rules(value *result) {
    put_text(result, "summary",
             "x and y are the features now and next, rho is the importance ratio, <a, b> a dot "
             "product, and "
             "delta = R + gamma <y, theta> - <x, theta>. Right-hand sides use the values from "
             "before the step.");
    for (size_t i = 0; rule_at(i); i++) {
        const rule *r = rule_at(i);
        value *row = put_object(result, r->name);
        put_text(row, "update", "%s", r->update);
        value *options = put_list(row, "options");
        for (option_id id = 0; id < OPTION_COUNT; id++)
            if (r->parameters & OPTION_BIT(id))
                put_text(options, nullptr, "--%s", option_name(id));
        put_text(row, "paper", "%s", r->paper);
    }
}

typedef struct entry {
    const model *model;
    settings settings;
    value *rows;
} entry;

static const char *const COLUMNS[] = {"verdict", "question", "proved", "time_constant",
                                      "value_error"};

static void add_row(job *job, void *data) {
    const entry *e = data;
    value *whole = value_new(job);
    const problem *p = problem_new(job, e->model, &e->settings);
    problem_describe(job, p, whole);
    command_check(job, p, whole);
    value *row = put_object(e->rows, nullptr);
    put_text(row, "algorithm", "%s", p->rule->name);
    for (size_t i = 0; i < sizeof COLUMNS / sizeof *COLUMNS; i++)
        put_copy(row, COLUMNS[i], rlstab_get(whole, COLUMNS[i]));
}

/* Each rule gets those of the given parameters that it uses. */
static settings settings_for(job *job, const rule *r, const settings *s) {
    const char **options = NEW(job, const char *, 2 * OPTION_COUNT + 3);
    size_t count = 0;
    for (const char *const *given = s->options; given && given[0]; given += 2) {
        if (OPTION_BIT(option_named(job, s->command, given[0])) & RULE_PARAMETERS & ~r->parameters)
            continue;
        options[count++] = given[0];
        options[count++] = given[1];
    }
    options[count++] = option_name(OPTION_ALGORITHM);
    options[count] = r->name;
    return settings_parse(job, s->command, options);
}

static const char *stable_rules(job *job, const value *rows) {
    const char *names = "";
    for (size_t i = 0; i < rlstab_count(rows); i++)
        if (strcmp(rlstab_text(rlstab_get(rlstab_item(rows, i), "verdict")),
                   verdict_name(STABLE)) == 0)
            names = job_format(job, "%s%s%s", names, *names ? ", " : "",
                               rlstab_text(rlstab_get(rlstab_item(rows, i), "algorithm")));
    return names;
}

/* `omitted` has a list of rules under each reason. */
static void note_omitted(job *job, const value *omitted, value *result) {
    for (size_t i = 0; i < rlstab_count(omitted); i++) {
        const value *rules = rlstab_item(omitted, i);
        const char *names = rlstab_text(rlstab_item(rules, 0));
        for (size_t k = 1; k < rlstab_count(rules); k++)
            names = job_format(job, "%s%s%s", names, k + 1 < rlstab_count(rules) ? ", " : " and ",
                               rlstab_text(rlstab_item(rules, k)));
        add_note(result, "%s %s left out: %s.", names, rlstab_count(rules) > 1 ? "are" : "is",
                 rlstab_key(rules));
    }
}

void command_compare(job *job, const model *m, const settings *s, value *result) {
    const option_id for_one_rule[] = {OPTION_CERTIFICATE, OPTION_MODES, OPTION_LYAPUNOV,
                                      OPTION_LYAPUNOV_RATE};
    for (size_t i = 0; i < sizeof for_one_rule / sizeof *for_one_rule; i++)
        if (settings_given(s, for_one_rule[i]))
            job_fail(job, RLSTAB_BAD_INPUT, "--%s is for one rule; name it with --algorithm",
                     option_name(for_one_rule[i]));
    chain_require_one_class(job, chain_new(job, m));
    value *parameters = put_object(result, "parameters");
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (settings_given(s, id) && !(OPTION_BIT(id) & NOT_PARAMETERS))
            put_setting(job, parameters, s, id);
    model_describe(m, result);
    value *rows = put_list(result, "rules"), *omitted = value_new(job);
    for (size_t i = 0; rule_at(i); i++) {
        if (rule_at(i)->is_custom && !m->update.size)
            continue;
        job_mark_t mark = job_mark(job);
        if (job_try(job, add_row, &(entry){m, settings_for(job, rule_at(i), s), rows}) !=
            RLSTAB_OK) {
            value *alike = value_member(omitted, job_message(job));
            put_text(alike ? alike : put_list(omitted, job_message(job)), nullptr, "%s",
                     rule_at(i)->name);
        }
        job_poll(job);
        job_release(job, mark);
    }
    if (!rlstab_count(rows))
        job_fail(job, RLSTAB_BAD_INPUT, "no rule applies: %s", job_message(job));
    note_omitted(job, omitted, result);
    const char *stable = stable_rules(job, rows);
    put_text(result, "summary", "%s%s", *stable ? "stable: " : "No rule was shown to be stable.",
             stable);
    add_note(result, "Each value error is against the values that its own rule aims at, and "
                     "--algorithm gives a rule's reasons.");
}
