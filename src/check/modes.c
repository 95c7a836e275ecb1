#include "check/modes.h"

#include "analysis/greedy.h"
#include "base/exact.h"
#include "io/json.h"
#include "jsr/truncated_lyapunov.h"
#include "switching/family.h"

#include <math.h>
#include <string.h>

/* docs/limits.md */
enum { MOST_MODES = 4096, MOST_MODE_ENTRIES = 1000000, BOUNDARY_POINTS = 360 };
static const double EXACT_SECONDS = 10, MOST_EXACT_CHARACTERS = 1e8;

static double mode_count(const dynamics *mean) {
    double count = 1;
    for (size_t g = 0; g < mean->groups; g++)
        count *= mean->first_choice[g + 1] - mean->first_choice[g];
    return count;
}

static void require_listable(job *job, const problem *p, const dynamics *mean, option_id id) {
    const char *name = option_name(id);
    double count = mode_count(mean), entries = count * (double)mean->size * (double)mean->size;
    if (!p->rule->control)
        job_fail(job, RLSTAB_BAD_INPUT, "--%s is for a rule with a maximum, and %s has none", name,
                 p->rule->name);
    if (problem_constant_step(p) == 0)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--%s needs a constant --step-size, on which the modes depend", name);
    if (mean->size == 0)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: the sampled features are all zero, so --%s has no modes", p->model->source,
                 name);
    if (count > MOST_MODES || entries > MOST_MODE_ENTRIES)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: --%s lists up to %d modes with %d entries in all, and there are %s%.6g of "
                 "size %zu; the verdict needs no list",
                 p->model->source, name, MOST_MODES, MOST_MODE_ENTRIES, isinf(count) ? "over " : "",
                 fmin(count, 1e308), mean->size);
}

output *modes_prepare(job *job, const problem *p, const dynamics *mean) {
    const settings *s = &p->settings;
    if (settings_given(s, OPTION_LYAPUNOV_RATE))
        settings_require(job, s, OPTION_LYAPUNOV);
    if (settings_given(s, OPTION_LYAPUNOV))
        require_listable(job, p, mean, OPTION_LYAPUNOV);
    if (!s->modes)
        return nullptr;
    require_listable(job, p, mean, OPTION_MODES);
    return output_open(job, s->modes);
}

/* The last group's choice changes fastest. */
static uint32_t *policy_at(job *job, const dynamics *mean, size_t index) {
    uint32_t *policy = NEW(job, uint32_t, mean->groups);
    for (size_t g = mean->groups; g-- > 0;) {
        size_t choices = mean->first_choice[g + 1] - mean->first_choice[g];
        policy[g] = mean->first_choice[g] + (uint32_t)(index % choices);
        index /= choices;
    }
    return policy;
}

static matrix *mode_of(const problem *p, const dynamics *mean, const uint32_t *policy) {
    algebra algebra = mean->base->algebra;
    matrix *loss = dynamics_full_matrix(mean, p->settings.eta);
    if (mean->groups)
        loss = matrix_subtract(
            loss,
            matrix_multiply(mean->gain, matrix_pick_rows(mean->choices, policy, mean->groups)));
    return matrix_dense(
        matrix_subtract(matrix_identity(algebra, mean->size),
                        matrix_scale(problem_parameter(algebra, p, OPTION_STEP_SIZE), loss)));
}

typedef struct listing {
    const problem *problem;
    field field;
    value *document;
    double characters;
} listing;

static void put_mode(job *job, listing *l, const matrix *mode, value *rows) {
    for (size_t i = 0; i < mode->rows; i++) {
        value *row = put_list(rows, nullptr);
        for (size_t k = i * mode->columns; k < (i + 1) * mode->columns; k++) {
            number entry = l->field == DOUBLES ? (number){matrix_doubles(mode)[k], nullptr}
                                               : number_from_rational(job, matrix_entry(mode, k));
            l->characters += entry.text ? (double)strlen(entry.text) : 0;
            if (!isfinite(entry.value) || l->characters > MOST_EXACT_CHARACTERS)
                job_fail(job, RLSTAB_TOO_LARGE, "the modes' entries are too large to write");
            put_exact(row, nullptr, entry);
        }
    }
}

static void list_modes(job *job, void *data) {
    listing *l = data;
    const problem *p = l->problem;
    const dynamics *mean = problem_dynamics((algebra){job, l->field, 0}, p);
    l->document = value_new(job);
    put_boolean(l->document, "exact", l->field == RATIONALS);
    double *coordinates =
        put_array(l->document, "coordinates", nullptr, mean->size - mean->further);
    for (size_t i = 0; i < mean->size - mean->further; i++)
        coordinates[i] = mean->coordinates[i];
    value *policies = put_list(l->document, "policies");
    value *references = mean->ends_in_reference ? put_list(l->document, "references") : nullptr;
    value *matrices = put_list(l->document, "matrices");
    for (size_t index = 0; index < (size_t)mode_count(mean); index++) {
        job_mark_t mark = job_mark(job);
        const uint32_t *policy = policy_at(job, mean, index);
        put_policy(p->model, mean, policy, put_list(policies, nullptr));
        if (references)
            put_number(references, nullptr, mean->choice_pair[policy[mean->groups - 1]]);
        put_mode(job, l, mode_of(p, mean, policy), put_list(matrices, nullptr));
        job_release(job, mark);
        job_poll(job);
    }
}

void write_modes(job *job, const problem *p, output *file, value *result) {
    listing l = {p, RATIONALS};
    job_set_budget(job, EXACT_SECONDS);
    rlstab_status status = job_try(job, list_modes, &l);
    job_set_budget(job, INFINITY);
    if (status != RLSTAB_OK) {
        job_poll(job);
        add_note(result, "The modes were written rounded to double precision, since %s.",
                 job_message(job));
        l = (listing){p, DOUBLES};
        list_modes(job, &l);
    }
    json_write(output_stream(file), l.document);
    output_commit(job, file);
    value_free(l.document);
}

static matrix_set listed_modes(job *job, const problem *p, const dynamics *mean) {
    size_t count = (size_t)mode_count(mean), area = mean->size * mean->size;
    double *entries = NEW(job, double, count *area);
    for (size_t index = 0; index < count; index++) {
        job_mark_t mark = job_mark(job);
        memcpy(entries + index * area, mode_of(p, mean, policy_at(job, mean, index))->entries,
               area * sizeof *entries);
        job_release(job, mark);
    }
    return (matrix_set){mean->size, count, entries};
}

static double lyapunov_rate(job *job, const problem *p, value *result) {
    const value *upper = rlstab_get(rlstab_get(result, "jsr"), "upper");
    double jsr = upper && rlstab_kind_of(upper) == RLSTAB_NUMBER ? rlstab_number(upper) : INFINITY;
    if (!settings_given(&p->settings, OPTION_LYAPUNOV_RATE) && isfinite(jsr))
        return jsr < 1 ? (1 + jsr) / 2 : 1.05 * jsr;
    settings_require(job, &p->settings, OPTION_LYAPUNOV_RATE);
    if (p->settings.lyapunov_rate.value <= jsr)
        add_note(result, "--lyapunov-rate is not known to be above the joint spectral radius, so "
                         "the sum may grow without bound as the depth does.");
    return p->settings.lyapunov_rate.value;
}

void put_lyapunov(job *job, const problem *p, const dynamics *mean, value *result) {
    matrix_set modes = listed_modes(job, p, mean);
    size_t size = mean->size;
    double *gram =
        matrix_dense(matrix_multiply(matrix_transpose(mean->basis), mean->basis))->entries;
    for (size_t i = size - mean->further; i < size; i++)
        gram[i * size + i] = 1;
    truncated_lyapunov v = {&modes, gram, lyapunov_rate(job, p, result), p->settings.lyapunov};
    value *object = put_object(result, "lyapunov");
    put_number(object, "depth", (double)v.depth);
    put_number(object, "rate", v.rate);
    truncated_lyapunov_values(job, &v, matrix_dense(mean->initial)->entries,
                              put_array(object, "values", nullptr, v.depth + 1));
    value *ball = size == 2 ? put_list(object, "unit_ball") : nullptr;
    for (int k = 0; ball && k < BOUNDARY_POINTS; k++)
        truncated_lyapunov_boundary(job, &v, 2 * M_PI * k / BOUNDARY_POINTS,
                                    put_array(ball, nullptr, nullptr, 2));
    add_note(result, "`lyapunov` is a truncated sum, which alone proves nothing: the verdict does "
                     "not rest on it.");
}
