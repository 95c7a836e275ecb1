#include "jsr/set.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { LEAST_BLAS_PRODUCT = 7, LEAST_BLAS_IMAGE = 16 };

static inline __attribute__((always_inline)) void multiply_plainly(size_t size,
                                                                   const double *restrict a,
                                                                   const double *restrict b,
                                                                   double *restrict ab) {
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++) {
            double sum = 0;
            for (size_t k = 0; k < size; k++)
                sum += a[i * size + k] * b[k * size + j];
            ab[i * size + j] = sum;
        }
}

void square_multiply(size_t size, const double *a, const double *b, double *ab) {
    int n = (int)size;
    /* A constant size lets the compiler unroll the loops. */
    if (size == 2)
        multiply_plainly(2, a, b, ab);
    else if (size == 3)
        multiply_plainly(3, a, b, ab);
    else if (size == 4)
        multiply_plainly(4, a, b, ab);
    else if (size < LEAST_BLAS_PRODUCT)
        multiply_plainly(size, a, b, ab);
    else
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, ab, n);
}

static void apply(size_t size, const double *a, bool transposed, const double *x, double *image) {
    if (size >= LEAST_BLAS_IMAGE) {
        int n = (int)size;
        cblas_dgemv(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, n, n, 1, a, n, x, 1, 0,
                    image, 1);
        return;
    }
    size_t down = transposed ? 1 : size;
    size_t across = transposed ? size : 1;
    for (size_t i = 0; i < size; i++) {
        double sum = 0;
        for (size_t k = 0; k < size; k++)
            sum += a[i * down + k * across] * x[k];
        image[i] = sum;
    }
}

void square_apply(size_t size, const double *a, const double *x, double *ax) {
    apply(size, a, false, x, ax);
}

void square_apply_transposed(size_t size, const double *a, const double *y, double *ya) {
    apply(size, a, true, y, ya);
}

static double radius_of_two_rows(const double *a) {
    double mean = (a[0] + a[3]) / 2;
    double half_gap = (a[0] - a[3]) / 2;
    double discriminant = half_gap * half_gap + a[1] * a[2];
    return discriminant < 0 ? sqrt(mean * mean - discriminant) : fabs(mean) + sqrt(discriminant);
}

double square_spectral_radius(job *job, size_t size, const double *a) {
    for (size_t k = 0; k < size * size; k++)
        if (!isfinite(a[k]))
            return 0;
    if (size <= 2)
        return size == 1 ? fabs(a[0]) : radius_of_two_rows(a);
    size_t spare = 40 * size;
    double *copy = NEW(job, double, size *(size + 2) + spare);
    double *real = copy + size * size;
    double *imaginary = real + size;
    memcpy(copy, a, size * size * sizeof *a);
    int n = (int)size;
    double radius = 0;
    if (LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'N', n, copy, n, real, imaginary, nullptr, 1,
                           nullptr, 1, imaginary + size, (int)spare) == 0)
        for (size_t i = 0; i < size; i++)
            radius = fmax(radius, hypot(real[i], imaginary[i]));
    job_free(job, copy);
    return radius;
}

/* Divides by 2^e, so that the largest entry is near 1, and returns e. */
static int normalise(const double *source, size_t count, double *scaled) {
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        largest = fabs(source[k]) > largest ? fabs(source[k]) : largest;
    int exponent = isnormal(largest) ? ilogb(largest) : 0;
    double factor = ldexp(1, -exponent);
    for (size_t k = 0; k < count; k++)
        scaled[k] = source[k] * factor;
    return exponent;
}

long product_matrix(job *job, const matrix_set *set, product p, double *scaled) {
    size_t count = set->size * set->size;
    double *next = NEW(job, double, count);
    long exponent = normalise(set_matrix(set, p.factors[0]), count, scaled);
    for (size_t k = 1; k < p.length; k++) {
        square_multiply(set->size, set_matrix(set, p.factors[k]), scaled, next);
        exponent += normalise(next, count, scaled);
    }
    job_free(job, next);
    return exponent;
}

product product_new(job *job, const matrix_set *set, const uint32_t *factors, size_t length) {
    product p = {length, job_copy(job, factors, length, sizeof *factors)};
    double *scaled = NEW(job, double, set->size * set->size);
    double exponent = (double)product_matrix(job, set, p, scaled);
    p.rate =
        exp2((log2(square_spectral_radius(job, set->size, scaled)) + exponent) / (double)length);
    job_free(job, scaled);
    return p;
}

static void worst_of_set(job *job, const void *data, const double *y, const double *x,
                         uint32_t *label) {
    const matrix_set *set = data;
    double *image = NEW(job, double, set->size);
    double best = -INFINITY;
    *label = 0;
    for (uint32_t k = 0; k < set->count; k++) {
        square_apply(set->size, set_matrix(set, k), x, image);
        double score = cblas_ddot((int)set->size, y, 1, image, 1);
        if (score > best) {
            best = score;
            *label = k;
        }
    }
    job_free(job, image);
}

static void apply_of_set(job *, const void *data, const uint32_t *label, bool transposed,
                         const double *x, double *image) {
    const matrix_set *set = data;
    apply(set->size, set_matrix(set, *label), transposed, x, image);
}

matrix_family set_as_family(const matrix_set *set) {
    return (matrix_family){set->size, 1, set, worst_of_set, apply_of_set};
}
