#include "switching/envelope.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* The part of a rate that is given up, so that the inequality holds strictly. */
static const double STRICTNESS = 1e-9;

envelope envelope_of(const family *f) {
    envelope e = {.gains = matrix_dense(matrix_transpose(f->gain)),
                  .spreads = matrix_dense(f->choices)};
    matrix *means = matrix_zeros(family_algebra(f), f->groups, f->size);
    for (size_t g = 0; g < f->groups; g++) {
        size_t first = f->first_choice[g], end = f->first_choice[g + 1];
        double count = (double)(end - first), *mean = row_of(means, g);
        for (size_t row = first; row < end; row++)
            cblas_daxpy((int)f->size, 1 / count, row_of(e.spreads, row), 1, mean, 1);
        /* Offsets sum to zero, so each s s' is at most 1 - 1 / count of their total. */
        double share = sqrt(1 - 1 / count);
        for (size_t row = first; row < end; row++)
            cblas_daxpby((int)f->size, -share, mean, 1, share, row_of(e.spreads, row), 1);
    }
    e.centre = matrix_dense(matrix_subtract(transposed_times(e.gains, means), f->base));
    return e;
}

envelope envelope_in(const family *f, const envelope *given, const matrix *transform,
                     const matrix *inverse, const double *multipliers) {
    envelope e = {matrix_multiply(matrix_multiply(transform, given->centre), inverse),
                  times_transposed(given->gains, transform),
                  matrix_multiply(given->spreads, inverse)};
    for (size_t g = 0; multipliers && g < f->groups; g++) {
        double root = sqrt(multipliers[g]);
        size_t count = (f->first_choice[g + 1] - f->first_choice[g]) * f->size;
        cblas_dscal((int)f->size, root > 0 ? 1 / root : 0, row_of(e.gains, g), 1);
        cblas_dscal((int)count, root, row_of(e.spreads, f->first_choice[g]), 1);
    }
    return e;
}

double generator_size(const envelope *e) {
    double gains = matrix_norm(e->gains), spreads = matrix_norm(e->spreads);
    return matrix_norm(e->centre) + gains * gains + spreads * spreads;
}

matrix *rate_matrix(const envelope *e, double step) {
    size_t n = e->centre->rows, order = step == 0 ? n : 2 * n;
    const matrix *q = transposed_times(e->spreads, e->spreads);
    const matrix *r = transposed_times(e->gains, e->gains);
    matrix *m = matrix_zeros(q->algebra, order, order);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double forward = row_of(e->centre, i)[j], back = row_of(e->centre, j)[i];
            if (step == 0) {
                row_of(m, i)[j] = (forward + back + row_of(q, i)[j] + row_of(r, i)[j]) / 2;
                continue;
            }
            double unit = i == j ? 1 / step : 0;
            row_of(m, i)[j] = row_of(q, i)[j] - unit;
            row_of(m, n + i)[n + j] = row_of(r, i)[j] - unit;
            row_of(m, n + i)[j] = row_of(m, j)[n + i] = forward + unit;
        }
    return m;
}

matrix *sign_matrix(const envelope *e, double step, const double *units) {
    size_t n = e->centre->rows, order = step == 0 ? n : 2 * n;
    const matrix *q = transposed_times(e->spreads, e->spreads);
    const matrix *r = transposed_times(e->gains, e->gains);
    matrix *m = matrix_zeros(q->algebra, order, order);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double cross = row_of(e->centre, i)[j] + row_of(r, i)[j];
            row_of(m, i)[j] =
                units[i] * (cross + row_of(e->centre, j)[i] + row_of(q, i)[j]) * units[j];
            if (step == 0)
                continue;
            row_of(m, n + i)[j] = row_of(m, j)[n + i] = sqrt(step) * cross * units[j];
            row_of(m, n + i)[n + j] = step * row_of(r, i)[j] - (i == j);
        }
    return m;
}

/* The least rate with sign <= rate (|x|^2 + |y|^2). Its reciprocal is the largest eigenvalue of a
 * pencil, and so is accurate however small the rate. */
double rate_from_sign(const matrix *sign, double step, const double *units, double error) {
    size_t order = sign->rows, n = step == 0 ? order : order / 2;
    matrix *slack = matrix_dense(sign), *lengths = matrix_zeros(sign->algebra, order, order);
    cblas_dscal((int)(order * order), -1, slack->entries, 1);
    for (size_t i = 0; i < order; i++) {
        row_of(slack, i)[i] -= error;
        row_of(lengths, i)[i] = i < n ? 2 * units[i] * units[i] : step;
        if (i >= n)
            row_of(lengths, i)[i - n] = row_of(lengths, i - n)[i] = sqrt(step) * units[i - n];
    }
    double *values = NEW(sign->algebra.job, double, order);
    if (!isfinite(error + matrix_norm(lengths)) ||
        LAPACKE_dsygv(LAPACK_COL_MAJOR, 1, 'N', 'L', (int)order, lengths->entries, (int)order,
                      slack->entries, (int)order, values) != 0)
        return INFINITY;
    return -(1 - STRICTNESS) / values[order - 1];
}
