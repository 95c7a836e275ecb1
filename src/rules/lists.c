#include "rules/lists.h"

#include "base/words.h"

#include <string.h>

static const char *const MEASURES[] = {"value-error", "projected-bellman-error",
                                       "solution-distance", "reward-rate", "weights"};
static const char *const SWEEPABLE[] = {"step-size",      "eta",    "discount", "lambda",
                                        "regularization", "n-step", "epsilon",  "temperature"};
enum {
    MEASURE_COUNT = sizeof MEASURES / sizeof *MEASURES,
    SWEEPABLE_COUNT = sizeof SWEEPABLE / sizeof *SWEEPABLE
};

static const char **split_at_commas(job *job, const char *text, size_t *count) {
    const char **items = NEW(job, const char *, strlen(text) + 1);
    for (char *rest = job_format(job, "%s", text); rest;)
        items[(*count)++] = strsep(&rest, ",");
    return items;
}

void add_measures(job *job, settings *s, const char *text) {
    size_t count = 0;
    const char **names = split_at_commas(job, text, &count);
    for (size_t i = 0; i < count; i++) {
        int index = word_index(names[i], MEASURES, MEASURE_COUNT);
        if (index < 0)
            job_fail(job, RLSTAB_BAD_INPUT, "--measure takes %s, not '%.60s'",
                     join_words(job, MEASURES, MEASURE_COUNT), names[i]);
        s->measures |= UINT64_C(1) << index;
    }
}

static const axis *axis_of(const settings *s, option_id id) {
    for (size_t k = 0; k < s->sweep.count; k++)
        if (s->sweep.axes[k].id == id)
            return &s->sweep.axes[k];
    return nullptr;
}

bool is_swept(const settings *s, option_id id) { return axis_of(s, id); }

void add_axis(job *job, settings *s, const char *text) {
    char *values = job_format(job, "%s", text);
    const char *name = strsep(&values, "=");
    if (!values)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--sweep '%.60s' must name an option and its values, as in eta=0.125,0.5,2", text);
    if (word_index(name, SWEEPABLE, SWEEPABLE_COUNT) < 0)
        job_fail(job, RLSTAB_BAD_INPUT, "--sweep can vary %s, not '%.60s'",
                 join_words(job, SWEEPABLE, SWEEPABLE_COUNT), name);
    axis added = {option_named(job, s->command, name)};
    if (settings_given(s, added.id))
        job_fail(job, RLSTAB_BAD_INPUT, "--%s is %s", option_name(added.id),
                 is_swept(s, added.id) ? "swept twice" : "both given and swept");
    added.values = split_at_commas(job, values, &added.count);
    for (size_t i = added.count; i-- > 0;)
        settings_set(job, s, added.id, added.values[i]);
    s->given |= OPTION_BIT(added.id);
    s->sweep.axes = job_resize(job, s->sweep.axes, s->sweep.count + 1, sizeof(axis));
    s->sweep.axes[s->sweep.count++] = added;
}

void put_measures(value *list, const settings *s) {
    for (size_t m = 0; m < MEASURE_COUNT; m++)
        if (settings_measure(s, m))
            put_text(list, nullptr, "%s", MEASURES[m]);
}

void put_axes(job *job, value *list, const settings *s) {
    for (size_t k = 0; k < s->sweep.count; k++)
        put_text(list, nullptr, "%s", option_key(job, s->sweep.axes[k].id));
}

void put_swept_values(job *job, value *list, const settings *s, option_id id) {
    const axis *swept = axis_of(s, id);
    settings one = *s;
    one.sweep.count = 0;
    value *holder = value_new(job);
    for (size_t i = 0; i < swept->count; i++) {
        settings_set(job, &one, id, swept->values[i]);
        put_setting(job, holder, &one, id);
        put_copy(list, nullptr, rlstab_item(holder, 0));
    }
}
