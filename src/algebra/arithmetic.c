/* Matrix operations that are the same loop in every field. */
#include "algebra/arrays.h"
#include "algebra/dense.h"
#include "algebra/scalar.h"
#include "base/inlining.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#define ENTRY(m, position) scalar_at(algebra, (m)->entries, position)
#define FOR_ROW(k, m, row)                                                                         \
    for (size_t k = matrix_begin(m, row), end_##k = matrix_begin(m, (row) + 1); (k) < end_##k;     \
         (k)++)

static size_t row_length(const matrix *m, size_t row) {
    return matrix_begin(m, row + 1) - matrix_begin(m, row);
}

/* Where the row's diagonal entry is, or would be. */
static size_t diagonal_position(const matrix *m, size_t row) {
    size_t k = matrix_begin(m, row) + (m->column ? 0 : row);
    while (k < matrix_begin(m, row + 1) && matrix_column(m, row, k) < row)
        k++;
    return k;
}

static matrix *zeros_like(const matrix *m) {
    if (!m->column)
        return matrix_zeros(m->algebra, m->rows, m->columns);
    matrix *zeros = matrix_sparse(m->algebra, m->rows, m->columns, matrix_stored(m));
    memcpy(zeros->row_start, m->row_start, (m->rows + 1) * sizeof(size_t));
    memcpy(zeros->column, m->column, matrix_stored(m) * sizeof(uint32_t));
    return zeros;
}

static matrix *combine_with_dense(const matrix *a, const matrix *b, bool subtracts) {
    algebra algebra = a->algebra;
    matrix *sum = matrix_dense(a);
    if (!b->column)
        scalars_combine(algebra, sum->entries, sum->entries, b->entries, subtracts,
                        matrix_stored(b));
    for (size_t i = 0; i < b->rows && b->column; i++)
        FOR_ROW (k, b, i) {
            void *entry = ENTRY(sum, i * b->columns + b->column[k]);
            (subtracts ? scalar_sub : scalar_add)(algebra, entry, entry, ENTRY(b, k));
        }
    return sum;
}

static matrix *combine(const matrix *a, const matrix *b, bool subtracts) {
    algebra algebra = a->algebra;
    if (!a->column || !b->column)
        return combine_with_dense(a, b, subtracts);
    matrix_builder *sum =
        builder_new(algebra, a->rows, a->columns, matrix_stored(a) + matrix_stored(b));
    for (size_t i = 0; i < a->rows; i++) {
        FOR_ROW (k, a, i)
            scalar_set(algebra, builder_entry(sum, matrix_column(a, i, k)), ENTRY(a, k));
        FOR_ROW (k, b, i) {
            void *entry = builder_entry(sum, matrix_column(b, i, k));
            (subtracts ? scalar_sub : scalar_add)(algebra, entry, entry, ENTRY(b, k));
        }
        builder_end_row(sum);
    }
    return builder_finish(sum);
}

matrix *matrix_add(const matrix *a, const matrix *b) { return combine(a, b, false); }

matrix *matrix_subtract(const matrix *a, const matrix *b) { return combine(a, b, true); }

static matrix *multiply_by_dense(const matrix *a, const matrix *b) {
    algebra algebra = a->algebra;
    size_t width = b->columns;
    matrix *product = matrix_zeros(algebra, a->rows, width);
    if (algebra.field == DOUBLES) {
        matrix_apply_to_rows(a, 1, b->entries, width, product->entries);
        return product;
    }
    for (size_t i = 0; i < a->rows; i++)
        FOR_ROW (k, a, i)
            scalars_add_scaled(algebra, ENTRY(product, i * width), ENTRY(a, k),
                               ENTRY(b, a->column[k] * width), width);
    return product;
}

/* A table's features are the identity, and so is the basis of independent ones. */
static bool is_identity(const matrix *m) {
    if (!m->column || m->rows != m->columns || matrix_stored(m) != m->rows)
        return false;
    for (size_t i = 0; i < m->rows; i++)
        if (m->row_start[i] != i || m->column[i] != i ||
            !scalar_is_one(m->algebra, matrix_entry(m, i)))
            return false;
    return true;
}

matrix *matrix_multiply(const matrix *a, const matrix *b) {
    if (!b->column)
        return a->column ? multiply_by_dense(a, b) : dense_multiply(a, b);
    if (!a->column && is_identity(b))
        return matrix_dense(a);
    algebra algebra = a->algebra;
    size_t capacity = 0;
    for (size_t i = 0; i < a->rows; i++) {
        size_t terms = 0;
        FOR_ROW (k, a, i)
            terms += row_length(b, matrix_column(a, i, k));
        capacity += terms < b->columns ? terms : b->columns;
    }
    matrix_builder *product = builder_new(algebra, a->rows, b->columns, capacity);
    for (size_t i = 0; i < a->rows; i++) {
        FOR_ROW (k, a, i) {
            if (scalar_is_zero(algebra, ENTRY(a, k)))
                continue;
            size_t middle = matrix_column(a, i, k);
            FOR_ROW (l, b, middle)
                scalar_addmul(algebra, builder_entry(product, b->column[l]), ENTRY(a, k),
                              ENTRY(b, l));
        }
        builder_end_row(product);
    }
    return builder_finish(product);
}

matrix *matrix_transpose(const matrix *m) {
    algebra algebra = m->algebra;
    if (!m->column) {
        matrix *turned = matrix_zeros(algebra, m->columns, m->rows);
        enum { BAND = 8 }; /* rows, which fill a cache line of the result together */
        for (size_t first = 0; first < m->rows; first += BAND)
            for (size_t j = 0; j < m->columns; j++)
                for (size_t i = first; i < first + BAND && i < m->rows; i++)
                    scalar_set(algebra, ENTRY(turned, j * m->rows + i),
                               ENTRY(m, i * m->columns + j));
        return turned;
    }
    matrix *turned = matrix_sparse(algebra, m->columns, m->rows, matrix_stored(m));
    for (size_t k = 0; k < matrix_stored(m); k++)
        turned->row_start[m->column[k] + 1]++;
    for (size_t j = 0; j < m->columns; j++)
        turned->row_start[j + 1] += turned->row_start[j];
    size_t *unfilled = job_copy(algebra.job, turned->row_start, m->columns, sizeof(size_t));
    for (size_t i = 0; i < m->rows; i++)
        FOR_ROW (k, m, i) {
            size_t position = unfilled[m->column[k]]++;
            turned->column[position] = (uint32_t)i;
            scalar_set(algebra, ENTRY(turned, position), ENTRY(m, k));
        }
    job_free(algebra.job, unfilled);
    return turned;
}

static matrix *scale_rows(const matrix *factors, size_t stride, const matrix *m) {
    algebra algebra = m->algebra;
    matrix *dense_factors = matrix_dense(factors);
    matrix *scaled = zeros_like(m);
    for (size_t i = 0; i < m->rows; i++)
        scalars_scale(algebra, ENTRY(scaled, matrix_begin(m, i)), ENTRY(dense_factors, i * stride),
                      ENTRY(m, matrix_begin(m, i)), row_length(m, i));
    matrix_free(dense_factors);
    return scaled;
}

matrix *matrix_scale(const matrix *factor, const matrix *m) { return scale_rows(factor, 0, m); }

matrix *matrix_scale_rows(const matrix *factors, const matrix *m) {
    return scale_rows(factors, 1, m);
}

matrix *matrix_row_sums(const matrix *m) {
    algebra algebra = m->algebra;
    matrix *sums = matrix_zeros(algebra, m->rows, 1);
    for (size_t i = 0; i < m->rows; i++)
        FOR_ROW (k, m, i)
            scalar_add(algebra, ENTRY(sums, i), ENTRY(sums, i), ENTRY(m, k));
    return sums;
}

matrix *matrix_diagonal(const matrix *m) {
    algebra algebra = m->algebra;
    matrix *diagonal = matrix_zeros(algebra, m->rows, 1);
    for (size_t i = 0; i < m->rows; i++) {
        size_t k = diagonal_position(m, i);
        if (k < matrix_begin(m, i + 1) && matrix_column(m, i, k) == i)
            scalar_set(algebra, ENTRY(diagonal, i), ENTRY(m, k));
    }
    return diagonal;
}

matrix *matrix_normalize_rows(const matrix *m) {
    algebra algebra = m->algebra;
    matrix *sums = matrix_row_sums(m);
    matrix *normal = zeros_like(m);
    for (size_t i = 0; i < m->rows; i++)
        if (!scalar_is_zero(algebra, ENTRY(sums, i)))
            FOR_ROW (k, m, i)
                scalar_div(algebra, ENTRY(normal, k), ENTRY(m, k), ENTRY(sums, i));
    matrix_free(sums);
    return normal;
}

matrix *matrix_pick_rows(const matrix *m, const uint32_t *picked, size_t count) {
    matrix *picker = matrix_picker(m->algebra, picked, count, m->rows);
    matrix *rows = matrix_multiply(picker, m);
    matrix_free(picker);
    return rows;
}

matrix *matrix_pick_columns(const matrix *m, const uint32_t *picked, size_t count) {
    algebra algebra = m->algebra;
    if (m->column)
        return matrix_multiply(m,
                               matrix_transpose(matrix_picker(algebra, picked, count, m->columns)));
    matrix *columns = matrix_zeros(algebra, m->rows, count);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t j = 0; j < count; j++)
            scalar_set(algebra, ENTRY(columns, i * count + j),
                       ENTRY(m, i * m->columns + picked[j]));
    return columns;
}

matrix *matrix_power_entries(const matrix *m, number exponent) {
    algebra algebra = m->algebra;
    bool is_one = number_compare(exponent, (number){1, nullptr}) == 0;
    if (algebra.field == RATIONALS && exponent.value != 0 && !is_one)
        job_fail(algebra.job, RLSTAB_NUMERICAL_FAILURE, "a power is not rational");
    matrix *power = matrix_of_number(algebra, exponent);
    matrix *raised = zeros_like(m);
    for (size_t k = 0; k < matrix_stored(m); k++) {
        if (exponent.value == 0)
            scalar_set_number(algebra, ENTRY(raised, k), (number){1, nullptr});
        else if (is_one)
            scalar_set(algebra, ENTRY(raised, k), ENTRY(m, k));
        else if (algebra.field == DOUBLES)
            matrix_doubles(raised)[k] = pow(matrix_doubles(m)[k], exponent.value);
        else
            arb_pow(ENTRY(raised, k), ENTRY(m, k), power->entries, algebra.precision);
    }
    return raised;
}

matrix *matrix_laplacian(const matrix *chain, const matrix *leak) {
    algebra algebra = chain->algebra;
    size_t size = chain->rows;
    matrix *outflow = matrix_dense(leak),
           *minus_one = matrix_of_number(algebra, (number){-1, nullptr});
    matrix_builder *laplacian = builder_new(algebra, size, size, matrix_stored(chain) + size);
    for (size_t i = 0; i < size; i++) {
        size_t begin = matrix_begin(chain, i), end = matrix_begin(chain, i + 1);
        size_t diagonal = diagonal_position(chain, i);
        size_t past = diagonal + (diagonal < end && matrix_column(chain, i, diagonal) == i);
        scalars_add_up(algebra, ENTRY(outflow, i), ENTRY(chain, begin), diagonal - begin);
        scalars_add_up(algebra, ENTRY(outflow, i), ENTRY(chain, past), end - past);
        builder_add_scaled(laplacian, minus_one->entries,
                           chain->column ? chain->column + begin : nullptr, ENTRY(chain, begin),
                           end - begin);
        scalar_set(algebra, builder_entry(laplacian, i), ENTRY(outflow, i));
        builder_end_row(laplacian);
    }
    matrix_free(outflow);
    return builder_finish(laplacian);
}

static void apply_sparse(const matrix *m, double factor, const double *x, double *y) {
    const double *entries = matrix_doubles(m);
    for (size_t i = 0; i < m->rows; i++) {
        double sum = 0;
        for (size_t k = m->row_start[i]; k < m->row_start[i + 1]; k++)
            sum += entries[k] * x[m->column[k]];
        y[i] += factor * sum;
    }
}

void matrix_apply(const matrix *m, double factor, const double *x, double *y) {
    const double *entries = matrix_doubles(m);
    if (!m->column && m->rows * m->columns > 256) {
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)m->rows, (int)m->columns, factor, entries,
                    (int)m->columns, x, 1, 1, y, 1);
        return;
    }
    if (m->column) {
        apply_sparse(m, factor, x, y);
        return;
    }
    for (size_t i = 0; i < m->rows; i++) {
        double sum = 0;
        for (size_t j = 0; j < m->columns; j++)
            sum += entries[i * m->columns + j] * x[j];
        y[i] += factor * sum;
    }
}

/* The careful sum is several times slower, and needed only where squares leave a double's range. */
double matrix_norm(const matrix *m) {
    int count = (int)matrix_stored(m);
    double squares = cblas_ddot(count, m->entries, 1, m->entries, 1);
    return squares > 1e-280 && isfinite(squares) ? sqrt(squares)
                                                 : cblas_dnrm2(count, m->entries, 1);
}

double matrix_row_length(const matrix *m, size_t row) {
    size_t first = matrix_begin(m, row);
    return cblas_dnrm2((int)(matrix_begin(m, row + 1) - first), matrix_doubles(m) + first, 1);
}

/* Four rows of x at a time, so that a row of y is seldom stored. */
EVERY_WIDTH static void apply_sparse_to_rows(const matrix *m, double factor, const double *x,
                                             size_t width, double *restrict y) {
    const double *entry = matrix_doubles(m);
    for (size_t i = 0, k = 0; i < m->rows; i++, y += width) {
        for (; k + 4 <= m->row_start[i + 1]; k += 4) {
            const double *a = x + m->column[k] * width, *b = x + m->column[k + 1] * width;
            const double *c = x + m->column[k + 2] * width, *d = x + m->column[k + 3] * width;
            for (size_t j = 0; j < width; j++)
                y[j] += factor * (entry[k] * a[j] + entry[k + 1] * b[j] + entry[k + 2] * c[j] +
                                  entry[k + 3] * d[j]);
        }
        for (; k < m->row_start[i + 1]; k++)
            for (size_t j = 0; j < width; j++)
                y[j] += factor * entry[k] * x[m->column[k] * width + j];
    }
}

void matrix_apply_to_rows(const matrix *m, double factor, const double *x, size_t width,
                          double *y) {
    if (width == 1)
        matrix_apply(m, factor, x, y);
    else if (m->column)
        apply_sparse_to_rows(m, factor, x, width, y);
    else
        product_nn(m->rows, width, m->columns, factor, m->entries, x, 1, y);
}
