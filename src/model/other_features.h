/* --features: a model with other features, generated or from a table. */
#pragma once

#include "io/table.h"
#include "model/model.h"

enum { MOST_FEATURE_ENTRIES = 50000000 };

typedef struct feature_set {
    numbers entries;
    size_t width;
    bool of_pairs;
    const char *origin; /* completes "Each state has 4 features, from ..." */
} feature_set;

/* A copy that shares the rest with `m`. */
const model *model_with_features(job *job, const model *m, const char *option);

feature_set features_from_table(const model *m, const csv_table *t);
bool names_feature_basis(job *job, const char *option);
feature_set features_from_basis(job *job, const model *m, const char *option);
