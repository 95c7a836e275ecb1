#include "linear/lyapunov.h"

#include <lapacke.h>
#include <math.h>

static void require_success(const matrix *m, bool succeeded) {
    for (size_t k = 0; succeeded && k < matrix_stored(m); k++)
        succeeded = isfinite(matrix_doubles(m)[k]);
    if (!succeeded)
        job_fail(m->algebra.job, RLSTAB_NUMERICAL_FAILURE,
                 "no quadratic form was found in floating point");
}

static matrix *congruence(const matrix *m, const matrix *by) {
    return matrix_multiply(matrix_transpose(by), matrix_multiply(m, by));
}

/* Bartels and Stewart, for A'S + SA = Q. */
static matrix *solve_continuous(const matrix *a, const matrix *q) {
    int n = (int)a->rows;
    matrix *schur = matrix_dense(a);
    matrix *vectors = matrix_zeros(a->algebra, a->rows, a->rows);
    double *values = NEW(a->algebra.job, double, 2 * a->rows);
    require_success(schur, true);
    require_success(schur, !LAPACKE_dgees(LAPACK_ROW_MAJOR, 'V', 'N', nullptr, n, schur->entries, n,
                                          &(int){}, values, values + n, vectors->entries, n));
    matrix *form = congruence(q, vectors);
    double scale = 1;
    require_success(form, !LAPACKE_dtrsyl(LAPACK_ROW_MAJOR, 'T', 'N', 1, n, n, schur->entries, n,
                                          schur->entries, n, form->entries, n, &scale));
    return congruence(form, matrix_transpose(vectors));
}

/* With K = (I - step A / 2)^-1, the equation is (AK)'S + S(AK) = K'K. */
matrix *lyapunov_form(const matrix *a, double step) {
    matrix *identity = matrix_identity(a->algebra, a->rows);
    if (step == 0)
        return solve_continuous(a, identity);
    matrix *half_step = matrix_of_number(a->algebra, (number){step / 2, nullptr});
    matrix *inverse = matrix_solve(matrix_subtract(identity, matrix_scale(half_step, a)), identity);
    require_success(inverse ? inverse : a, inverse);
    return solve_continuous(matrix_multiply(a, inverse), congruence(identity, inverse));
}

matrix *form_factor(const matrix *form) {
    int n = (int)form->rows;
    matrix *factor = matrix_dense(form);
    require_success(factor, !LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'U', n, factor->entries, n));
    LAPACKE_dlaset(LAPACK_ROW_MAJOR, 'L', n - 1, n - 1, 0, 0, matrix_doubles(factor) + n, n);
    return factor;
}

matrix *most_negative_direction(const matrix *form) {
    int n = (int)form->rows;
    matrix *vectors = matrix_dense(form);
    double *values = NEW(form->algebra.job, double, form->rows);
    require_success(vectors,
                    !LAPACKE_dsyevd(LAPACK_ROW_MAJOR, 'V', 'U', n, vectors->entries, n, values));
    return matrix_pick_columns(vectors, (uint32_t[]){0}, 1);
}

bool seems_definite(const matrix *symmetric) {
    int n = (int)symmetric->rows;
    matrix *factor = matrix_dense(symmetric);
    require_success(factor, true);
    return n == 0 || !LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, factor->entries, n);
}

/* The middle of the widest gap that the rates leave between 0 and the largest. */
static double widest_gap(job *job, const double *rates, size_t count) {
    double *sorted = job_copy(job, rates, count, sizeof(double));
    LAPACKE_dlasrt('I', (int)count, sorted);
    double middle = 0, widest = 0;
    for (size_t i = 0; i < count; i++) {
        double below = i ? fmax(0, sorted[i - 1]) : 0;
        if (sorted[i] - below > widest) {
            widest = sorted[i] - below;
            middle = below + widest / 2;
        }
    }
    return middle;
}

growth_form modal_form(const matrix *a, double step) {
    size_t n = a->rows;
    matrix *work = matrix_dense(a), *rows = matrix_zeros(a->algebra, n, n);
    if (n == 0)
        return (growth_form){rows, 0};
    double *real = NEW(a->algebra.job, double, 3 * n), *imaginary = real + n, *rates = real + 2 * n;
    require_success(work, true);
    /* Read by columns this is A', whose right eigenvectors come out as the rows. */
    require_success(rows, !LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'V', (int)n, work->entries, (int)n,
                                         real, imaginary, nullptr, 1, rows->entries, (int)n));
    for (size_t i = 0; i < n; i++)
        rates[i] = step * (real[i] * real[i] + imaginary[i] * imaginary[i]) / 2 - real[i];
    double growth = widest_gap(a->algebra.job, rates, n);
    matrix *signs = matrix_zeros(a->algebra, n, 1);
    for (size_t i = 0; i < n; i++)
        matrix_doubles(signs)[i] = rates[i] > growth ? -1 : 1;
    return (growth_form){matrix_multiply(matrix_transpose(rows), matrix_scale_rows(signs, rows)),
                         growth};
}
