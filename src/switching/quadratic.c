/* Every generator is C + sum_g u_g s_g', with C the mean one, u_g a column of the gain and s_g a
 * choice's offset from its group's mean. With W_g >= s_g s_g' for each choice, and multipliers m_g,
 *
 *     Q = sum m_g W_g,   R = sum u_g u_g' / m_g,
 *
 * the ODE's rate is at most the top eigenvalue of (C + C' + Q + R) / 2, and the norm of a mode at
 * most that of [step Q, I + step C'; I + step C, step R]. A smoothed top eigenvalue is minimised
 * over the multipliers and the coordinates. */
#include "switching/quadratic.h"

#include "switching/descent.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { STAGES = 8, STAGE_EVALUATIONS = 50 };
static const double OPERATIONS = 1e10; /* about as many as the search may take */
static const double CLOSE = 1e-6;      /* a relative gap between the bounds that ends it */
static const double SMOOTHING = 0.03;  /* as a part of that gap */
/* Below this step times the generators' size, I + step C would lose more than the ODE bound does.
 */
static const double SMALL_STEP = 1e-7;

/* The family in some coordinates, with the multipliers folded in: Q = spreads' spreads and
 * R = gains' gains. All are dense. */
typedef struct centred {
    matrix *centre;
    matrix *gains;   /* a row for each group */
    matrix *spreads; /* a row for each choice */
} centred;

typedef struct search {
    job *job;
    const family *family;
    double step, temperature;
    bool as_ode;
    const matrix *rounding;
    centred given;
    /* A point holds a factor of `start`, then for each group log(multiplier / first) * stiffness.
     */
    const matrix *start;
    double *first_multipliers, *stiffness;
    quadratic_bound best;
} search;

static matrix *transposed_times(const matrix *a, const matrix *b) {
    return matrix_multiply(matrix_transpose(a), b);
}
static matrix *times_transposed(const matrix *a, const matrix *b) {
    return matrix_multiply(a, matrix_transpose(b));
}
static double *row_of(const matrix *m, size_t row) { return matrix_doubles(m) + row * m->columns; }
static bool is_finite(const matrix *m) {
    return m && isfinite(largest_magnitude(m->entries, matrix_stored(m)));
}
static matrix *inverse_of(const matrix *m) {
    return is_finite(m) ? matrix_solve(m, matrix_identity(m->algebra, m->rows)) : NULL;
}

static centred centre_family(const family *f) {
    centred c = {.gains = matrix_dense(matrix_transpose(f->gain)),
                 .spreads = matrix_dense(f->choices)};
    matrix *means = matrix_zeros(family_algebra(f), f->groups, f->size);
    for (size_t g = 0; g < f->groups; g++) {
        size_t first = f->first_choice[g], end = f->first_choice[g + 1];
        double count = (double)(end - first), *mean = row_of(means, g);
        for (size_t row = first; row < end; row++)
            cblas_daxpy((int)f->size, 1 / count, row_of(c.spreads, row), 1, mean, 1);
        /* Offsets sum to zero, so each s s' is at most 1 - 1 / count of their total. */
        double share = sqrt(1 - 1 / count);
        for (size_t row = first; row < end; row++)
            cblas_daxpby((int)f->size, -share, mean, 1, share, row_of(c.spreads, row), 1);
    }
    c.centre = matrix_dense(matrix_subtract(transposed_times(c.gains, means), f->base));
    return c;
}

static centred transform_family(const search *s, const matrix *transform, const matrix *inverse,
                                const double *multipliers) {
    const family *f = s->family;
    centred c = {matrix_multiply(matrix_multiply(transform, s->given.centre), inverse),
                 times_transposed(s->given.gains, transform),
                 matrix_multiply(s->given.spreads, inverse)};
    for (size_t g = 0; multipliers && g < f->groups; g++) {
        double root = sqrt(multipliers[g]);
        size_t count = (f->first_choice[g + 1] - f->first_choice[g]) * f->size;
        cblas_dscal((int)f->size, root > 0 ? 1 / root : 0, row_of(c.gains, g), 1);
        cblas_dscal((int)count, root, row_of(c.spreads, f->first_choice[g]), 1);
    }
    return c;
}

/* The sum of r . w over the rows r of `rows` and w of `weighted`, from `first` up to `end`. */
static double row_products(const matrix *rows, const matrix *weighted, size_t first, size_t end) {
    return cblas_ddot((int)((end - first) * rows->columns), row_of(rows, first), 1,
                      row_of(weighted, first), 1);
}

/* The symmetric matrix whose top eigenvalue bounds the rate. */
static matrix *bounding_matrix(const search *s, const centred *c) {
    size_t n = s->family->size, order = s->as_ode ? n : 2 * n;
    const matrix *q = transposed_times(c->spreads, c->spreads);
    const matrix *r = transposed_times(c->gains, c->gains);
    matrix *m = matrix_zeros(q->algebra, order, order);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double forward = row_of(c->centre, i)[j], back = row_of(c->centre, j)[i];
            if (s->as_ode) {
                row_of(m, i)[j] = (forward + back + row_of(q, i)[j] + row_of(r, i)[j]) / 2;
                continue;
            }
            double unit = i == j ? 1 / s->step : 0;
            row_of(m, i)[j] = row_of(q, i)[j] - unit;
            row_of(m, n + i)[n + j] = row_of(r, i)[j] - unit;
            row_of(m, n + i)[j] = row_of(m, j)[n + i] = forward + unit;
        }
    return m;
}

/* At least the norm of any generator. */
static double generator_size(const centred *c) {
    double gains = frobenius_norm(c->gains), spreads = frobenius_norm(c->spreads);
    return frobenius_norm(c->centre) + gains * gains + spreads * spreads;
}

static void offer(search *s, double top, const centred *c, const matrix *transform,
                  const matrix *inverse, const double *multipliers) {
    if (!(top < s->best.upper))
        return;
    const family *f = s->family;
    const matrix *left = absolute_entries(transform), *right = absolute_entries(inverse);
    double size = generator_size(c), condition = frobenius_norm(matrix_multiply(left, right));
    double eigenvalue_scale = size * condition + (s->as_ode ? 0 : 2 / s->step);
    double upper = top +
                   2 * frobenius_norm(matrix_multiply(matrix_multiply(left, s->rounding), right)) +
                   (double)(8 * f->size + f->choices->rows) * DBL_EPSILON * size +
                   (double)(8 * f->size) * DBL_EPSILON * eigenvalue_scale;
    if (s->as_ode) /* |I + step G|^2 <= 1 + 2 step top + step^2 |G|^2 */
        upper += s->step * size * size / 2;
    if (upper < s->best.upper) {
        s->best.upper = upper;
        memcpy(s->best.transform->entries, transform->entries, f->size * f->size * sizeof(double));
        memcpy(s->best.multipliers, multipliers, f->groups * sizeof(double));
    }
}

/* Returns the soft maximum of the rising eigenvalues. Its gradient in the bounding matrix is
 * [upper, lower]' [upper, lower], from the halves of the weighted eigenvectors. */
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
        double root = weight < DBL_EPSILON ? 0 : sqrt(s->as_ode ? weight / 2 : weight);
        cblas_daxpy((int)n, root, row_of(vectors, k), 1, row_of(*upper, k), 1);
        cblas_daxpy((int)n, root, row_of(vectors, k) + order - n, 1, row_of(*lower, k), 1);
    }
    return top + s->temperature * log(total);
}

static void find_gradient(const search *s, const centred *c, const matrix *upper,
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
        gradient[k] = 2 * matrix_doubles(in_factor)[k];
    for (size_t g = 0; g < f->groups; g++)
        gradient[entries + g] =
            (row_products(c->spreads, spreads, f->first_choice[g], f->first_choice[g + 1]) -
             row_products(c->gains, gains, g, g + 1)) /
            s->stiffness[g];
}

static double smoothed_bound_in(search *s, const double *point, double *gradient) {
    const family *f = s->family;
    size_t entries = f->size * f->size;
    matrix *factor = matrix_zeros(family_algebra(f), f->size, f->size);
    memcpy(factor->entries, point, entries * sizeof *point);
    const matrix *transform = matrix_multiply(factor, s->start), *inverse = inverse_of(transform);
    double *multipliers = NEW(s->job, double, f->groups);
    for (size_t g = 0; g < f->groups; g++) {
        multipliers[g] = s->first_multipliers[g] * exp(point[entries + g] / s->stiffness[g]);
        if (s->first_multipliers[g] != 0 && !isnormal(multipliers[g]))
            return INFINITY;
    }
    if (!is_finite(inverse))
        return INFINITY;
    centred c = transform_family(s, transform, inverse, multipliers);
    matrix *vectors = bounding_matrix(s, &c), *upper, *lower;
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
    return value;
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

/* Each multiplier starts by balancing its group's parts of Q and R, measured against the base, so
 * that the directions which decay slowly count most. */
static void choose_start(search *s, const matrix *embedding) {
    const family *f = s->family;
    s->start = root_of(embedding ? transposed_times(embedding, embedding)
                                 : matrix_identity(family_algebra(f), f->size));
    const matrix *inverse = inverse_of(s->start);
    centred c = transform_family(s, s->start, inverse, NULL);
    const matrix *whiten = inverse_of(
        root_of(matrix_multiply(matrix_multiply(s->start, matrix_dense(f->base)), inverse)));
    const matrix *gains = matrix_multiply(c.gains, whiten),
                 *spreads = matrix_multiply(c.spreads, whiten);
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
    c = transform_family(s, s->start, inverse, s->first_multipliers);
    s->as_ode = s->step * generator_size(&c) < SMALL_STEP || s->step == 0;
}

quadratic_bound quadratic_bound_of(job *job, const family *f, double step, const matrix *embedding,
                                   double lower) {
    double n = (double)f->size, rows = (double)f->choices->rows;
    job_require_memory(job, 8 * n * (80 * n + 10 * rows), "the search for a quadratic norm");
    search s = {.job = job,
                .family = f,
                .step = step,
                .temperature = 1,
                .rounding = family_rounding(job, f),
                .given = centre_family(f),
                .first_multipliers = NEW(job, double, f->groups),
                .stiffness = NEW(job, double, f->groups),
                .best = {INFINITY, matrix_zeros(family_algebra(f), f->size, f->size),
                         NEW(job, double, f->groups)}};
    choose_start(&s, embedding);
    size_t count = f->size * f->size + f->groups;
    double *point = NEW(job, double, count);
    for (size_t i = 0; i < f->size; i++)
        point[i * f->size + i] = 1;
    smoothed_bound(&s, point, NEW(job, double, count));
    double evaluations = OPERATIONS / (n * n * (100 * n + 10 * rows));
    for (int stage = 0; stage < STAGES && evaluations > 2; stage++) {
        double gap = s.best.upper - lower;
        if (!(gap > CLOSE * fabs(lower) && isfinite(gap)))
            break;
        s.temperature = SMOOTHING * gap / (stage + 1);
        job_mark_t mark = job_mark(job);
        descend(job, smoothed_bound, &s, count, (int)fmin(evaluations, STAGE_EVALUATIONS), point);
        job_release(job, mark);
        evaluations -= STAGE_EVALUATIONS;
    }
    return s.best;
}
