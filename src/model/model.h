/* An MDP with its policies and features, as the user wrote it. A pair is state * actions + action.
 * Distributions are kept unnormalised: whoever uses one divides it by its sum. */
#pragma once

#include "base/exact.h"
#include "base/value.h"

typedef struct policy {
    numbers weights; /* none for uniform, one row, or a row for each state */
    bool per_state;
} policy;

/* A user's own rule: theta += alpha (b - A theta), with A and b affine in eta. Each table has
 * entries for every outcome, or none if it is zero. */
enum { FIXED_PART, ETA_PART, UPDATE_PARTS };
typedef struct own_update {
    size_t size; /* of theta; 0 if the model has no rule */
    numbers a[UPDATE_PARTS], b[UPDATE_PARTS];
} own_update;

static inline bool update_has_eta(const own_update *u) {
    return u->a[ETA_PART].count || u->b[ETA_PART].count;
}

typedef struct rlstab_model {
    size_t states, actions;
    const char **state_names, **action_names; /* nullptr where only a count was given */

    /* Pair p has the outcomes first[p] to first[p + 1] - 1, each of positive probability. A pair
     * with none is unavailable, as all of a terminal state's are. Next states may repeat. */
    uint32_t *first;
    uint32_t *next;
    numbers probability;
    numbers reward; /* none if all are zero */
    bool *done;     /* nullptr if no outcome ends an episode; true on entering a terminal state */
    bool *terminal;

    bool has_discount;
    number discount;
    policy behavior, target; /* read them through model_behavior and model_target */
    numbers start;           /* over states; read it through model_start */
    numbers sampling;        /* none, over states or, if `samples_pairs`, over pairs */
    bool samples_pairs;

    size_t feature_count, action_feature_count; /* 0 if not given */
    numbers features;                           /* states x feature_count */
    numbers action_features;                    /* pairs x action_feature_count */
    numbers weights;                            /* none for zeros */
    own_update update;

    const char *source; /* for messages */
    const char **notes; /* what was adjusted while reading */
    size_t note_count;
    storage *storage;
} model;

static inline size_t model_pairs(const model *m) { return m->states * m->actions; }
static inline bool model_available(const model *m, size_t pair) {
    return m->first[pair] < m->first[pair + 1];
}
static inline bool model_done(const model *m, size_t outcome) {
    return m->done && m->done[outcome];
}
static inline double model_reward(const model *m, size_t outcome) {
    return m->reward.count ? m->reward.value[outcome] : 0;
}

/* Weights that are proportional, within a state, to the probability of the pair's action, with the
 * defaults applied. A `sampling` over pairs is the behaviour. */
typedef number policy_weight(const model *m, size_t pair);
policy_weight model_behavior, model_target;
number model_start(const model *m, size_t state); /* zero at terminal states */

/* For each action of a state in which the behaviour acts, exactly; 0 for one that it never takes.
 * Returns whether the behaviour covers the target there. */
bool importance_ratios(const model *m, size_t state, fmpq *ratios);

/* As the user knows them: the name in quotes, or the index. */
const char *state_label(job *job, const model *m, size_t state);
const char *action_label(job *job, const model *m, size_t action);
const char *states_label(job *job, const model *m, const uint32_t *states, size_t count); /* cut */
void put_state(value *parent, const char *key, const model *m, size_t state); /* name or index */
void put_action(value *parent, const char *key, const model *m, size_t action);

/* Checks a document in the model file's form. `source` names it in messages. */
model *model_from_document(job *job, const value *document, const char *source);
/* Fills an object with a document that reads back as the same model. */
void model_to_document(const model *m, value *document);
/* Lists the importance ratio of each outcome, exactly. */
void put_ratios(job *job, value *list, const model *m);
/* Starts a result's `notes` with what was adjusted while reading. */
void model_describe(const model *m, value *result);
