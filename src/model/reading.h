/* What the files that turn a document into a model share. */
#pragma once

#include "base/reader.h"
#include "model/model.h"

enum { MOST_STATES = 5000000, MOST_PAIRS = 50000000, MOST_OUTCOMES = 200000000 };

typedef enum model_key {
    KEY_STATES,
    KEY_ACTIONS,
    KEY_TRANSITIONS,
    KEY_DISCOUNT,
    KEY_BEHAVIOR,
    KEY_TARGET,
    KEY_TERMINAL,
    KEY_START,
    KEY_SAMPLING,
    KEY_FEATURES,
    KEY_ACTION_FEATURES,
    KEY_WEIGHTS,
    KEY_P,
    KEY_P_BY_STATE,
    KEY_P_BY_ACTION,
    KEY_R,
    KEY_UPDATE_A,
    KEY_UPDATE_B,
    KEY_UPDATE_A_ETA,
    KEY_UPDATE_B_ETA,
    KEY_COUNT
} model_key;
extern const char *const MODEL_KEYS[KEY_COUNT];

/* The states or the actions. */
typedef struct labels {
    const char *noun;
    size_t count;
    const char **names;
    const char ***sorted; /* pointers into `names` */
} labels;

/* Dense P and R, and where entry (state, action, next) stands in each. */
typedef struct dense_tables {
    model_key key;
    tensor probability, reward;
    size_t probability_stride[3], reward_stride[3];
} dense_tables;

typedef struct reading {
    job *job;
    model *model;
    const value *given[KEY_COUNT]; /* nullptr where absent */
    labels states, actions;
    dense_tables *dense;      /* nullptr with `transitions` */
    uint32_t *row_of_outcome; /* in `transitions`; nullptr without `update_A` */
    bool rounding_noted;
} reading;

static inline place place_of(const reading *r, model_key key) {
    return (place){r->job, r->model->source, MODEL_KEYS[key]};
}
void note_adjustment(reading *r, const char *sentence);

/* labels.c */
labels read_labels(reading *r, model_key key, const char *noun, size_t implied_count);
labels labels_of(job *job, const char *noun, const char **names, size_t count);
/* An index or a name. Gives nullptr, or what is wrong. */
const char *label_index(job *job, const labels *known, const value *item, size_t *index);
const char *named_index(job *job, const labels *known, const char *name, size_t *index);
const char *checked_index(job *job, const labels *known, double given, size_t *index);

/* dense_tables.c: also sets the model's sizes. nullptr if the document has no P. */
dense_tables *read_dense_tables(reading *r);

/* outcomes.c and episodes.c */
void read_outcomes(reading *r);
void read_terminal_states(reading *r); /* before the outcomes */
void close_episodes(reading *r);       /* after them */

void read_own_update(reading *r); /* once the outcomes are final */

/* distributions.c. `state` and `action` say whose distribution it is, or are NONE. */
#define NONE SIZE_MAX
void check_distribution(reading *r, model_key key, size_t state, size_t action,
                        const numbers *entries, size_t from, size_t count);
void read_distributions(reading *r);
