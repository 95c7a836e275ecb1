/* Matrices over doubles, balls or rationals, so that a rule states its dynamics once for the
 * finders and the checker alike. Operations return new matrices, which the job owns. */
#pragma once

#include "base/number.h"

typedef enum field { DOUBLES, BALLS, RATIONALS } field;

typedef struct algebra {
    job *job;
    field field;
    long precision; /* bits, for balls */
} algebra;

/* Stored by rows. A dense matrix holds every entry and has no `row_start` or `column`; a sparse one
 * lists each row's entries by rising column. Entries are double, arb_struct or fmpq. */
typedef struct matrix {
    algebra algebra;
    size_t rows, columns;
    size_t *row_start;
    uint32_t *column;
    void *entries;
} matrix;

/* To visit row i of either kind:
 *     for (size_t k = matrix_begin(m, i); k < matrix_begin(m, i + 1); k++)
 *         use(matrix_column(m, i, k), matrix_doubles(m)[k]); */
static inline size_t matrix_begin(const matrix *m, size_t row) {
    return m->column ? m->row_start[row] : row * m->columns;
}
static inline size_t matrix_column(const matrix *m, size_t row, size_t position) {
    return m->column ? m->column[position] : position - row * m->columns;
}
static inline size_t matrix_stored(const matrix *m) { return matrix_begin(m, m->rows); }
static inline double *matrix_doubles(const matrix *m) { return m->entries; }
void *matrix_entry(const matrix *m, size_t position); /* in any field */

/* ---- Making ---- */

matrix *matrix_zeros(algebra algebra, size_t rows, size_t columns); /* dense */
matrix *matrix_empty(algebra algebra, size_t rows, size_t columns); /* sparse, and all zero */
/* Sparse, with room for `capacity` entries, for the caller to lay out. */
matrix *matrix_sparse(algebra algebra, size_t rows, size_t columns, size_t capacity);
matrix *matrix_ones(algebra algebra, size_t rows, size_t columns);
matrix *matrix_identity(algebra algebra, size_t size);
matrix *matrix_of_numbers(algebra algebra, const numbers *entries, size_t rows, size_t columns);
matrix *matrix_of_number(algebra algebra, number entry); /* 1 x 1 */
/* Row i is the unit vector picked[i]: a product with it picks rows. nullptr stands for 0, 1, ... */
matrix *matrix_picker(algebra algebra, const uint32_t *picked, size_t count, size_t columns);
matrix *matrix_dense(const matrix *m);    /* a dense copy; refuses one that cannot fit in memory */
matrix *matrix_compress(const matrix *m); /* a sparse copy, without the exact zeros */
matrix *matrix_beside(const matrix *a, const matrix *b); /* [a b] */
matrix *matrix_stack(const matrix *a, const matrix *c);  /* [a; c] */
/* [a b; c d] */
matrix *matrix_blocks(const matrix *a, const matrix *b, const matrix *c, const matrix *d);
void matrix_free(const matrix *m); /* optional */

/* Row by row, from entries in any order, where repeated ones add up. `capacity` bounds the number
 * of entries in the result, which is dense if that is smaller. */
typedef struct matrix_builder matrix_builder;
matrix_builder *builder_new(algebra algebra, size_t rows, size_t columns, size_t capacity);
void *builder_entry(matrix_builder *builder, size_t column); /* the sum so far, to add to */
/* Adds factor entries[i] at columns[i], for i below `count`. nullptr columns stand for 0, 1, ... */
void builder_add_scaled(matrix_builder *builder, const void *factor, const uint32_t *columns,
                        const void *entries, size_t count);
void builder_end_row(matrix_builder *builder);
matrix *builder_finish(matrix_builder *builder);

/* ---- Arithmetic ---- */

matrix *matrix_add(const matrix *a, const matrix *b);
matrix *matrix_subtract(const matrix *a, const matrix *b);
matrix *matrix_multiply(const matrix *a, const matrix *b);
matrix *matrix_transpose(const matrix *m);
matrix *matrix_scale(const matrix *factor, const matrix *m);       /* by a 1 x 1 matrix */
matrix *matrix_scale_rows(const matrix *factors, const matrix *m); /* diag(factors) m */
matrix *matrix_row_sums(const matrix *m);                          /* a dense column */
matrix *matrix_diagonal(const matrix *m);                          /* likewise */
matrix *matrix_normalize_rows(const matrix *m);                    /* zero rows stay zero */
matrix *matrix_pick_rows(const matrix *m, const uint32_t *picked, size_t count);
matrix *matrix_pick_columns(const matrix *m, const uint32_t *picked, size_t count);
/* Each positive entry to the power. Rationals allow only the exponents 0 and 1. */
matrix *matrix_power_entries(const matrix *m, number exponent);
/* I - P for a chain whose row i sums to 1 - leak[i], with no cancellation on the diagonal. */
matrix *matrix_laplacian(const matrix *chain, const matrix *leak);
/* A dense x with a x = b. nullptr if `a` is singular or, for balls, not shown to be regular. */
matrix *matrix_solve(const matrix *a, const matrix *b);

/* y += factor m x, for doubles. */
void matrix_apply(const matrix *m, double factor, const double *x, double *y);
/* The same where x and y have rows of `width` entries. */
void matrix_apply_to_rows(const matrix *m, double factor, const double *x, size_t width, double *y);
double matrix_norm(const matrix *m);                   /* Frobenius, for doubles */
double matrix_row_length(const matrix *m, size_t row); /* Euclidean, for doubles */
