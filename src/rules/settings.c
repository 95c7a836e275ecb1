#include "rules/settings.h"

#include "base/words.h"
#include "rules/lists.h"

#include <math.h>
#include <string.h>

/* The last two may be repeated. */
typedef enum option_kind { TEXT, FLAG, CHOICE, REAL, WHOLE, SCHEDULE, MEASURES, SWEEP } option_kind;

typedef struct option {
    rlstab_option about;
    option_kind kind;
    size_t member;
    double least, most; /* a `least` of POSITIVE excludes zero */
    const char *preset;
} option;

#define POSITIVE 0x1p-1074
#define ON_A_RULE "check region bound simulate search"
#define AT(name) offsetof(settings, name)

/* clang-format off */
static const option OPTIONS[OPTION_COUNT] = {
    [OPTION_ALGORITHM] = {{"algorithm", "NAME", ON_A_RULE,
        "the learning rule; `rlstab rules` lists them"}, TEXT, AT(algorithm)},
    [OPTION_ETA] = {{"eta", "X", ON_A_RULE,
        "the step of J or h over the weights' (default 1); centres td and q-learning"}, REAL, AT(eta), POSITIVE, INFINITY, "1"},
    [OPTION_DISCOUNT] = {{"discount", "X", ON_A_RULE,
        "replaces the model's discount"}, REAL, AT(discount), 0, 1},
    [OPTION_LAMBDA] = {{"lambda", "X", ON_A_RULE,
        "the decay of the eligibility trace (default 0)"}, REAL, AT(lambda), 0, 1, "0"},
    [OPTION_REGULARIZATION] = {{"regularization", "X", ON_A_RULE,
        "weight decay (default 0; 1 for tdrc)"}, REAL, AT(regularization), 0, INFINITY, "0"},
    [OPTION_N_STEP] = {{"n-step", "N", ON_A_RULE,
        "how many rewards an update sums (default 1)"}, WHOLE, AT(n_step), 1, 1000, "1"},
    [OPTION_REFERENCE] = {{"reference", "F", ON_A_RULE,
        "what rvi-q subtracts: mean (the default), max or STATE,ACTION"}, TEXT, AT(reference), .preset = "mean"},
    [OPTION_STEP_SIZE] = {{"step-size", "X", ON_A_RULE,
        "a constant, or a schedule such as '0.45/(10000+n)^0.6'"}, SCHEDULE, AT(step_size)},
    [OPTION_EPSILON] = {{"epsilon", "X", ON_A_RULE,
        "behave epsilon-greedily, in place of the model's behavior"}, REAL, AT(epsilon), 0, 1},
    [OPTION_TEMPERATURE] = {{"temperature", "X", ON_A_RULE,
        "behave by a softmax of the action values over X"}, REAL, AT(temperature), POSITIVE, INFINITY},
    [OPTION_CLOCK] = {{"clock", "global|local", ON_A_RULE,
        "what n counts: all steps (the default) or visits"}, CHOICE, AT(clock)},
    [OPTION_IID] = {{"iid", nullptr, ON_A_RULE,
        "independent samples in place of one trajectory"}, FLAG, AT(iid)},
    [OPTION_MEAN] = {{"mean", nullptr, "check region simulate",
        "the averaged update in place of the sampled one"}, FLAG, AT(mean)},
    [OPTION_OVER] = {{"over", "PARAMETER", "region",
        "what varies: discount, lambda, eta, regularization or step-size; two, as in eta,step-size, give a map"}, TEXT, AT(over)},
    [OPTION_EXACT] = {{"exact", nullptr, "region",
        "give each end as a rational or an algebraic number"}, FLAG, AT(exact)},
    [OPTION_PROOF] = {{"proof", "auto|on|off", "check region bound",
        "prove the answer (default: where that takes a few seconds at most)"}, CHOICE, AT(proof)},
    [OPTION_CERTIFICATE] = {{"certificate", "FILE", "check region bound jsr search",
        "prove the answer, and write a proof that `rlstab verify` rechecks"}, TEXT, AT(certificate)},
    [OPTION_MODES] = {{"modes", "FILE", "check",
        "write a small Q rule's modes, one for each policy, for `rlstab jsr`"}, TEXT, AT(modes)},
    [OPTION_LYAPUNOV] = {{"lyapunov", "DEPTH", "check",
        "show the Lyapunov function of those modes, truncated at this depth"}, WHOLE, AT(lyapunov), 0, 50},
    [OPTION_LYAPUNOV_RATE] = {{"lyapunov-rate", "X", "check",
        "the rate that it divides by (default: a little above the JSR)"}, REAL, AT(lyapunov_rate), POSITIVE, INFINITY},
    [OPTION_STEPS] = {{"steps", "N", "bound simulate reproduce",
        "the length of each run"}, WHOLE, AT(steps), 0, 1e15},
    [OPTION_SEEDS] = {{"seeds", "N", "simulate",
        "the number of runs (default 1)"}, WHOLE, AT(seeds), 1, 1e6, "1"},
    [OPTION_FIRST_SEED] = {{"first-seed", "K", "simulate",
        "the seed of the first run (default 1)"}, WHOLE, AT(first_seed), 0, 1e15, "1"},
    [OPTION_INIT] = {{"init", "model|worst", "simulate",
        "start at the model's weights (the default) or on the least stable mode or witness"}, CHOICE, AT(init)},
    [OPTION_SKIPPING] = {{"skipping", "auto|on|off", "simulate",
        "jump over idle steps (default: where that is faster)"}, CHOICE, AT(skipping)},
    [OPTION_STATES] = {{"states", "N", "search",
        "with no model: the size of the one to find"}, WHOLE, AT(states), 2, 60},
    [OPTION_MAX_RATIO] = {{"max-ratio", "X", "search",
        "with no model: the most that one sampling probability may be over another"}, REAL, AT(max_ratio), 1, INFINITY},
    [OPTION_FLOOR] = {{"floor", "X", "search",
        "on a model: the least probability (default 0.01, or less among more than ten)"}, REAL, AT(floor), 1e-12, 0.5},
    [OPTION_SEED] = {{"seed", "K", "search",
        "decides the starts (default 1)"}, WHOLE, AT(seed), 0, 1e15, "1"},
    [OPTION_OUTPUT] = {{"output", "FILE", "inspect jsr " ON_A_RULE " reproduce",
        "write a run's or a bound's CSV, a search's model, reproduce's directory, or else a picture's data"}, TEXT, AT(output)},
    [OPTION_MEASURE] = {{"measure", "NAME,...", "simulate",
        "value-error, projected-bellman-error, solution-distance, reward-rate, weights"}, MEASURES, AT(measures)},
    [OPTION_RECORD_EVERY] = {{"record-every", "N", "simulate",
        "record at every Nth step, in place of log-spaced ones"}, WHOLE, AT(record_every), 1, 1e15},
    [OPTION_SWEEP] = {{"sweep", "NAME=X,Y,...", "simulate",
        "run at each of these values of an option; repeat it for a grid"}, SWEEP, AT(sweep)},
    [OPTION_SUMMARY] = {{"summary", "FILE", "simulate",
        "write each cell's verdict and statistics as CSV"}, TEXT, AT(summary)},
    [OPTION_CHECKPOINT] = {{"checkpoint", "FILE", "simulate",
        "save the runs there as they go, and resume from it"}, TEXT, AT(checkpoint)},
    [OPTION_TOLERANCE] = {{"tolerance", "X", "check jsr",
        "narrow a JSR's bounds to this relative gap (default for jsr: 1e-8)"}, REAL, AT(tolerance), 1e-12, INFINITY, "1e-8"},
    [OPTION_FIGURE] = {{"figure", nullptr, "inspect check region bound simulate jsr",
        "add the picture's data to the result"}, FLAG, AT(figure)},
    [OPTION_TIME_LIMIT] = {{"time-limit", "SECONDS", "check region bound jsr search",
        "for a search or a tightening (default 60)"}, REAL, AT(time_limit), POSITIVE, INFINITY, "60"},
    [OPTION_FEATURES] = {{"features", "FILE|BASIS", "inspect search " ON_A_RULE,
        "a CSV table, or aggregation:K, random:K, tiles:N:K or fourier:K; @8x8 adds a grid"}, TEXT, AT(features)},
    [OPTION_THREADS] = {{"threads", "N", "inspect verify jsr " ON_A_RULE " reproduce",
        "how many cores to use (default: all)"}, WHOLE, AT(threads), 1, 1024},
};
/* clang-format on */

const rlstab_option *rlstab_option_at(size_t index) {
    return index < OPTION_COUNT ? &OPTIONS[index].about : nullptr;
}

number *setting_number(settings *s, option_id id) {
    return id == OPTION_STEP_SIZE ? &s->step_size.scale
                                  : (number *)((char *)s + OPTIONS[id].member);
}

const char *option_name(option_id id) { return OPTIONS[id].about.name; }

const char *option_key(job *job, option_id id) {
    char *key = job_format(job, "%s", option_name(id));
    for (char *dash = strchr(key, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    return key;
}

bool option_is_for(const char *command, option_id id) {
    return strstr(OPTIONS[id].about.commands, command);
}

enum { MOST_WORDS = 4 };

static size_t split_words(job *job, const char *choices, const char *words[MOST_WORDS]) {
    size_t count = 0;
    for (char *rest = job_format(job, "%s", choices); rest;)
        words[count++] = strsep(&rest, "|");
    return count;
}

static int parse_choice(job *job, const option *o, const char *choices, const char *text) {
    const char *words[MOST_WORDS];
    size_t count = split_words(job, choices, words);
    int index = word_index(text, words, count);
    if (index < 0)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s must be %s, not '%.60s'", o->about.name,
                 join_words(job, words, count), text);
    return index;
}

static number parse_real(job *job, const option *o, const char *text) {
    number real;
    const char *fault = number_parse(text, &real);
    if (!fault && real.value < o->least)
        fault = o->least == POSITIVE ? "must be positive"
                : o->least == 0      ? "must not be negative"
                                     : job_format(job, "must be at least %g", o->least);
    if (!fault && isfinite(o->most) && number_compare(real, (number){o->most, nullptr}) > 0)
        fault = job_format(job, "must be at most %g", o->most);
    if (!fault && o->kind == WHOLE && number_compare(real, (number){floor(real.value), nullptr}))
        fault = "must be a whole number";
    if (fault)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s '%.60s' %s", o->about.name, text, fault);
    return real;
}

static void set_option(job *job, settings *s, const option *o, const char *text) {
    void *member = (char *)s + o->member;
    switch (o->kind) {
    case TEXT:
        *(const char **)member = text;
        break;
    case FLAG:
        *(bool *)member = parse_choice(job, o, "false|true", text);
        break;
    case CHOICE:
        *(int *)member = parse_choice(job, o, o->about.argument, text);
        break;
    case REAL:
        *(number *)member = parse_real(job, o, text);
        break;
    case WHOLE:
        *(uint64_t *)member = (uint64_t)parse_real(job, o, text).value;
        break;
    case SCHEDULE:
        *(schedule *)member = schedule_parse(job, text);
        break;
    case MEASURES:
        add_measures(job, s, text);
        break;
    case SWEEP:
        add_axis(job, s, text);
        break;
    }
}

void settings_set(job *job, settings *s, option_id id, const char *text) {
    set_option(job, s, OPTIONS + id, text);
}

option_id option_named(job *job, const char *command, const char *name) {
    const char *names[OPTION_COUNT];
    for (option_id id = 0; id < OPTION_COUNT; id++)
        names[id] = option_name(id);
    int id = word_index(name, names, OPTION_COUNT);
    if (id < 0)
        job_fail(job, RLSTAB_BAD_INPUT, "unknown option --%.60s; the nearest known one is --%s",
                 name, nearest_word(name, names, OPTION_COUNT));
    if (!option_is_for(command, id))
        job_fail(job, RLSTAB_BAD_INPUT, "%s does not take --%s, which is for: %s", command,
                 names[id], OPTIONS[id].about.commands);
    return id;
}

settings settings_parse(job *job, const char *command, const char *const *options) {
    settings s = {.command = command, .options = options};
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (OPTIONS[id].preset)
            set_option(job, &s, OPTIONS + id, OPTIONS[id].preset);
    for (; options && options[0]; options += 2) {
        option_id id = option_named(job, command, options[0]);
        if (settings_given(&s, id) && is_swept(&s, id))
            job_fail(job, RLSTAB_BAD_INPUT, "--%s is both given and swept", option_name(id));
        if (!options[1] || (settings_given(&s, id) && OPTIONS[id].kind < MEASURES))
            job_fail(job, RLSTAB_BAD_INPUT, "--%s %s", option_name(id),
                     options[1] ? "is given twice" : "needs a value");
        s.given |= OPTION_BIT(id);
        set_option(job, &s, OPTIONS + id, options[1]);
    }
    job_set_threads(job, s.threads);
    job_set_time_limit(job, s.time_limit.value);
    return s;
}

void put_options(job *job, value *object, const settings *s) {
    for (const char *const *given = s->options; given && given[0]; given += 2) {
        option_id id = option_named(job, s->command, given[0]);
        if (!(OPTION_BIT(id) & NOT_PARAMETERS))
            put_text(object, option_name(id), "%s", given[1]);
    }
}

void settings_require(job *job, const settings *s, option_id id) {
    const rlstab_option *about = &OPTIONS[id].about;
    if (!settings_given(s, id))
        job_fail(job, RLSTAB_BAD_INPUT, "%s needs --%s %s (%s)", s->command, about->name,
                 about->argument, about->help);
}

void put_setting(job *job, value *parameters, const settings *s, option_id id) {
    const option *o = OPTIONS + id;
    const void *member = (const char *)s + o->member;
    const char *key = option_key(job, id);
    const char *words[MOST_WORDS];
    const schedule *steps = o->kind == SCHEDULE ? member : nullptr;
    if (o->kind == MEASURES)
        put_measures(put_list(parameters, key), s);
    else if (o->kind == SWEEP)
        put_axes(job, put_list(parameters, key), s);
    else if (is_swept(s, id))
        put_swept_values(job, put_list(parameters, key), s, id);
    else if (o->kind == FLAG)
        put_boolean(parameters, key, *(const bool *)member);
    else if (o->kind == REAL)
        put_number(parameters, key, ((const number *)member)->value);
    else if (o->kind == WHOLE)
        put_number(parameters, key, (double)*(const uint64_t *)member);
    else if (o->kind == CHOICE && split_words(job, o->about.argument, words))
        put_text(parameters, key, "%s", words[*(const int *)member]);
    else if (!settings_given(s, id) && !o->preset)
        put_null(parameters, key);
    else if (steps && schedule_is_constant(steps))
        put_number(parameters, key, steps->scale.value);
    else
        put_text(parameters, key, "%s", steps ? steps->text : *(const char *const *)member);
}

void put_parameters(job *job, value *parameters, const settings *s) {
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (option_is_for(s->command, id) && !(OPTION_BIT(id) & NOT_PARAMETERS))
            put_setting(job, parameters, s, id);
}
