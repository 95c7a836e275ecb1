/* The options of one command, parsed and checked. */
#pragma once

#include "base/value.h"
#include "rules/schedule.h"

typedef enum option_id {
    OPTION_ALGORITHM,
    OPTION_ETA,
    OPTION_DISCOUNT,
    OPTION_LAMBDA,
    OPTION_REGULARIZATION,
    OPTION_N_STEP,
    OPTION_REFERENCE,
    OPTION_STEP_SIZE,
    OPTION_EPSILON,
    OPTION_TEMPERATURE,
    OPTION_CLOCK,
    OPTION_IID,
    OPTION_MEAN,
    OPTION_OVER,
    OPTION_EXACT,
    OPTION_PROOF,
    OPTION_CERTIFICATE,
    OPTION_MODES,
    OPTION_LYAPUNOV,
    OPTION_LYAPUNOV_RATE,
    OPTION_STEPS,
    OPTION_SEEDS,
    OPTION_FIRST_SEED,
    OPTION_INIT,
    OPTION_SKIPPING,
    OPTION_STATES,
    OPTION_MAX_RATIO,
    OPTION_FLOOR,
    OPTION_SEED,
    OPTION_OUTPUT,
    OPTION_MEASURE,
    OPTION_RECORD_EVERY,
    OPTION_SWEEP,
    OPTION_SUMMARY,
    OPTION_CHECKPOINT,
    OPTION_TOLERANCE,
    OPTION_FIGURE,
    OPTION_TIME_LIMIT,
    OPTION_FEATURES,
    OPTION_THREADS,
    OPTION_COUNT
} option_id;
#define OPTION_BIT(id) (UINT64_C(1) << (id))
/* These change how a result is made or kept, and not what it says of its model, of which
 * --features is part. */
#define NOT_PARAMETERS                                                                             \
    (OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_THREADS) | OPTION_BIT(OPTION_PROOF) |           \
     OPTION_BIT(OPTION_MODES) | OPTION_BIT(OPTION_LYAPUNOV) | OPTION_BIT(OPTION_LYAPUNOV_RATE) |   \
     OPTION_BIT(OPTION_CERTIFICATE) | OPTION_BIT(OPTION_FEATURES) | OPTION_BIT(OPTION_FIGURE) |    \
     OPTION_BIT(OPTION_SUMMARY) | OPTION_BIT(OPTION_CHECKPOINT))
/* These are parameters only when given. */
#define EXTRA_PARAMETERS                                                                           \
    (OPTION_BIT(OPTION_TOLERANCE) | OPTION_BIT(OPTION_MEASURE) | OPTION_BIT(OPTION_RECORD_EVERY) | \
     OPTION_BIT(OPTION_SWEEP))

/* In the order of each option's words. */
enum { GLOBAL_CLOCK, LOCAL_CLOCK };
enum { INIT_MODEL, INIT_WORST };
enum { PROOF_AUTO, PROOF_ON, PROOF_OFF };
enum { SKIPPING_AUTO, SKIPPING_ON, SKIPPING_OFF };

typedef enum measure_id {
    MEASURE_VALUE_ERROR,
    MEASURE_BELLMAN_ERROR,
    MEASURE_SOLUTION_DISTANCE,
    MEASURE_REWARD_RATE,
    MEASURE_WEIGHTS
} measure_id;

/* One --sweep. The swept option counts as given, at the first of these values. */
typedef struct axis {
    option_id id;
    size_t count;
    const char **values;
} axis;

typedef struct grid {
    size_t count;
    axis *axes;
} grid;

typedef struct settings {
    const char *command;
    const char *const *options; /* as the caller wrote them */
    uint64_t given;             /* an OPTION_BIT for each option that the caller set */
    const char *algorithm, *over, *output, *certificate;
    number eta, discount, lambda, regularization, tolerance, time_limit;
    number epsilon, temperature;
    uint64_t n_step; /* 1 for a rule that has no such option */
    const char *reference, *modes, *features;
    uint64_t lyapunov; /* its depth */
    number lyapunov_rate;
    schedule step_size;
    int clock, init, skipping, proof;
    bool iid, mean, exact, figure;
    uint64_t steps, seeds, first_seed, threads;
    uint64_t states, seed; /* these four are for `search` */
    number max_ratio, floor;
    uint64_t measures;     /* a bit for each */
    uint64_t record_every; /* 0 for log-spaced records */
    grid sweep;
    const char *summary, *checkpoint;
} settings;

static inline bool settings_given(const settings *s, option_id id) {
    return s->given & OPTION_BIT(id);
}

static inline bool settings_measure(const settings *s, measure_id m) {
    return s->measures >> m & 1;
}
/* Areas under curves take records along the way, which a bare ensemble need not pay for. */
static inline bool settings_want_areas(const settings *s) {
    return s->measures || s->sweep.count || s->summary;
}

/* Refuses an unknown, repeated or malformed option, or one that `command` does not take. Applies
 * the thread count and the time limit to the job. */
settings settings_parse(job *job, const char *command, const char *const *options);
/* The options as the caller wrote them, which settings_parse reads back to the same parameters. */
void put_options(job *job, value *object, const settings *s);
void settings_set(job *job, settings *s, option_id id, const char *text);
void settings_require(job *job, const settings *s, option_id id);
number *setting_number(settings *s, option_id id); /* of a real option, or the step's scale */
option_id option_named(job *job, const char *command, const char *name); /* or a refusal */
const char *option_name(option_id id);
const char *option_key(job *job, option_id id); /* its name in JSON and CSV */
bool option_is_for(const char *command, option_id id);
void put_setting(job *job, value *parameters, const settings *s,
                 option_id id); /* under its JSON key */
/* Every parameter that the command takes, for one that has no rule. */
void put_parameters(job *job, value *parameters, const settings *s);
