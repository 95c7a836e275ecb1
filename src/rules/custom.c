#include "rules/custom.h"

#include "algebra/scalar.h"
#include "model/tables.h"
#include "rules/custom_span.h"

static void require_fitting_options(job *job, const problem *p) {
    const model *m = p->model;
    const settings *s = &p->settings;
    if (!m->update.size)
        job_fail(job, RLSTAB_BAD_INPUT, "%s: custom needs the rule's `update_A` in the model",
                 m->source);
    if (!update_has_eta(&m->update) &&
        (settings_given(s, OPTION_ETA) || problem_varied(p) == OPTION_ETA))
        job_fail(job, RLSTAB_BAD_INPUT, "%s: the rule has no part that eta multiplies", m->source);
    if (s->features)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "custom does not use --features: the features are already part of its A and b");
    if (s->clock == LOCAL_CLOCK)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "custom does not go with --clock local; use --clock global");
    if (m->weights.count > m->update.size)
        job_fail(job, RLSTAB_BAD_INPUT, "%s: weights: there are %zu, but the rule has only %zu",
                 m->source, m->weights.count, m->update.size);
}

void fit_custom(job *job, problem *p) {
    const model *m = p->model;
    require_fitting_options(job, p);
    p->features = (feature_map){.count = m->update.size, .width = m->update.size};
    p->weights = numbers_new(job, m->update.size);
    for (size_t i = 0; i < m->weights.count; i++)
        numbers_set(job, &p->weights, i, numbers_at(&m->weights, i));
    if (problem_wants_verdict(p))
        p->update_span = update_span_of(job, p);
}

/* Row o is row picked[o] of [A b] for step o. `factor` multiplies the part of eta. */
static matrix *rows_of(const problem *p, const step_list *steps, const uint32_t *picked,
                       const matrix *factor) {
    algebra algebra = factor->algebra;
    const own_update *u = &p->model->update;
    matrix *parts[UPDATE_PARTS];
    for (int part = 0; part < UPDATE_PARTS; part++) {
        matrix_builder *rows =
            builder_new(algebra, steps->count, u->size + 1, steps->count * (u->size + 1));
        for (size_t o = 0; o < steps->count; o++) {
            for (size_t column = 0; column <= u->size; column++) {
                number entry = update_entry(u, part, steps->outcome[o], picked[o], column);
                if (entry.value != 0)
                    scalar_set_number(algebra, builder_entry(rows, column), entry);
            }
            builder_end_row(rows);
        }
        parts[part] = builder_finish(rows);
    }
    job_poll(algebra.job);
    return matrix_add(parts[FIXED_PART], matrix_scale(factor, parts[ETA_PART]));
}

/* See update_span. */
typedef struct frame {
    size_t size;
    uint32_t *pivots; /* nullptr for all weights */
    matrix *basis, *factor;
} frame;

static frame frame_of_span(algebra algebra, const problem *p) {
    const update_span *span = p->update_span ? p->update_span : update_span_of(algebra.job, p);
    matrix *eta = problem_parameter(algebra, p, OPTION_ETA);
    matrix *scales = matrix_ones(algebra, p->features.count, 1);
    for (size_t i = 0; span->is_scaled && i < scales->rows; i++)
        if (span->is_scaled[i])
            scalar_set(algebra, matrix_entry(scales, i), eta->entries);
    const matrix *exact = span->exact.basis;
    matrix *basis = matrix_zeros(algebra, exact->rows, span->exact.rank);
    for (size_t i = 0; i < exact->rows; i++)
        for (size_t k = matrix_begin(exact, i); k < matrix_begin(exact, i + 1); k++)
            scalar_set_rational(
                algebra, matrix_entry(basis, i * basis->columns + matrix_column(exact, i, k)),
                matrix_entry(exact, k));
    return (frame){span->exact.rank, span->exact.pivots,
                   matrix_scale_rows(scales, matrix_compress(basis)),
                   span->is_scaled ? matrix_ones(algebra, 1, 1) : eta};
}

/* [A b] times this is A basis. */
static matrix *basis_without_b(frame f) {
    return matrix_stack(f.basis, matrix_empty(f.basis->algebra, 1, f.size));
}

static uint32_t weight_of(frame f, size_t coordinate) {
    return f.pivots ? f.pivots[coordinate] : (uint32_t)coordinate;
}

/* The rows of the echelon form span the columns of both parts of A, in the frame's coordinates. So
 * A is the sum, over those vectors, of each times the row of A at its pivot. */
static fmpq_mat_struct *column_span(job *job, const own_update *u, size_t outcome, frame f,
                                    size_t *rank) {
    fmpq_mat_struct *vectors = new_fmpq_mat(job, UPDATE_PARTS * u->size, f.size);
    for (size_t i = 0; i < UPDATE_PARTS * u->size; i++)
        for (size_t k = 0; k < f.size; k++) {
            number entry =
                update_entry(u, (int)(i / u->size), outcome, weight_of(f, k), i % u->size);
            if (entry.value != 0)
                rational_from_number(fmpq_mat_entry(vectors, (slong)i, (slong)k), entry);
        }
    *rank = (size_t)fmpq_mat_rref(vectors, vectors);
    return vectors;
}

/* Sets the left factors, and gives for each the rows of A that go with it. */
static uint32_t **put_left_factors(const problem *p, const step_list *steps, frame f,
                                   jump_system *s) {
    algebra algebra = f.basis->algebra;
    uint32_t **picked = NEW(algebra.job, uint32_t *, f.size);
    const fmpq_mat_struct **spans = NEW(algebra.job, const fmpq_mat_struct *, steps->count);
    s->rank = 1;
    for (size_t o = 0, rank = 0; o < steps->count; o++) {
        job_poll(algebra.job);
        spans[o] = o && steps->outcome[o] == steps->outcome[o - 1]
                       ? spans[o - 1]
                       : column_span(algebra.job, &p->model->update, steps->outcome[o], f, &rank);
        s->rank = rank > s->rank ? rank : s->rank;
    }
    for (size_t term = 0; term < s->rank; term++) {
        s->left[term] = matrix_zeros(algebra, steps->count, f.size);
        picked[term] = NEW(algebra.job, uint32_t, steps->count);
        for (size_t o = 0; o < steps->count; o++)
            for (size_t k = f.size; k-- > 0;) {
                const fmpq *entry = fmpq_mat_entry(spans[o], (slong)term, (slong)k);
                scalar_set_rational(algebra, matrix_entry(s->left[term], o * f.size + k), entry);
                picked[term][o] = fmpq_is_zero(entry) ? picked[term][o] : weight_of(f, k);
            }
        s->left[term] = matrix_compress(s->left[term]);
    }
    return picked;
}

void put_custom_factors(const problem *p, const step_list *steps, bool on_span, jump_system *s) {
    algebra algebra = steps->ratio->algebra;
    frame f = on_span
                  ? frame_of_span(algebra, p)
                  : (frame){p->features.count, nullptr, matrix_identity(algebra, p->features.count),
                            problem_parameter(algebra, p, OPTION_ETA)};
    s->size = f.size;
    s->left = NEW(algebra.job, matrix *, f.size);
    s->right = NEW(algebra.job, matrix *, f.size);
    s->decay = matrix_zeros(algebra, f.size, 1);
    uint32_t **picked = put_left_factors(p, steps, f, s);
    for (size_t term = 0; term < s->rank; term++)
        s->right[term] =
            matrix_multiply(rows_of(p, steps, picked[term], f.factor), basis_without_b(f));
}

/* How often a run takes each step, as a row. */
static matrix *shares_of(const problem *p, const step_list *steps) {
    algebra algebra = steps->ratio->algebra;
    uint32_t *place = NEW(algebra.job, uint32_t, steps->count);
    for (size_t o = 1; o < steps->count; o++)
        place[o] = place[o - 1] + (steps->state[o] != steps->state[o - 1]);
    const matrix *of_state =
        matrix_pick_rows(state_distribution(algebra, p->chain), place, steps->count);
    return matrix_transpose(matrix_scale_rows(of_state, steps->probability));
}

static void set_mean_row(matrix *mean, size_t row, const matrix *shares, const matrix *rows) {
    const matrix *sum = matrix_dense(matrix_multiply(shares, rows));
    for (size_t j = 0; j < mean->columns; j++)
        scalar_set(mean->algebra, matrix_entry(mean, row * mean->columns + j),
                   matrix_entry(sum, j));
}

static matrix *sizes_of(matrix *doubles) {
    for (size_t k = 0; k < matrix_stored(doubles); k++)
        matrix_doubles(doubles)[k] = fabs(matrix_doubles(doubles)[k]);
    return doubles;
}

static dynamics *mean_dynamics(algebra algebra, const problem *p) {
    size_t weights = p->features.count;
    frame f = frame_of_span(algebra, p);
    step_list steps = steps_from(algebra, p->model, p->chain->states, p->chain->state_count, false);
    const matrix *shares = shares_of(p, &steps);
    matrix *update = matrix_zeros(algebra, f.size, weights + 1);
    matrix *sizes = algebra.field == DOUBLES ? matrix_zeros(algebra, f.size, weights + 1) : nullptr;
    for (size_t k = 0; k < f.size; k++) {
        job_mark_t mark = job_mark(algebra.job);
        uint32_t *picked = NEW(algebra.job, uint32_t, steps.count);
        for (size_t o = 0; o < steps.count; o++)
            picked[o] = f.pivots[k];
        matrix *rows = rows_of(p, &steps, picked, f.factor);
        set_mean_row(update, k, shares, rows);
        if (sizes)
            set_mean_row(sizes, k, shares, sizes_of(rows));
        job_release(algebra.job, mark);
    }
    dynamics *mean = NEW(algebra.job, dynamics, 1);
    *mean = (dynamics){.size = f.size,
                       .base = matrix_multiply(update, basis_without_b(f)),
                       .initial = matrix_zeros(algebra, f.size, 1),
                       .origin = matrix_of_numbers(algebra, &p->weights, weights, 1),
                       .basis = f.basis,
                       .coordinates = f.pivots};
    const matrix *against = matrix_subtract(matrix_zeros(algebra, weights, 1), mean->origin);
    mean->drive =
        matrix_dense(matrix_multiply(update, matrix_stack(against, matrix_ones(algebra, 1, 1))));
    if (sizes)
        mean->uncancelled = matrix_multiply(sizes, sizes_of(basis_without_b(f)));
    return mean;
}

const rule CUSTOM = {
    .name = "custom",
    .title = "the custom rule",
    .update = "theta += alpha (b - A theta), with the model's update_A and update_b for each "
              "transition, plus eta times its update_A_eta and update_b_eta.",
    .paper = "your own; see docs/own-rule.md",
    .parameters = OPTION_BIT(OPTION_ETA),
    .is_custom = true,
    .dynamics = mean_dynamics,
    .sampled = &CUSTOM_SAMPLED,
};
