#include "rules/q_drift.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"

#include <math.h>

static matrix *square_at(const q_samples *t, const matrix *rows, size_t phase) {
    return row_as_matrix(rows, phase, t->width, t->width);
}
static matrix *constant(algebra algebra, double x) {
    return matrix_of_number(algebra, (number){x, nullptr});
}
static matrix *plus_transpose(const matrix *m) { return matrix_add(m, matrix_transpose(m)); }
static matrix *symmetric_part(const matrix *m) {
    return matrix_scale(constant(m->algebra, 0.5), plus_transpose(m));
}

static matrix *reciprocals(const matrix *m) {
    matrix *r = matrix_ones(m->algebra, m->rows, m->columns);
    for (size_t k = 0; k < matrix_stored(m); k++)
        scalar_div(m->algebra, matrix_entry(r, k), matrix_entry(r, k), matrix_entry(m, k));
    return r;
}

/* The row of `sums` += the entries of `m`, by rows. */
static void add_to_row(const matrix *sums, size_t row, const matrix *m) {
    for (size_t i = 0; i < m->rows; i++)
        for (size_t k = matrix_begin(m, i); k < matrix_begin(m, i + 1); k++) {
            void *sum =
                matrix_entry(sums, row * sums->columns + i * m->columns + matrix_column(m, i, k));
            scalar_add(m->algebra, sum, sum, matrix_entry(m, k));
        }
}

/* sum_g u_g u_g' / m_g, for the rows u_g. */
static matrix *outer_sum(const matrix *rows, const matrix *multipliers) {
    return matrix_multiply(matrix_transpose(rows),
                           matrix_scale_rows(reciprocals(multipliers), rows));
}

/* sum_g m_g spread_g, for a row of multipliers. */
static matrix *spread_sum(const q_samples *t, const matrix *multipliers) {
    return square_at(t, matrix_dense(matrix_multiply(multipliers, t->spread)), 0);
}

typedef struct drift_work {
    const q_samples *table;
    const q_lyapunov *function;
    const matrix *step;
    q_drift drift;
    /* For each phase: the form G that weighs an update which leads there, the matrix that takes
     * the update to its first-order effect, and the terms that depend on nothing else. */
    matrix *weight, *effect, *arrival;
    /* For each outcome: y and q of the derivation. */
    matrix *effects, *sizes;
} drift_work;

/* Z, which bounds the terms of V that have a switch in them. */
static matrix *lever_form(const drift_work *w, size_t phase) {
    const q_samples *t = w->table;
    const q_lyapunov *v = w->function;
    const matrix *multipliers = row_as_matrix(v->lever_multipliers, phase, t->groups, 1);
    const matrix *one = constant(t->algebra, 1), *x = matrix_multiply(w->step, v->balance);
    const matrix *factor = matrix_add(one, matrix_multiply(x, matrix_add(one, x)));
    return matrix_add(outer_sum(row_as_matrix(v->levers, phase, t->groups, t->width), multipliers),
                      matrix_scale(factor, spread_sum(t, matrix_transpose(multipliers))));
}

static void describe_phase(drift_work *w, size_t phase) {
    const q_samples *t = w->table;
    const q_lyapunov *v = w->function;
    const matrix *form = symmetric_part(v->form), *weight = form;
    if (t->phases > 1) {
        const matrix *shift = symmetric_part(square_at(t, v->shifts, phase));
        const matrix *z = lever_form(w, phase), *reach = matrix_scale(w->step, z);
        form = matrix_add(form, matrix_scale(w->step, shift));
        weight = matrix_add(form, matrix_scale(reciprocals(v->balance), z));
        add_to_row(w->drift.upper, phase, reach);
        add_to_row(w->drift.lower, phase, matrix_scale(constant(t->algebra, -1), reach));
        add_to_row(w->drift.change, phase, matrix_scale(constant(t->algebra, -1), shift));
        add_to_row(w->arrival, phase, matrix_add(shift, matrix_scale(v->balance, reach)));
    }
    add_to_row(w->drift.upper, phase, form);
    add_to_row(w->drift.lower, phase, form);
    add_to_row(w->weight, phase, weight);
    const matrix *decayed =
        matrix_scale(w->step, matrix_multiply(matrix_transpose(t->decay), weight));
    add_to_row(w->effect, phase, matrix_subtract(form, decayed));
    add_to_row(w->arrival, phase,
               matrix_subtract(matrix_multiply(decayed, t->decay),
                               plus_transpose(matrix_multiply(form, t->decay))));
}

/* sum = a' b */
static void set_dot(algebra algebra, void *sum, const void *a, const void *b, size_t count) {
    if (algebra.field == BALLS) {
        arb_dot(sum, nullptr, 0, a, 1, b, 1, (slong)count, algebra.precision);
        return;
    }
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += ((const double *)a)[i] * ((const double *)b)[i];
    *(double *)sum = total;
}

static void describe_outcomes(drift_work *w) {
    const q_samples *t = w->table;
    size_t n = t->width;
    const matrix *weighted = matrix_zeros(t->algebra, n, 1);
    for (size_t o = 0; o < t->outcomes; o++) {
        const void *update = matrix_entry(t->update, o * n);
        for (size_t i = 0, row = t->next_phase[o] * n * n; i < n; i++, row += n) {
            set_dot(t->algebra, matrix_entry(w->effects, o * n + i), matrix_entry(w->effect, row),
                    update, n);
            set_dot(t->algebra, matrix_entry(weighted, i), matrix_entry(w->weight, row), update, n);
        }
        set_dot(t->algebra, matrix_entry(w->sizes, o), weighted->entries, update, n);
    }
}

/* Adds the averages over the outcomes of one phase. */
static void add_outcomes(drift_work *w, size_t phase) {
    const q_samples *t = w->table;
    const matrix *row = matrix_compress(matrix_pick_rows(t->chance, &(uint32_t){phase}, 1));
    size_t count = matrix_stored(row);
    const matrix *chance = &(matrix){t->algebra, count, 1, .entries = row->entries};
    const matrix *sizes = matrix_scale(w->step, matrix_pick_rows(w->sizes, row->column, count));
    const matrix *difference = matrix_pick_rows(t->difference, row->column, count);
    const matrix *half =
        matrix_scale_rows(matrix_scale(constant(t->algebra, 0.5), sizes), difference);
    const matrix *midway = matrix_subtract(half, matrix_pick_rows(w->effects, row->column, count));
    add_to_row(w->drift.change, phase,
               plus_transpose(matrix_multiply(matrix_transpose(midway),
                                              matrix_scale_rows(chance, difference))));

    const matrix *by_group = matrix_transpose(
        matrix_scale_rows(chance, matrix_pick_rows(t->group_of, row->column, count)));
    add_to_row(w->drift.pulls, phase,
               matrix_multiply(matrix_scale(constant(t->algebra, -1), by_group),
                               matrix_add(midway, half)));
    const matrix *squares = matrix_scale(problem_parameter(t->algebra, t->problem, OPTION_DISCOUNT),
                                         matrix_multiply(by_group, sizes));
    add_to_row(w->drift.change, phase, spread_sum(t, matrix_transpose(matrix_compress(squares))));
}

static void add_phase(drift_work *w, const matrix *moves, size_t phase) {
    const q_samples *t = w->table;
    const q_lyapunov *v = w->function;
    const matrix *move = matrix_pick_rows(moves, &(uint32_t){phase}, 1);
    add_outcomes(w, phase);
    add_to_row(w->drift.change, phase, matrix_multiply(move, w->arrival));
    if (t->phases > 1)
        add_to_row(w->drift.pulls, phase,
                   matrix_subtract(matrix_multiply(move, v->levers),
                                   row_as_matrix(v->levers, phase, 1, v->levers->columns)));
    add_to_row(
        w->drift.change, phase,
        outer_sum(row_as_matrix(w->drift.pulls, phase, t->groups, t->width), v->multipliers));
}

double q_drift_operations(size_t outcomes, size_t phases, size_t groups, size_t width) {
    double n = (double)width, levers = (double)phases * (double)groups;
    return n * (n + 4) * (4 * (double)outcomes + 3 * levers + 4 * (double)phases * n) +
           (phases > 1 ? (double)outcomes * (double)groups * n : 0);
}

q_drift q_drift_of(const q_samples *t, const q_lyapunov *v, const matrix *step) {
    algebra algebra = t->algebra;
    size_t entries = t->width * t->width;
    job_require_memory(
        algebra.job,
        (algebra.field == DOUBLES ? 8 : 48 + (double)algebra.precision / 8) * (double)t->width *
            (12 * (double)t->outcomes + (double)t->phases * (double)(t->groups + 6 * t->width)),
        "the drift of a Lyapunov function");
    if (algebra.field == BALLS) /* dense products charge for themselves too */
        job_charge(algebra.job,
                   q_drift_operations(t->outcomes, t->phases, t->groups, t->width) / 2 *
                       ball_product_seconds(algebra.precision),
                   "the drift of a Lyapunov function");
    drift_work w = {t, v, step};
    matrix **squares[] = {&w.drift.lower, &w.drift.upper, &w.drift.change,
                          &w.weight,      &w.effect,      &w.arrival};
    for (size_t i = 0; i < sizeof squares / sizeof *squares; i++)
        *squares[i] = matrix_zeros(algebra, t->phases, entries);
    w.drift.pulls = matrix_zeros(algebra, t->phases, t->groups * t->width);
    job_mark_t scratch = job_mark(algebra.job);
    w.effects = matrix_zeros(algebra, t->outcomes, t->width);
    w.sizes = matrix_zeros(algebra, t->outcomes, 1);
    const matrix *moves =
        matrix_multiply(t->chance, matrix_picker(algebra, t->next_phase, t->outcomes, t->phases));
    const matrix *spreads = spread_sum(t, matrix_transpose(v->multipliers));
    job_mark_t mark = job_mark(algebra.job);
    for (size_t phase = 0; phase < t->phases; phase++) {
        describe_phase(&w, phase);
        job_release(algebra.job, mark);
    }
    describe_outcomes(&w);
    for (size_t phase = 0; phase < t->phases; phase++) {
        job_poll(algebra.job);
        add_phase(&w, moves, phase);
        add_to_row(w.drift.change, phase, spreads);
        job_release(algebra.job, mark);
    }
    job_release(algebra.job, scratch);
    return w.drift;
}

static bool is_negative(algebra algebra, const void *x) {
    return algebra.field == DOUBLES ? *(const double *)x < 0 : arb_is_negative(x);
}

/* Completes the square in each coordinate of x, which leaves the largest value of e' m e in the
 * last entry. False unless all pivots are negative. Overwrites the dense, symmetric `m`. */
static bool maximise(const q_samples *t, const matrix *m, void *largest) {
    algebra algebra = t->algebra;
    size_t n = t->width;
    void *ratio = scalars_new(algebra, 2), *term = scalar_at(algebra, ratio, 1);
    for (size_t k = 0; k < t->size; k++) {
        if (!is_negative(algebra, matrix_entry(m, k * n + k)))
            return false;
        for (size_t i = k + 1; i < n; i++) {
            scalar_div(algebra, ratio, matrix_entry(m, k * n + i), matrix_entry(m, k * n + k));
            for (size_t j = i; j < n; j++) {
                scalar_mul(algebra, term, ratio, matrix_entry(m, k * n + j));
                scalar_sub(algebra, matrix_entry(m, i * n + j), matrix_entry(m, i * n + j), term);
            }
        }
    }
    if (n > t->size)
        scalar_keep_larger(algebra, largest, matrix_entry(m, n * n - 1));
    return true;
}

matrix *q_drift_source(const q_samples *t, const q_drift *d, const matrix *rate) {
    matrix *source = constant(t->algebra, 0);
    const matrix *sums = matrix_dense(matrix_add(d->change, matrix_scale(rate, d->upper)));
    for (size_t phase = 0; phase < t->phases; phase++)
        if (!maximise(t, square_at(t, sums, phase), source->entries))
            return nullptr;
    return source;
}

matrix *q_drift_slack(const q_samples *t, const q_drift *d, const matrix *scale) {
    matrix *slack = constant(t->algebra, 0);
    const matrix *gram = matrix_scale(scale, t->gram);
    for (size_t phase = 0; phase < t->phases; phase++)
        if (!maximise(t, matrix_dense(matrix_subtract(gram, square_at(t, d->lower, phase))),
                      slack->entries))
            return nullptr;
    return slack;
}

matrix *q_drift_initial(const q_samples *t, const q_drift *d) {
    return matrix_multiply(matrix_transpose(t->initial),
                           matrix_multiply(square_at(t, d->upper, 0), t->initial));
}
