/* A smoothed top eigenvalue of a matrix of envelope.h is minimised over the multipliers and the
 * coordinates: the sign matrix to show stability, and the rate matrix for a tight bound. */
#include "switching/quadratic.h"

#include "switching/descent.h"
#include "switching/envelope.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { STAGES = 8, STAGE_EVALUATIONS = 50, LARGEST_JACOBI = 200 };
static const double OPERATIONS = 1e10; /* about as many as the search may take */
static const double CLOSE = 1e-6;      /* a relative gap between the bounds that ends it */
static const double SMOOTHING = 0.03;  /* as a part of that gap */
static const double LEAST_GAIN = 0.05; /* relative, of a stage */
/* Below this step times the generators' size, I + step C would lose more than the ODE bound does.
 */
static const double SMALL_STEP = 1e-7;

typedef struct search {
    job *job;
    const family *family;
    const quadratic_goal *goal;
    double step, temperature;
    double matrix_step;  /* 0 where the ODE's matrix stands in */
    const double *units; /* for the sign matrix; nullptr for the rate matrix */
    double least_top, evaluations_left;
    const matrix *rounding;
    envelope given;
    /* A point holds the change to a factor of `start`, over `freedom`, and then for each group
     * log(multiplier / first) * stiffness. */
    const matrix *start;
    double *freedom, *first_multipliers, *stiffness;
    quadratic_bound best;
} search;

static bool is_finite(const matrix *m) {
    return m && isfinite(largest_magnitude(m->entries, matrix_stored(m)));
}
static matrix *inverse_of(const matrix *m) {
    return is_finite(m) ? matrix_solve(m, matrix_identity(m->algebra, m->rows)) : nullptr;
}

/* The sum of r . w over the rows r of `rows` and w of `weighted`, from `first` up to `end`. */
static double row_products(const matrix *rows, const matrix *weighted, size_t first, size_t end) {
    return cblas_ddot((int)((end - first) * rows->columns), row_of(rows, first), 1,
                      row_of(weighted, first), 1);
}

/* `blur` bounds the errors in a generator's entries, in the norm's coordinates. */
static double rate_with_rounding(const search *s, double top, const envelope *e, const matrix *blur,
                                 double condition) {
    const family *f = s->family;
    double size = generator_size(e);
    double eigenvalue_scale = size * condition + (s->matrix_step > 0 ? 2 / s->step : 0);
    double upper = top + 2 * matrix_norm(blur) +
                   (double)(8 * f->size + f->choices->rows) * DBL_EPSILON * size +
                   (double)(8 * f->size) * DBL_EPSILON * eigenvalue_scale;
    /* |I + step G|^2 <= 1 + 2 step top + step^2 |G|^2 */
    return s->matrix_step > 0 ? upper : upper + s->step * size * size / 2;
}

static double sign_rounding(const search *s, const matrix *sign, const envelope *e,
                            const matrix *blur) {
    const family *f = s->family;
    const matrix *units = column_of(blur->algebra, s->units, f->size);
    const matrix *once = matrix_scale_rows(units, matrix_transpose(blur));
    double gains = matrix_norm(matrix_scale_rows(units, matrix_transpose(e->gains)));
    double spreads = matrix_norm(matrix_scale_rows(units, matrix_transpose(e->spreads)));
    return 4 * matrix_norm(matrix_scale_rows(units, matrix_transpose(once))) +
           4 * sqrt(s->step) * matrix_norm(once) +
           (double)(8 * f->size + f->choices->rows) * DBL_EPSILON *
               (matrix_norm(sign) + gains * gains + spreads * spreads);
}

static void offer(search *s, double top, const envelope *e, const matrix *transform,
                  const matrix *inverse, const double *multipliers) {
    bool promises = s->units ? top < fmin(0, s->least_top) : top < s->best.upper;
    s->least_top = fmin(s->least_top, top);
    if (!promises)
        return;
    const family *f = s->family;
    const matrix *left = absolute_entries(transform), *right = absolute_entries(inverse);
    const matrix *blur = matrix_multiply(matrix_multiply(left, s->rounding), right);
    const matrix *sign = s->units ? sign_matrix(e, s->step, s->units) : nullptr;
    double upper =
        sign ? rate_from_sign(sign, s->step, s->units, sign_rounding(s, sign, e, blur))
             : rate_with_rounding(s, top, e, blur, matrix_norm(matrix_multiply(left, right)));
    if (upper < s->best.upper || (sign && upper < 0)) {
        s->best.upper = upper;
        memcpy(s->best.transform->entries, transform->entries, f->size * f->size * sizeof(double));
        memcpy(s->best.multipliers, multipliers, f->groups * sizeof(double));
    }
}

/* Returns the soft maximum of the rising eigenvalues. Its gradient is that of the envelope's form,
 * summed over the rows x of `upper` and y of `lower`, which come from the weighted eigenvectors. */
static double soften(const search *s, const double *values, const matrix *vectors, matrix **upper,
                     matrix **lower) {
    size_t n = s->family->size, order = vectors->rows;
    double top = values[order - 1], total = 0;
    for (size_t k = 0; k < order; k++)
        total += exp((values[k] - top) / s->temperature);
    *upper = matrix_zeros(vectors->algebra, order, n);
    *lower = matrix_zeros(vectors->algebra, order, n);
    for (size_t k = 0; k < order; k++) {
        double weight = exp((values[k] - top) / s->temperature) / total;
        double root = weight < DBL_EPSILON ? 0 : sqrt(s->units || order > n ? weight : weight / 2);
        const double *first = row_of(vectors, k), *second = first + order - n;
        double *x = row_of(*upper, k), *y = row_of(*lower, k);
        for (size_t i = 0; i < n; i++) {
            x[i] = root * first[i] * (s->units ? s->units[i] : 1);
            y[i] = s->units ? x[i] + root * sqrt(s->step) * second[i] : root * second[i];
        }
    }
    return top + s->temperature * log(total);
}

static void find_gradient(const search *s, const envelope *c, const matrix *upper,
                          const matrix *lower, const matrix *inverse, double *gradient) {
    const family *f = s->family;
    const matrix *spreads = matrix_multiply(c->spreads, transposed_times(upper, upper));
    const matrix *gains = matrix_multiply(c->gains, transposed_times(lower, lower));
    const matrix *cross = transposed_times(lower, upper);
    /* Half the gradient in E, where the transform becomes (I + E) times itself. */
    const matrix *half = matrix_add(
        matrix_subtract(transposed_times(gains, c->gains), transposed_times(c->spreads, spreads)),
        matrix_subtract(times_transposed(cross, c->centre), transposed_times(c->centre, cross)));
    const matrix *in_factor = times_transposed(half, matrix_multiply(s->start, inverse));
    size_t entries = f->size * f->size;
    for (size_t k = 0; k < entries; k++)
        gradient[k] = 2 * s->freedom[k] * matrix_doubles(in_factor)[k];
    for (size_t g = 0; g < f->groups; g++)
        gradient[entries + g] =
            (row_products(c->spreads, spreads, f->first_choice[g], f->first_choice[g + 1]) -
             row_products(c->gains, gains, g, g + 1)) /
            s->stiffness[g];
}

static double smoothed_bound_in(search *s, const double *point, double *gradient) {
    const family *f = s->family;
    size_t entries = f->size * f->size;
    matrix *factor = matrix_dense(matrix_identity(family_algebra(f), f->size));
    for (size_t k = 0; k < entries; k++)
        matrix_doubles(factor)[k] += s->freedom[k] * point[k];
    const matrix *transform = matrix_multiply(factor, s->start), *inverse = inverse_of(transform);
    double *multipliers = NEW(s->job, double, f->groups);
    for (size_t g = 0; g < f->groups; g++) {
        multipliers[g] = s->first_multipliers[g] * exp(point[entries + g] / s->stiffness[g]);
        if (s->first_multipliers[g] != 0 && !isnormal(multipliers[g]))
            return INFINITY;
    }
    if (!is_finite(inverse))
        return INFINITY;
    envelope c = envelope_in(f, &s->given, transform, inverse, multipliers);
    matrix *vectors =
        s->units ? sign_matrix(&c, s->step, s->units) : rate_matrix(&c, s->matrix_step);
    matrix *upper, *lower;
    int order = (int)vectors->rows;
    double *values = NEW(s->job, double, order);
    if (!is_finite(vectors) ||
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', order, vectors->entries, order, values) != 0)
        return INFINITY;
    offer(s, values[order - 1], &c, transform, inverse, multipliers);
    double value = soften(s, values, vectors, &upper, &lower);
    find_gradient(s, &c, upper, lower, inverse, gradient);
    return value;
}

static double smoothed_bound(void *data, const double *point, double *gradient) {
    search *s = data;
    job_poll(s->job);
    job_mark_t mark = job_mark(s->job);
    double value = smoothed_bound_in(s, point, gradient);
    job_release(s->job, mark);
    s->evaluations_left--;
    return s->best.upper < s->goal->enough ? -INFINITY : value;
}

/* The upper Cholesky factor of a symmetric matrix, or the identity if it has none. */
static matrix *root_of(const matrix *m) {
    matrix *root = matrix_dense(m);
    int n = (int)m->rows;
    if (!is_finite(root) || LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, root->entries, n) != 0)
        return matrix_dense(matrix_identity(m->algebra, m->rows));
    for (size_t i = 0; i < m->rows; i++)
        memset(row_of(root, i), 0, i * sizeof(double));
    return root;
}

/* The symmetric part of the base, in these coordinates. */
static matrix *base_in(const family *f, const matrix *transform) {
    const matrix *inverse = inverse_of(transform);
    if (!inverse)
        return matrix_dense(matrix_identity(family_algebra(f), f->size));
    const matrix *base =
        matrix_multiply(matrix_multiply(transform, matrix_dense(f->base)), inverse);
    return matrix_dense(matrix_add(base, matrix_transpose(base)));
}

/* The embedding's norm, along the axes of the base. Jacobi's method finds the slow ones accurately.
 */
static matrix *first_coordinates(const family *f, const matrix *embedding) {
    matrix *start = root_of(embedding ? transposed_times(embedding, embedding)
                                      : matrix_identity(family_algebra(f), f->size));
    matrix *axes = base_in(f, start), *root = matrix_transpose(root_of(axes));
    int n = (int)f->size;
    double statistics[6] = {}, *values = NEW(family_algebra(f).job, double, f->size);
    if (!is_finite(axes))
        return start;
    int status = n > LARGEST_JACOBI
                     ? LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, axes->entries, n, values)
                     : LAPACKE_dgesvj(LAPACK_COL_MAJOR, 'G', 'U', 'V', n, n, root->entries, n,
                                      values, 0, axes->entries, n, statistics);
    return status == 0 ? matrix_multiply(axes, start) : start;
}

/* Each multiplier starts by balancing its group's parts of Q and R, measured against the base, so
 * that the directions which decay slowly count most. Returns the units of that measure. */
static const double *choose_start(search *s) {
    const family *f = s->family;
    const matrix *base = base_in(f, s->start);
    matrix *units = matrix_zeros(family_algebra(f), f->size, 1);
    for (size_t i = 0; i < f->size; i++) {
        double rate = fabs(row_of(base, i)[i]);
        matrix_doubles(units)[i] = isnormal(rate) ? 1 / sqrt(rate) : 1;
    }
    const matrix *inverse = inverse_of(s->start);
    envelope c = envelope_in(f, &s->given, s->start, inverse, nullptr);
    const matrix *whiten = matrix_scale_rows(units, matrix_identity(family_algebra(f), f->size));
    const matrix *gains = matrix_dense(matrix_multiply(c.gains, whiten));
    const matrix *spreads = matrix_dense(matrix_multiply(c.spreads, whiten));
    double total = 0;
    for (size_t g = 0; g < f->groups; g++) {
        size_t first = f->first_choice[g], count = f->first_choice[g + 1] - first;
        double gain = cblas_dnrm2((int)f->size, row_of(gains, g), 1);
        double spread = cblas_dnrm2((int)(count * f->size), row_of(spreads, first), 1);
        s->first_multipliers[g] = gain > 0 && spread > 0 ? fmax(gain / spread, DBL_MIN) : 0;
        s->stiffness[g] = gain * spread;
        total += gain * spread;
    }
    for (size_t g = 0; g < f->groups; g++)
        s->stiffness[g] = s->stiffness[g] > 0 ? sqrt(s->stiffness[g] / total) + DBL_EPSILON : 1;
    c = envelope_in(f, &s->given, s->start, inverse, s->first_multipliers);
    s->matrix_step = s->step * generator_size(&c) < SMALL_STEP ? 0 : s->step;
    return units->entries;
}

/* Starts again from the first point. With units, a fast coordinate mixes little with a slow one. */
static double *begin(search *s, const double *units) {
    size_t n = s->family->size, count = n * n + s->family->groups;
    s->units = units;
    s->least_top = INFINITY;
    s->temperature = 1;
    for (size_t i = 0; i < n && !s->goal->keeps_norm; i++)
        for (size_t j = 0; j < n; j++)
            s->freedom[i * n + j] = units ? fmin(units[i] / units[j], units[j] / units[i]) : 1;
    double *point = NEW(s->job, double, count);
    smoothed_bound(s, point, NEW(s->job, double, count));
    return point;
}

static bool run_stage(search *s, double temperature, double *point) {
    if (s->best.upper < s->goal->enough || s->evaluations_left < 2 || job_time_left(s->job) == 0)
        return false;
    s->temperature = temperature;
    job_mark_t mark = job_mark(s->job);
    descend(s->job, smoothed_bound, s, s->family->size * s->family->size + s->family->groups,
            (int)fmin(s->evaluations_left, STAGE_EVALUATIONS), point);
    job_release(s->job, mark);
    return true;
}

/* The sign matrix's top eigenvalue is of order 1. A stage that gains little on it is the last. */
static void seek_stability(search *s, const double *units) {
    double *point = begin(s, units);
    for (int stage = 0; stage < 2 * STAGES; stage++) {
        double before = s->least_top;
        if (!run_stage(s, SMOOTHING * fmin(1, 3 * fabs(before)), point) ||
            !(before - s->least_top > LEAST_GAIN * fabs(s->least_top)))
            break;
    }
}

static void seek_least_rate(search *s, int stages) {
    double *point = begin(s, nullptr), lower = s->goal->lower;
    for (int stage = 0; stage < stages; stage++) {
        double gap = s->least_top - lower;
        if (!(gap > CLOSE * fabs(lower) && isfinite(gap)) ||
            !run_stage(s, SMOOTHING * gap / (stage + 1), point))
            break;
    }
}

quadratic_bound quadratic_bound_for(job *job, const family *f, double step, const matrix *embedding,
                                    quadratic_goal goal) {
    double n = (double)f->size, rows = (double)f->choices->rows;
    job_require_memory(job, 8 * n * (80 * n + 10 * rows), "the search for a quadratic norm");
    double evaluations = OPERATIONS / (n * n * (100 * n + 10 * rows));
    search s = {.job = job,
                .family = f,
                .goal = &goal,
                .step = step,
                .evaluations_left = evaluations,
                .rounding = family_rounding(job, f),
                .given = envelope_of(f),
                .start = first_coordinates(f, embedding),
                .freedom = NEW(job, double, f->size * f->size),
                .first_multipliers = NEW(job, double, f->groups),
                .stiffness = NEW(job, double, f->groups),
                .best = {INFINITY, matrix_zeros(family_algebra(f), f->size, f->size),
                         NEW(job, double, f->groups)}};
    const double *units = choose_start(&s);
    if (goal.lower < 0)
        seek_stability(&s, units);
    s.evaluations_left = evaluations;
    if (goal.effort > FOR_MARGIN && !(s.best.upper < goal.enough))
        seek_least_rate(&s, goal.effort == FOR_TIGHT_RATE ? STAGES : goal.effort == FOR_ROUGH_RATE);
    return s.best; /* NOLINT(clang-analyzer-core.StackAddressEscape): `best` omits the goal */
}
