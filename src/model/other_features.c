#include "model/other_features.h"

#include "io/json.h"

static feature_set features_named(job *job, const model *m, const char *option) {
    if (names_feature_basis(job, option))
        return features_from_basis(job, m, option);
    csv_table table = table_parse(job, file_read(job, option, LARGEST_JSON), file_label(option));
    return features_from_table(m, &table);
}

const model *model_with_features(job *job, const model *m, const char *option) {
    feature_set set = features_named(job, m, option);
    model *copy = job_copy(job, m, 1, sizeof *m);
    copy->features = copy->action_features = copy->weights = (numbers){};
    copy->feature_count = copy->action_feature_count = 0;
    *(set.of_pairs ? &copy->action_features : &copy->features) = set.entries;
    *(set.of_pairs ? &copy->action_feature_count : &copy->feature_count) = set.width;

    copy->notes = NEW(job, const char *, m->note_count + 1);
    for (size_t i = 0; i < m->note_count; i++)
        copy->notes[i] = m->notes[i];
    copy->notes[copy->note_count++] = job_format(
        job, "Each %s has %zu feature%s, from %s.%s",
        set.of_pairs ? "pair of state and action" : "state", set.width, set.width > 1 ? "s" : "",
        set.origin, m->weights.count ? " The weights start at zero, not at the model's." : "");
    return copy;
}
