/* `search`: find a model in floating point, round it, and let `region` or `check` judge the rounded
 * one exactly as it is written. */
#include "commands/command.h"
#include "io/families.h"
#include "io/json.h"
#include "search/behavior.h"
#include "search/chains.h"

#include <string.h>

enum { BEHAVIOR_ROUNDS = 4, FEWEST_DIGITS = 2, MOST_DIGITS = 8 };

static void refuse_options(job *job, const settings *s, uint64_t unused, const char *form) {
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (s->given & unused & OPTION_BIT(id))
            job_fail(job, RLSTAB_BAD_INPUT, "search %s does not use --%s", form, option_name(id));
}

/* The search's own options that `command` takes too, after `extra`. */
static settings settings_for(job *job, const settings *s, const char *command,
                             const char *const *extra) {
    const char **options = NEW(job, const char *, 4 * OPTION_COUNT);
    size_t count = 0;
    for (; *extra; extra++)
        options[count++] = *extra;
    for (const char *const *given = s->options; given[0]; given += 2) {
        option_id id = option_named(job, s->command, given[0]);
        if (option_is_for(command, id) && id != OPTION_OUTPUT && id != OPTION_TIME_LIMIT) {
            options[count++] = given[0];
            options[count++] = given[1];
        }
    }
    return settings_parse(job, command, options);
}

typedef void problem_command(job *job, const problem *p, value *result);

static value *judge(job *job, const value *document, settings s, problem_command *command) {
    value *answer = value_new(job);
    const problem *p = problem_new(job, model_from_document(job, document, "the model found"), &s);
    problem_describe(job, p, answer);
    command(job, p, answer);
    return answer;
}

static output *open_outputs(job *job, const settings *s) {
    settings_require(job, s, OPTION_OUTPUT);
    if (s->certificate)
        job_free(job, output_open(job, s->certificate)); /* only to report a bad path now */
    return output_open(job, s->output);
}

static void keep_model(job *job, output *file, const value *document, const value *answer,
                       value *result) {
    json_write(output_stream(file), document);
    output_commit(job, file);
    put_members(result, answer);
    put_boolean(result, "found", true);
}

static void put_search_parameters(job *job, const settings *s, uint64_t own, value *result) {
    value *parameters = value_member(result, "parameters");
    parameters = parameters ? parameters : put_object(result, "parameters");
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if ((own | OPTION_BIT(OPTION_SEED) | OPTION_BIT(OPTION_TIME_LIMIT) |
             (s->given & ~NOT_PARAMETERS)) &
            OPTION_BIT(id))
            put_setting(job, parameters, s, id);
    if (!rlstab_boolean(rlstab_get(result, "found")))
        add_note(result, "This does not show that there is none, and no model was written.");
}

static chain_search chain_search_of(job *job, const settings *s) {
    settings_require(job, s, OPTION_STATES);
    refuse_options(job, s,
                   RULE_PARAMETERS | OPTION_BIT(OPTION_ALGORITHM) | OPTION_BIT(OPTION_FLOOR) |
                       OPTION_BIT(OPTION_IID) | OPTION_BIT(OPTION_FEATURES),
                   "--states, which is for tabular differential TD at any eta,");
    double exponent = s->step_size.exponent.value;
    if (schedule_is_constant(&s->step_size) || exponent > 1 ||
        (s->clock == LOCAL_CLOCK && !(exponent > 0 && exponent < 1)))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "search --states needs decaying steps and, under --clock local, an exponent below "
                 "1 as in "
                 "--step-size 'n^-0.6'; with steps like 1/n that clock is provably stable");
    number ratio = settings_given(s, OPTION_MAX_RATIO) ? s->max_ratio : (number){INFINITY, nullptr};
    return (chain_search){s->states, ratio, s->clock == LOCAL_CLOCK ? 1 - exponent : 1};
}

/* Returns whether the rounded chain is proved unstable for some eta. */
static bool try_summit(job *job, const settings *s, const chain_search *search, const summit *top,
                       output *file, value *result) {
    exact_chain chain;
    if (!(top->height > 90) || !round_chain(job, search, top->x, &chain))
        return false;
    const value *document = two_action_document(job, chain.transitions, chain.distribution);
    double time_left = job_time_left(job);
    const char *const extra[] = {"algorithm", "differential-td", "over", "eta", "exact", "true",
                                 nullptr};
    const value *region =
        judge(job, document, settings_for(job, s, "region", extra), command_region);
    job_set_time_limit(job, time_left);
    if (!rlstab_count(rlstab_get(region, "unstable")))
        return false;
    keep_model(job, file, document, region, result);
    put_text(result, "summary", "found %zu states on which differential TD is %s", search->states,
             rlstab_text(rlstab_get(region, "summary")));
    put_number(result, "eta", chain.eta);
    put_number(result, "angle", chain.angle);
    put_number(result, "ratio", chain.ratio);
    return true;
}

static void search_chains(job *job, const settings *s, value *result) {
    chain_search search = chain_search_of(job, s);
    output *file = open_outputs(job, s);
    landscape land = chain_landscape(job, &search);
    double widest = 0;
    bool found = false;
    for (size_t round = 0; !found && (!round || job_time_left(job) > 0); round++) {
        job_mark_t mark = job_mark(job);
        const summit *tops = climb_round(job, &land, s->seed, round);
        for (size_t i = 0; i < STARTS_A_ROUND && !found; i++) {
            widest = fmax(widest, tops[i].height);
            found = try_summit(job, s, &search, tops + i, file, result);
        }
        job_progress(job, job_format(job, "widest angle %.2f", widest),
                     1 - job_time_left(job) / s->time_limit.value);
        job_release(job, mark);
    }
    job_poll(job);
    if (!found) {
        put_text(result, "summary",
                 "none found: the widest angle of an eigenvalue was %.4f degrees, and instability "
                 "needs more than 90",
                 widest);
        put_number(result, "angle", widest);
    }
    put_search_parameters(job, s, 0, result);
}

static summit fastest_growth(job *job, const settings *s, const behavior_search *search) {
    landscape land = behavior_landscape(search);
    summit best = {-INFINITY, nullptr};
    for (size_t round = 0; round < BEHAVIOR_ROUNDS && (!round || job_time_left(job) > 0); round++) {
        const summit *tops = climb_round(job, &land, s->seed, round);
        for (size_t i = 0; i < STARTS_A_ROUND; i++) {
            double growth = behavior_growth(job, search, tops[i].x);
            if (growth > best.height || !best.x)
                best = (summit){growth, tops[i].x};
        }
        job_progress(job, "searching", (double)(round + 1) / BEHAVIOR_ROUNDS);
    }
    return best;
}

static void search_behavior(job *job, const model *m, const settings *s, value *result) {
    refuse_options(job, s, OPTION_BIT(OPTION_STATES) | OPTION_BIT(OPTION_MAX_RATIO), "on a model");
    const problem *p = problem_new(job, m, s);
    if (p->rule->is_custom)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "search varies the behaviour, whose importance ratios are fixed in a custom rule");
    if (p->rule->control || p->rule->on_policy_only)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "search varies the data of a rule that evaluates a fixed target off-policy, such "
                 "as td; %s does not",
                 p->rule->name);
    output *file = open_outputs(job, s);
    const behavior_search *search = behavior_search_new(job, p, s->floor);
    summit best = fastest_growth(job, s, search);
    bool was_cut_short = job_time_left(job) == 0;
    const char *const extra[] = {"mean", "true", nullptr};
    const value *checked = nullptr;
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits += 3) {
        value *document = value_new(job);
        model_to_document(behavior_model(job, search, best.x, digits), document);
        settings asked =
            settings_for(job, s, "check", extra + (problem_constant_step(p) > 0 ? 0 : 2));
        const char *certificate = asked.certificate;
        asked.certificate = nullptr; /* for a model that is kept */
        checked = judge(job, document, asked, command_check);
        if (strcmp(rlstab_text(rlstab_get(checked, "verdict")), verdict_name(UNSTABLE)) == 0) {
            asked.certificate = certificate;
            keep_model(job, file, document,
                       certificate ? judge(job, document, asked, command_check) : checked, result);
            break;
        }
        if (!(best.height > 0))
            break;
    }
    const char *varied = m->sampling.count ? "sampling distribution" : "behaviour";
    if (rlstab_boolean(rlstab_get(result, "found"))) {
        put_text(result, "summary", "found a %s under which this is %s", varied,
                 rlstab_text(rlstab_get(checked, "summary")));
    } else {
        put_text(result, "summary",
                 "none found: no %s that the search tried makes the mean dynamics of %s unstable",
                 varied, p->rule->title);
        put_copy(result, "growth", rlstab_get(checked, "growth"));
    }
    settings used = *s;
    used.floor.value = behavior_search_floor(search);
    put_search_parameters(job, &used, OPTION_BIT(OPTION_FLOOR), result);
    if (was_cut_short)
        add_note(result, "The time limit ended the search early.");
}

void command_search(job *job, const model *m, const settings *s, value *result) {
    put_boolean(result, "found", false);
    if (m)
        search_behavior(job, m, s, result);
    else
        search_chains(job, s, result);
}
