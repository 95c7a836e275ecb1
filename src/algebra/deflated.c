#include "algebra/deflated.h"

#include "base/inlining.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { STEPS_A_ROUND = 3 };
static const double LEAST_GAIN = 3, NEAR_ENOUGH = 1e-10; /* in a round, and in all */

/* Each column's sum of magnitudes, and its sum with a weight for each row. */
EVERY_WIDTH static void sum_columns(const matrix *m, const double *weights, double *restrict sizes,
                                    double *restrict sums) {
    size_t width = m->columns;
    const double *row = m->entries;
    memset(sizes, 0, width * sizeof *sizes);
    memset(sums, 0, width * sizeof *sums);
    for (size_t i = 0; i < m->rows; i++, row += width)
        for (size_t j = 0; j < width; j++) {
            sizes[j] += fabs(row[j]);
            sums[j] += weights[i] * row[j];
        }
}

/* Adds the residual and each column's constant to x, and sets the residual back to b. */
EVERY_WIDTH static void advance(const matrix *b, const double *constants, double *restrict residual,
                                double *restrict x) {
    const double *right = b->entries;
    for (size_t i = 0, width = b->columns; i < b->rows; i++)
        for (size_t j = 0, k = i * width; j < width; j++, k++) {
            x[k] += residual[k] + constants[j];
            residual[k] = right[k];
        }
}

/* Summed with these, a residual gives the constant after which the next one adds up to zero. */
static double *deflating_weights(const matrix *a) {
    double *weights = NEW(a->algebra.job, double, a->rows), total = 0;
    for (size_t i = 0; i < a->rows; i++)
        for (size_t k = matrix_begin(a, i), end = matrix_begin(a, i + 1); k < end; k++)
            weights[matrix_column(a, i, k)] += matrix_doubles(a)[k];
    for (size_t i = 0; i < a->rows; i++)
        total += weights[i];
    for (size_t i = 0; i < a->rows; i++)
        weights[i] = (1 - weights[i]) / total;
    return weights;
}

static double largest_share(const double *sizes, const double *first_sizes, size_t count) {
    double largest = 0;
    for (size_t j = 0; j < count; j++)
        if (sizes[j] != 0)
            largest = fmax(largest, isfinite(sizes[j]) ? sizes[j] / first_sizes[j] : INFINITY);
    return largest;
}

matrix *deflated_solution(const matrix *a, const matrix *b) {
    job *job = a->algebra.job;
    size_t width = b->columns;
    matrix *x = matrix_zeros(a->algebra, a->rows, width);
    job_mark_t mark = job_mark(job);
    matrix *residual = matrix_dense(b);
    const double *weights = deflating_weights(a);
    double *first_sizes = NEW(job, double, width), *sizes = NEW(job, double, width);
    double *constants = NEW(job, double, width), left = 1, earlier = INFINITY;
    sum_columns(residual, weights, first_sizes, constants);
    for (int done = 0; left > 2 * DBL_EPSILON; done++) {
        job_poll(job);
        advance(b, constants, residual->entries, x->entries);
        matrix_apply_to_rows(a, -1, x->entries, width, residual->entries);
        sum_columns(residual, weights, sizes, constants);
        left = largest_share(sizes, first_sizes, width);
        if (done % STEPS_A_ROUND)
            continue;
        if (!(LEAST_GAIN * left < earlier))
            break;
        earlier = left;
    }
    job_release(job, mark);
    if (left < NEAR_ENOUGH)
        return x;
    matrix_free(x);
    return nullptr;
}
