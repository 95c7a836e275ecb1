/* rlstab: is TD learning or Q-learning stable on this MDP?
 *
 *     const char *options[] = {"algorithm", "differential-td", "eta", "1/275", NULL};
 *     rlstab_context *context = rlstab_context_new();
 *     rlstab_model *model = NULL;
 *     rlstab_value *result = NULL;
 *     if (rlstab_model_load(context, "example:clock-25", &model) ||
 *         rlstab_check(context, model, options, &result))
 *         fprintf(stderr, "%s\n", rlstab_message(context));
 *     else
 *         puts(rlstab_text(rlstab_get(result, "verdict")));
 *
 * The library never prints, exits or installs a signal handler. A context serves one call at a
 * time; models and results do not change once made, so threads may share them. */
#ifndef RLSTAB_H
#define RLSTAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RLSTAB_VERSION "0.1.0"

/* Whether a call worked. A verdict is part of the result, never a status. A call that fails
 * leaves its output NULL and its reason in rlstab_message. */
typedef enum rlstab_status {
    RLSTAB_OK,
    RLSTAB_BAD_INPUT,
    RLSTAB_TOO_LARGE, /* past a limit of docs/limits.md */
    RLSTAB_NO_MEMORY,
    RLSTAB_FILE_ERROR,
    RLSTAB_CANCELLED,
    RLSTAB_NUMERICAL_FAILURE
} rlstab_status;

/* ---- Contexts ---- */

typedef struct rlstab_context rlstab_context;

/* `fraction` runs from 0 to 1. Called on the thread that made the call, a few times a second. */
typedef void rlstab_progress(void *data, const char *stage, double fraction);

rlstab_context *rlstab_context_new(void); /* NULL without memory */
void rlstab_context_free(rlstab_context *context);
const char *rlstab_message(const rlstab_context *context); /* why the last call failed */
void rlstab_on_progress(rlstab_context *context, rlstab_progress *report, void *data);
/* Stops the running call soon, or else the next. Safe from another thread or a signal handler. */
void rlstab_cancel(rlstab_context *context);

/* ---- Models (docs/models.md) ---- */

typedef struct rlstab_model rlstab_model;

/* One key of the model file as a row-major array; rank 0 is a single number. `transitions` has
 * 4 to 6 columns. Each double stands for its shortest decimal. */
typedef struct rlstab_array {
    const char *key;
    const double *data;
    size_t rank;
    size_t shape[3];
} rlstab_array;

/* `source` is a JSON, CSV, .npz or .npy file's path, "-" for standard input, or "example:NAME". */
rlstab_status rlstab_model_load(rlstab_context *context, const char *source, rlstab_model **model);
rlstab_status rlstab_model_parse(rlstab_context *context, const char *json, rlstab_model **model);
/* `json` holds any further keys, such as names or fractions, or is NULL. The model copies what it
 * needs, so the arrays may be freed afterwards. */
rlstab_status rlstab_model_from_arrays(rlstab_context *context, const rlstab_array *arrays,
                                       size_t count, const char *json, rlstab_model **model);
void rlstab_model_free(rlstab_model *model);

/* ---- Commands (docs/commands.md) ----
 *
 * `options` alternates names and values and ends with NULL; it may be NULL. Names are those of the
 * command line without the dashes in front. Values are text, so that 0.1 and 1/550 stay exact; a
 * flag takes "true" or "false". */

typedef struct rlstab_value rlstab_value;

rlstab_status rlstab_inspect(rlstab_context *context, const rlstab_model *model,
                             const char *const *options, rlstab_value **result);
rlstab_status rlstab_check(rlstab_context *context, const rlstab_model *model,
                           const char *const *options, rlstab_value **result);
rlstab_status rlstab_region(rlstab_context *context, const rlstab_model *model,
                            const char *const *options, rlstab_value **result);
rlstab_status rlstab_bound(rlstab_context *context, const rlstab_model *model,
                           const char *const *options, rlstab_value **result);
rlstab_status rlstab_simulate(rlstab_context *context, const rlstab_model *model,
                              const char *const *options, rlstab_value **result);
/* Finds data under which a rule is unstable on the model or, with a NULL model, a whole model. The
 * result's `found` says whether it did. */
rlstab_status rlstab_search(rlstab_context *context, const rlstab_model *model,
                            const char *const *options, rlstab_value **result);
/* Joins results of rlstab_simulate, as JSON and in any order, that were given `seeds` and differ in
 * their seeds alone, which follow one another. The result is the one that a single call for all
 * those seeds would give. `summary` is NULL, or a file as for that option. */
rlstab_status rlstab_merge(rlstab_context *context, const char *const *parts, size_t count,
                           const char *summary, rlstab_value **result);
/* Bounds the joint spectral radius of the `matrices` in a JSON, .npz or .npy file ("-" is standard
 * input), in JSON text, or in `count` row-major matrices of `size` rows. A cancel during the search
 * gives RLSTAB_OK and the best bounds so far. */
rlstab_status rlstab_jsr(rlstab_context *context, const char *path, const char *const *options,
                         rlstab_value **result);
rlstab_status rlstab_jsr_of_json(rlstab_context *context, const char *json,
                                 const char *const *options, rlstab_value **result);
rlstab_status rlstab_jsr_of_array(rlstab_context *context, const double *entries, size_t count,
                                  size_t size, const char *const *options, rlstab_value **result);
/* Rechecks a certificate; "-" is standard input. One that is well formed gives RLSTAB_OK, and the
 * result's `valid` says whether it proves its claim. */
rlstab_status rlstab_verify(rlstab_context *context, const char *path, const char *const *options,
                            rlstab_value **result);
/* Each learning rule's update, options and paper. */
rlstab_status rlstab_rules(rlstab_context *context, rlstab_value **result);
/* The model in the model file's form. */
rlstab_status rlstab_model_document(rlstab_context *context, const rlstab_model *model,
                                    rlstab_value **result);
/* For writing a rule of one's own: that document as `model`, after any "features" in `options`, and
 * in `ratios` the importance ratio of each of its transitions. */
rlstab_status rlstab_transitions(rlstab_context *context, const rlstab_model *model,
                                 const char *const *options, rlstab_value **result);
/* A built-in model in the model file's form or, for a NULL name, the list of them. */
rlstab_status rlstab_example(rlstab_context *context, const char *name, rlstab_value **result);

typedef struct rlstab_option {
    const char *name;
    const char *argument; /* how help shows the value; NULL for a flag */
    const char *commands; /* those that take it, separated by spaces */
    const char *help;
} rlstab_option;

const rlstab_option *rlstab_option_at(size_t index); /* NULL past the last */
/* For messages: the one of `known`, which has at least one, that `typed` most likely stands for. */
const char *rlstab_nearest_word(const char *typed, const char *const *known, size_t count);

/* ---- Results (docs/results.md) ----
 *
 * A result is a tree of values. Every getter accepts NULL or a value of another kind, and then
 * gives NULL, NaN, false or 0, so look-ups can be chained. */

typedef enum rlstab_kind {
    RLSTAB_NULL,
    RLSTAB_BOOLEAN,
    RLSTAB_NUMBER,
    RLSTAB_TEXT,
    RLSTAB_ARRAY, /* doubles side by side */
    RLSTAB_LIST,
    RLSTAB_OBJECT
} rlstab_kind;

rlstab_kind rlstab_kind_of(const rlstab_value *value);
const rlstab_value *rlstab_get(const rlstab_value *object, const char *key);
size_t rlstab_count(const rlstab_value *value); /* of an array, a list or an object */
const rlstab_value *rlstab_item(const rlstab_value *value, size_t index); /* of a list or object */
const char *rlstab_key(const rlstab_value *member);
bool rlstab_boolean(const rlstab_value *value);
double rlstab_number(const rlstab_value *value); /* may be infinite, which JSON shows as null */
const char *rlstab_text(const rlstab_value *value);
const double *rlstab_numbers(const rlstab_value *array);

typedef enum rlstab_format {
    RLSTAB_AS_TEXT,
    RLSTAB_AS_JSON,
    /* The result's `figure` as a script, for gnuplot to draw on its standard output. */
    RLSTAB_AS_SVG_SCRIPT,
    RLSTAB_AS_PNG_SCRIPT,
    RLSTAB_AS_PDF_SCRIPT
} rlstab_format;

/* The caller passes `*text` to free(). */
rlstab_status rlstab_render(rlstab_context *context, const rlstab_value *result,
                            rlstab_format format, char **text);
void rlstab_result_free(rlstab_value *result);
/* Writes a file whole or not at all. With NULL `contents`, only checks that it could. */
rlstab_status rlstab_save(rlstab_context *context, const char *path, const void *contents,
                          size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
