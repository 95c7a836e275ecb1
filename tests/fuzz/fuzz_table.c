/* A CSV table, as transitions and as the features of a model with names and of one without. */
#include "harness.h"

#include "io/json.h"
#include "io/transition_table.h"
#include "model/other_features.h"

#include <string.h>

static const char *const MODELS[] = {
    "{\"states\": 3, \"actions\": 2, \"transitions\": [[0, 0, 1, 1], [1, 0, 0, 1], [1, 1, 2, 1]]}",
    "{\"states\": [\"calm\", \"storm\"], \"actions\": [\"wait\", \"sail\"], "
    "\"transitions\": [[0, 0, 1, 1], [0, 1, 0, 1], [1, 0, 0, 1]]}"};

typedef struct use {
    const csv_table *table;
    const char *model;
} use;

static void read_features(job *job, void *data) {
    const use *u = data;
    const value *document = json_parse(job, (bytes){(char *)u->model, strlen(u->model)}, "model");
    const model *m = model_from_document(job, document, "model");
    feature_set set = features_from_table(m, u->table);
    demand(set.width &&
           set.entries.count == set.width * (set.of_pairs ? model_pairs(m) : m->states));
}

static void read_table(job *job, bytes input) {
    csv_table table = table_parse(job, input, "input");
    for (size_t i = 0; i < sizeof MODELS / sizeof *MODELS; i++)
        job_try(job, read_features, &(use){&table, MODELS[i]});
    read_model(job, transitions_document(&table));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return run_reader(read_table, data, size);
}
