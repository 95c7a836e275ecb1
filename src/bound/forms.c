#include "bound/forms.h"

#include "switching/family.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>

/* Keeps a multiplier positive and finite where its row or its spread is zero. */
static const double NEGLIGIBLE = 1e-9;

matrix *number_matrix(job *job, double x) {
    return matrix_of_number((algebra){job, DOUBLES, 0}, (number){x, nullptr});
}

matrix *matrix_times(double factor, const matrix *m) {
    return matrix_scale(number_matrix(m->algebra.job, factor), m);
}

double entrywise_product(const matrix *a, const matrix *b) {
    return cblas_ddot((int)matrix_stored(a), a->entries, 1, b->entries, 1);
}

bool is_finite_matrix(const matrix *m) {
    return m && isfinite(largest_magnitude(m->entries, matrix_stored(m)));
}

matrix *leading_block(const matrix *m, size_t size) {
    matrix *copy = matrix_zeros(m->algebra, size, size);
    size_t kept = size < m->rows ? size : m->rows;
    for (size_t i = 0; i < kept; i++)
        cblas_dcopy((int)kept, matrix_entry(m, i * m->columns), 1, matrix_entry(copy, i * size), 1);
    return copy;
}

eigenpairs eigenpairs_of(const matrix *a, const matrix *b) {
    int n = (int)a->rows;
    eigenpairs found = {NEW(a->algebra.job, double, a->rows), matrix_dense(a)};
    if (n > 0 && (!is_finite_matrix(a) || !is_finite_matrix(b) ||
                  LAPACKE_dsygv(LAPACK_COL_MAJOR, 1, 'V', 'L', n, found.vectors->entries, n,
                                matrix_dense(b)->entries, n, found.values) != 0 ||
                  !isfinite(largest_magnitude(found.values, a->rows))))
        found.values = nullptr;
    return found;
}

double mean_square_update(const q_samples *t) {
    return entrywise_product(t->update, t->update) / (double)t->outcomes;
}

matrix *balanced_multipliers(const q_samples *t, const matrix *rows, const matrix *metric,
                             double *shares) {
    const matrix *weighted = matrix_multiply(rows, metric);
    matrix *multipliers = matrix_zeros(t->algebra, t->groups, 1);
    size_t n = t->width;
    double least = NEGLIGIBLE * mean_square_update(t) / pow((double)t->groups, 2) + DBL_MIN;
    for (size_t g = 0; g < t->groups; g++) {
        double pull = least + cblas_ddot((int)n, matrix_entry(rows, g * n), 1,
                                         matrix_entry(weighted, g * n), 1);
        double spread = least + cblas_ddot((int)(n * n), matrix_entry(t->spread, g * n * n), 1,
                                           metric->entries, 1);
        matrix_doubles(multipliers)[g] = sqrt(pull) / sqrt(spread);
        if (shares)
            shares[g] = sqrt(pull) * sqrt(spread);
    }
    return multipliers;
}
