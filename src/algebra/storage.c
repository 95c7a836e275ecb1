/* Making matrices. */
#include "algebra/scalar.h"
#include "base/inlining.h"

#include <stdlib.h>

void *matrix_entry(const matrix *m, size_t position) {
    return scalar_at(m->algebra, m->entries, position);
}

matrix *matrix_zeros(algebra algebra, size_t rows, size_t columns) {
    matrix *m = NEW(algebra.job, matrix, 1);
    *m = (matrix){algebra, rows, columns, .entries = scalars_new(algebra, rows * columns)};
    return m;
}

matrix *matrix_sparse(algebra algebra, size_t rows, size_t columns, size_t capacity) {
    matrix *m = NEW(algebra.job, matrix, 1);
    *m = (matrix){algebra, rows, columns, .entries = scalars_new(algebra, capacity)};
    m->row_start = NEW(algebra.job, size_t, rows + 1);
    m->column = NEW(algebra.job, uint32_t, capacity);
    return m;
}

matrix *matrix_empty(algebra algebra, size_t rows, size_t columns) {
    return matrix_sparse(algebra, rows, columns, 0);
}

matrix *matrix_ones(algebra algebra, size_t rows, size_t columns) {
    matrix *m = matrix_zeros(algebra, rows, columns);
    for (size_t k = 0; k < rows * columns; k++)
        scalar_set_number(algebra, matrix_entry(m, k), (number){1, nullptr});
    return m;
}

matrix *matrix_picker(algebra algebra, const uint32_t *picked, size_t count, size_t columns) {
    matrix *m = matrix_sparse(algebra, count, columns, count);
    for (size_t i = 0; i < count; i++) {
        m->row_start[i + 1] = i + 1;
        m->column[i] = picked ? picked[i] : (uint32_t)i;
        scalar_set_number(algebra, matrix_entry(m, i), (number){1, nullptr});
    }
    return m;
}

matrix *matrix_identity(algebra algebra, size_t size) {
    return matrix_picker(algebra, nullptr, size, size);
}

matrix *matrix_of_numbers(algebra algebra, const numbers *entries, size_t rows, size_t columns) {
    matrix *m = matrix_zeros(algebra, rows, columns);
    for (size_t k = 0; k < rows * columns; k++)
        scalar_set_number(algebra, matrix_entry(m, k), numbers_at(entries, k));
    return m;
}

matrix *matrix_of_number(algebra algebra, number entry) {
    return matrix_of_numbers(algebra, &(numbers){1, &entry.value, &entry.text}, 1, 1);
}

matrix *matrix_dense(const matrix *m) {
    algebra algebra = m->algebra;
    matrix *dense = matrix_zeros(algebra, m->rows, m->columns);
    if (!m->column)
        scalars_set(algebra, dense->entries, m->entries, matrix_stored(m));
    for (size_t i = 0; i < m->rows && m->column; i++)
        for (size_t k = matrix_begin(m, i), end = matrix_begin(m, i + 1); k < end; k++)
            scalar_set(algebra,
                       scalar_at(algebra, dense->entries, i * m->columns + matrix_column(m, i, k)),
                       scalar_at(algebra, m->entries, k));
    return dense;
}

matrix *matrix_compress(const matrix *m) {
    matrix *sparse = matrix_sparse(m->algebra, m->rows, m->columns, matrix_stored(m));
    size_t stored = 0;
    for (size_t i = 0; i < m->rows; i++) {
        for (size_t k = matrix_begin(m, i); k < matrix_begin(m, i + 1); k++) {
            if (scalar_is_zero(m->algebra, matrix_entry(m, k)))
                continue;
            sparse->column[stored] = (uint32_t)matrix_column(m, i, k);
            scalar_set(m->algebra, matrix_entry(sparse, stored++), matrix_entry(m, k));
        }
        sparse->row_start[i + 1] = stored;
    }
    return sparse;
}

static void append_rows(matrix_builder *whole, const matrix *left, const matrix *right) {
    for (size_t i = 0; i < left->rows; i++) {
        for (size_t side = 0; side < 2; side++) {
            const matrix *m = side ? right : left;
            for (size_t k = matrix_begin(m, i); k < matrix_begin(m, i + 1); k++)
                scalar_set(m->algebra,
                           builder_entry(whole, side * left->columns + matrix_column(m, i, k)),
                           matrix_entry(m, k));
        }
        builder_end_row(whole);
    }
}

matrix *matrix_blocks(const matrix *a, const matrix *b, const matrix *c, const matrix *d) {
    matrix_builder *whole =
        builder_new(a->algebra, a->rows + c->rows, a->columns + b->columns,
                    matrix_stored(a) + matrix_stored(b) + matrix_stored(c) + matrix_stored(d));
    append_rows(whole, a, b);
    append_rows(whole, c, d);
    return builder_finish(whole);
}

matrix *matrix_beside(const matrix *a, const matrix *b) {
    return matrix_blocks(a, b, matrix_empty(a->algebra, 0, a->columns),
                         matrix_empty(a->algebra, 0, b->columns));
}

matrix *matrix_stack(const matrix *a, const matrix *c) {
    return matrix_blocks(a, matrix_empty(a->algebra, a->rows, 0), c,
                         matrix_empty(a->algebra, c->rows, 0));
}

void matrix_free(const matrix *m) {
    if (!m)
        return;
    job *job = m->algebra.job;
    job_free(job, m->entries);
    job_free(job, m->row_start);
    job_free(job, m->column);
    job_free(job, m);
}

struct matrix_builder {
    matrix *result;
    size_t row;
    /* For a sparse result: the row's sums, and the columns that it has touched. */
    void *sums;
    bool *touched;
    uint32_t *listed;
    size_t listed_count;
};

matrix_builder *builder_new(algebra algebra, size_t rows, size_t columns, size_t capacity) {
    matrix_builder *builder = NEW(algebra.job, matrix_builder, 1);
    if (capacity >= rows * columns / 3 * 2 + 1) {
        builder->result = matrix_zeros(algebra, rows, columns);
        return builder;
    }
    builder->result = matrix_sparse(algebra, rows, columns, capacity);
    builder->sums = scalars_new(algebra, columns);
    builder->touched = NEW(algebra.job, bool, columns);
    builder->listed = NEW(algebra.job, uint32_t, columns);
    return builder;
}

void *builder_entry(matrix_builder *builder, size_t column) {
    const matrix *m = builder->result;
    if (!builder->sums)
        return scalar_at(m->algebra, m->entries, builder->row * m->columns + column);
    if (!builder->touched[column]) {
        builder->touched[column] = true;
        builder->listed[builder->listed_count++] = (uint32_t)column;
    }
    return scalar_at(m->algebra, builder->sums, column);
}

/* Whether the columns are 0, 1, 2 and so on, as those of a dense model are. */
EVERY_WIDTH static bool counts_up(const uint32_t *columns, size_t count) {
    uint32_t differences = 0;
    for (size_t i = 0; i < count; i++)
        differences |= columns[i] ^ (uint32_t)i;
    return !differences;
}

void builder_add_scaled(matrix_builder *builder, const void *factor, const uint32_t *columns,
                        const void *entries, size_t count) {
    algebra algebra = builder->result->algebra;
    if (!builder->sums && (!columns || counts_up(columns, count))) {
        scalars_add_scaled(algebra, builder_entry(builder, 0), factor, entries, count);
        return;
    }
    if (!builder->sums && algebra.field == DOUBLES) {
        double *row = builder_entry(builder, 0), scale = *(const double *)factor;
        for (size_t i = 0; i < count; i++)
            row[columns[i]] += scale * ((const double *)entries)[i];
        return;
    }
    for (size_t i = 0; i < count; i++)
        scalar_addmul(algebra, builder_entry(builder, columns ? columns[i] : i), factor,
                      scalar_at(algebra, entries, i));
}

static int by_column(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

enum { SHORT_ROW = 32, MOST_MOVES = 1000 };

/* Each of the distinct columns goes after as many as are smaller, which takes no branch. */
EVERY_WIDTH static void sort_short_row(uint32_t *columns, size_t count) {
    uint32_t given[SHORT_ROW] = {}, places[SHORT_ROW] = {};
    memcpy(given, columns, count * sizeof *given);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < SHORT_ROW; j++)
            places[j] += given[i] < given[j];
    for (size_t i = 0; i < count; i++)
        columns[places[i]] = given[i];
}

/* Long rows are often nearly sorted, where insertion is several times faster than qsort. */
static void sort_columns(uint32_t *columns, size_t count) {
    if (count > 2 && count <= SHORT_ROW) {
        sort_short_row(columns, count);
        return;
    }
    size_t sorted = 1;
    for (size_t moves = 0; sorted < count && moves < MOST_MOVES; sorted++) {
        uint32_t column = columns[sorted];
        size_t place = sorted;
        for (; place && columns[place - 1] > column; place--, moves++)
            columns[place] = columns[place - 1];
        columns[place] = column;
    }
    if (sorted < count)
        qsort(columns, count, sizeof *columns, by_column);
}

void builder_end_row(matrix_builder *builder) {
    matrix *m = builder->result;
    size_t row = builder->row++;
    if (!builder->sums)
        return;
    sort_columns(builder->listed, builder->listed_count);
    size_t position = m->row_start[row];
    for (size_t i = 0; i < builder->listed_count; i++) {
        uint32_t column = builder->listed[i];
        void *sum = scalar_at(m->algebra, builder->sums, column);
        builder->touched[column] = false;
        if (scalar_is_zero(m->algebra, sum))
            continue;
        m->column[position] = column;
        scalar_set(m->algebra, matrix_entry(m, position++), sum);
        scalar_set_number(m->algebra, sum, (number){0, nullptr});
    }
    m->row_start[row + 1] = position;
    builder->listed_count = 0;
}

matrix *builder_finish(matrix_builder *builder) {
    matrix *m = builder->result;
    job *job = m->algebra.job;
    job_free(job, builder->sums);
    job_free(job, builder->touched);
    job_free(job, builder->listed);
    job_free(job, builder);
    return m;
}
