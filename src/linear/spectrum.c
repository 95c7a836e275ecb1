#include "linear/spectrum.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>

/* The balanced matrix is Z T Z', both stored by columns. Balancing has exposed the eigenvalues
 * outside rows `low` to `high` (from 1) as entries of the matrix, so rounding has not moved them.
 */
typedef struct schur_form {
    lapack_int size, low, high;
    double *triangle, *basis, *scales;
    double rounding; /* the backward error, before a caller adds that of the entries */
} schur_form;

void spectrum_require_size(job *job, size_t size) {
    if (size > SPECTRUM_MAX_SIZE)
        job_fail(
            job, RLSTAB_TOO_LARGE,
            "this analysis needs the eigenvalues of a matrix with %zu rows, and the limit is %d",
            size, SPECTRUM_MAX_SIZE);
    job_require_memory(job, 2.0 * sizeof(double) * (double)(size * size), "finding eigenvalues");
}

static double *by_columns(job *job, const matrix *m) {
    double *copy = NEW(job, double, m->rows * m->rows);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t k = matrix_begin(m, i); k < matrix_begin(m, i + 1); k++) {
            if (!isfinite(matrix_doubles(m)[k]))
                job_fail(job, RLSTAB_NUMERICAL_FAILURE,
                         "the dynamics have an entry that is too large for double precision");
            copy[matrix_column(m, i, k) * m->rows + i] = matrix_doubles(m)[k];
        }
    return copy;
}

/* The part of T that rounding has touched. */
static lapack_int core_size(const schur_form *f) { return f->high - f->low + 1; }
static double *core_block(const schur_form *f) {
    return f->triangle + (size_t)(f->low - 1) * (size_t)(f->size + 1);
}

static void triangularize(job *job, schur_form *f, double complex *values) {
    lapack_int n = f->size, room = 128 * n + 8192;
    size_t count = (size_t)n;
    double *real = NEW(job, double, 3 * count + (size_t)room), *imaginary = real + n;
    double *reflectors = imaginary + n, *work = reflectors + n;
    LAPACKE_dgehrd_work(LAPACK_COL_MAJOR, n, f->low, f->high, f->triangle, n, reflectors, work,
                        room);
    f->basis = job_copy(job, f->triangle, count * count, sizeof(double));
    LAPACKE_dorghr_work(LAPACK_COL_MAJOR, n, f->low, f->high, f->basis, n, reflectors, work, room);
    job_poll(job);
    if (LAPACKE_dhseqr_work(LAPACK_COL_MAJOR, 'S', 'V', n, f->low, f->high, f->triangle, n, real,
                            imaginary, f->basis, n, work, room))
        job_fail(job, RLSTAB_NUMERICAL_FAILURE, "the search for eigenvalues did not converge");
    for (size_t i = 0; i < count; i++)
        values[i] = real[i] + imaginary[i] * I;
    job_free(job, real);
}

spectrum *spectrum_of(job *job, const matrix *m) {
    spectrum_require_size(job, m->rows);
    spectrum *s = NEW(job, spectrum, 1);
    s->count = m->rows;
    s->values = NEW(job, double complex, s->count);
    if (s->count == 0)
        return s;
    schur_form *f = s->schur = NEW(job, schur_form, 1);
    lapack_int n = f->size = (lapack_int)m->rows;
    f->triangle = by_columns(job, m);
    f->scales = NEW(job, double, s->count);
    LAPACKE_dgebal_work(LAPACK_COL_MAJOR, 'B', n, f->triangle, n, &f->low, &f->high, f->scales);
    s->backward_error = f->rounding = 16 * DBL_EPSILON *
                                      LAPACKE_dlange_work(LAPACK_COL_MAJOR, 'F', core_size(f),
                                                          core_size(f), core_block(f), n, nullptr);
    triangularize(job, f, s->values);
    return s;
}

/* An eigenvector of a diagonal block of T: its real parts, then its imaginary ones. For a complex
 * pair, LAPACK gives the first one's, and conjugates a left vector. */
static double *block_vector(job *job, double *block, lapack_int size, lapack_int stride,
                            size_t index, vector_side side) {
    double *parts = NEW(job, double, 5 * (size_t)size), *work = parts + 2 * (size_t)size;
    lapack_logical *chosen = NEW(job, lapack_logical, (size_t)size);
    lapack_int used;
    chosen[index] = 1;
    LAPACKE_dtrevc_work(LAPACK_COL_MAJOR, side == LEFT_VECTOR ? 'L' : 'R', 'S', chosen, size, block,
                        stride, parts, size, parts, size, 2, &used, work);
    job_free(job, chosen);
    return parts;
}

double complex *spectrum_vector(job *job, const spectrum *s, size_t index, vector_side side) {
    const schur_form *f = s->schur;
    lapack_int n = f->size;
    double complex *vector = NEW(job, double complex, s->count);
    job_mark_t mark = job_mark(job);
    double *inner = block_vector(job, f->triangle, n, n, index, side);
    double *parts = NEW(job, double, 2 * s->count);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, 2, n, 1, f->basis, n, inner, n, 0,
                parts, n);
    LAPACKE_dgebak_work(LAPACK_COL_MAJOR, 'B', side == LEFT_VECTOR ? 'L' : 'R', n, f->low, f->high,
                        f->scales, 2, parts, n);
    double sign = (cimag(s->values[index]) < 0) == (side == LEFT_VECTOR) ? 1 : -1;
    size_t largest = 0;
    for (size_t i = 0; i < s->count; i++) {
        vector[i] = parts[i] + sign * parts[s->count + i] * I;
        if (cabs(vector[i]) > cabs(vector[largest]))
            largest = i;
    }
    double complex factor =
        conj(vector[largest]) / cabs(vector[largest]) / cblas_dnrm2(2 * n, parts, 1);
    for (size_t i = 0; i < s->count; i++)
        vector[i] *= factor;
    vector[largest] = creal(vector[largest]);
    job_release(job, mark);
    return vector;
}

static bool is_exposed(const schur_form *f, size_t index) {
    return index + 1 < (size_t)f->low || index >= (size_t)f->high;
}

/* The backward error times the condition number |x| |y| / |y* x|. It is sharp for a simple
 * eigenvalue, and too large, even infinite, for one in a cluster. It is too small for one that
 * lies within the reach of a worse-conditioned cluster. */
static double first_order_error(job *job, const spectrum *s, size_t index) {
    const schur_form *f = s->schur;
    if (is_exposed(f, index))
        return 4 * DBL_EPSILON * cabs(s->values[index]) + (s->backward_error - f->rounding);
    lapack_int n = core_size(f);
    size_t place = index + 1 - (size_t)f->low;
    job_mark_t mark = job_mark(job);
    double *x = block_vector(job, core_block(f), n, f->size, place, RIGHT_VECTOR);
    double *y = block_vector(job, core_block(f), n, f->size, place, LEFT_VECTOR);
    double overlap = hypot(cblas_ddot(2 * n, x, 1, y, 1),
                           cblas_ddot(n, x + n, 1, y, 1) - cblas_ddot(n, x, 1, y + n, 1));
    double lengths = cblas_dnrm2(2 * n, x, 1) * cblas_dnrm2(2 * n, y, 1);
    job_release(job, mark);
    return overlap > 0 ? s->backward_error * lengths / overlap : INFINITY;
}

/* Whether a change within the backward error makes `point` an eigenvalue: the least singular value
 * of T - point I, by inverse iteration. In real terms that matrix is X -> T X - X shift. */
static bool in_pseudospectrum(job *job, const spectrum *s, double complex point) {
    const schur_form *f = s->schur;
    lapack_int n = core_size(f);
    double shift[4] = {creal(point), -cimag(point), cimag(point), creal(point)};
    double *x = NEW(job, double, 2 * (size_t)n);
    lapack_int seed[4] = {1, 2, 3, 5};
    LAPACKE_dlarnv_work(2, seed, 2 * n, x);
    double length = cblas_dnrm2(2 * n, x, 1);
    bool inside = false;
    for (int pass = 0; pass < 3 && !inside; pass++) {
        char transposed = pass % 2 ? 'T' : 'N';
        double shrunk;
        cblas_dscal(2 * n, 1 / length, x, 1);
        lapack_int singular =
            LAPACKE_dtrsyl_work(LAPACK_COL_MAJOR, transposed, transposed, -1, n, 2, core_block(f),
                                f->size, shift, 2, x, n, &shrunk);
        length = cblas_dnrm2(2 * n, x, 1);
        inside = singular || !(length * s->backward_error < shrunk);
    }
    job_free(job, x);
    job_poll(job);
    return inside;
}

double spectrum_error(job *job, const spectrum *s, size_t index) {
    double error = first_order_error(job, s, index), gap = INFINITY;
    for (size_t i = 0; i < s->count; i++)
        if (i != index)
            gap = fmin(gap, cabs(s->values[i] - s->values[index]));
    bool seems_simple = error <= gap / 4 || error <= 4 * s->backward_error;
    if (seems_simple && (is_exposed(s->schur, index) || error == 0 ||
                         !in_pseudospectrum(job, s, s->values[index] + 4 * error)))
        return error;
    /* In a cluster: the first circle that clears the pseudospectrum in four directions. */
    double radius = fmax(2 * s->backward_error, DBL_MIN);
    double complex direction = 1;
    for (int cleared = 0; cleared < 4 && isfinite(radius);) {
        bool inside = in_pseudospectrum(job, s, s->values[index] + radius * direction);
        cleared = inside ? 0 : cleared + 1;
        radius *= inside ? 2 : 1;
        direction *= inside ? 1 : I;
    }
    return radius;
}

static bool cluster_reaches(job *job, const spectrum *s, size_t index, double complex point) {
    /* The midpoint tells this eigenvalue's own reach from that of another one near the point. */
    return in_pseudospectrum(job, s, point) &&
           in_pseudospectrum(job, s, (point + s->values[index]) / 2);
}

bool spectrum_may_reach(job *job, const spectrum *s, size_t index, double complex point) {
    double complex offset = point - s->values[index];
    double error = first_order_error(job, s, index);
    if (cabs(offset) <= fmin(error, s->backward_error))
        return true;
    return cabs(offset) <= 2 * error && cluster_reaches(job, s, index, point);
}

bool spectrum_may_be_carried(job *job, const spectrum *s, size_t index, double complex point) {
    return !is_exposed(s->schur, index) && cluster_reaches(job, s, index, point);
}
