#include "analysis/distance.h"

#include "simulate/weights.h"

#include <lapacke.h>

void remove_part_along(const double *unit, double *x, size_t count) {
    double part = 0;
    for (size_t i = 0; unit && i < count; i++)
        part += unit[i] * x[i];
    for (size_t i = 0; unit && i < count; i++)
        x[i] -= part * unit[i];
}

double distance_at(const distance *d, const double *x, double *scratch) {
    size_t count = d->map->rows;
    for (size_t i = 0; i < count; i++)
        scratch[i] = -d->target[i];
    matrix_apply(d->map, 1, x, scratch);
    remove_part_along(d->free, scratch, count);
    return norm_around(0, scratch, count);
}

matrix *orthonormal_rows(const matrix *columns) {
    job *job = columns->algebra.job;
    matrix *rows = matrix_dense(matrix_transpose(columns));
    lapack_int length = (lapack_int)rows->columns, count = (lapack_int)rows->rows;
    double *entries = rows->entries, *factors = NEW(job, double, rows->rows);
    if (count && (!isfinite(largest_size(entries, matrix_stored(rows))) ||
                  LAPACKE_dgeqrf(LAPACK_COL_MAJOR, length, count, entries, length, factors) ||
                  LAPACKE_dorgqr(LAPACK_COL_MAJOR, length, count, count, entries, length, factors)))
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "no orthonormal basis of the features was found");
    return rows;
}
