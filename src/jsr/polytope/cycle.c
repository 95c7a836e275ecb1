#include "jsr/polytope/cycle.h"

#include "jsr/polytope/panels.h"
#include "linear/spectrum.h"

#include <string.h>

enum { LARGEST_DENSE_PERRON = 64, POWER_STEPS = 200 };
static const double NEAR_LIMIT = 0.1; /* as a share of the point's length */

void point_image(const matrix_set *set, size_t factor, double rate, size_t width, const double *x,
                 double *image) {
    for (size_t part = 0; part < width; part += set->size)
        square_apply(set->size, set_matrix(set, factor), x + part, image + part);
    for (size_t i = 0; i < width; i++)
        image[i] /= rate;
}

static double *split_parts(job *job, size_t size, const double complex *vector) {
    double *parts = NEW(job, double, 2 * size);
    for (size_t i = 0; i < size; i++) {
        parts[i] = creal(vector[i]);
        parts[size + i] = cimag(vector[i]);
    }
    return parts;
}

/* The power method, on the product plus the identity, which is never periodic. */
static double *perron_vector(job *job, const matrix_set *set, product p) {
    size_t size = set->size;
    double *x = NEW(job, double, 2 * size), *image = NEW(job, double, size);
    double *next = NEW(job, double, size), change = 1;
    for (size_t i = 0; i < size; i++)
        x[i] = 1 / sqrt((double)size);
    for (size_t step = 0; step < POWER_STEPS && change > 1e-14 && job_time_left(job) > 0; step++) {
        memcpy(next, x, size * sizeof *x);
        for (size_t k = 0; k < p.length; k++) {
            point_image(set, p.factors[k], p.rate, size, next, image);
            memcpy(next, image, size * sizeof *x);
        }
        add_multiple(size, 0.125, x, next);
        scale(size, 1 / length_of(size, next), next);
        add_multiple(size, -1, next, x);
        change = length_of(size, x);
        memcpy(x, next, size * sizeof *x);
    }
    return x;
}

static double complex entry_of(size_t size, size_t width, const double *point, size_t i) {
    return point[i] + (width > size ? point[size + i] : 0) * I;
}

cycle cycle_new(job *job, const matrix_set *set, product p) {
    size_t size = set->size;
    if (set->is_nonnegative && size > LARGEST_DENSE_PERRON)
        return (cycle){p, perron_vector(job, set, p)};
    matrix *m = matrix_zeros((algebra){job, DOUBLES}, size, size);
    product_matrix(job, set, p, matrix_doubles(m));
    const spectrum *s = spectrum_of(job, m);
    /* A nonnegative matrix may have several eigenvalues of the largest modulus; one is positive. */
    double (*measure)(double complex) = set->is_nonnegative ? creal : cabs;
    size_t leading = 0;
    for (size_t i = 1; i < s->count; i++)
        if (measure(s->values[i]) > measure(s->values[leading]))
            leading = i;
    cycle c = {p, split_parts(job, size, spectrum_vector(job, s, leading, RIGHT_VECTOR)),
               split_parts(job, size, spectrum_vector(job, s, leading, LEFT_VECTOR)),
               .is_complex = !set->is_nonnegative && cimag(s->values[leading]) != 0};
    for (size_t i = 0; i < size; i++)
        c.overlap += entry_of(size, 2 * size, c.left, i) * entry_of(size, 2 * size, c.right, i);
    for (size_t i = 0; set->is_nonnegative && i < size; i++)
        c.right[i] = fabs(c.right[i]);
    return c;
}

double cycle_limit(const cycle *c, size_t size, size_t width, const double *point) {
    if (!c->left)
        return 0;
    double complex along = 0, along_conjugate = 0;
    for (size_t i = 0; i < size; i++) {
        double complex left = entry_of(size, 2 * size, c->left, i);
        along += left * entry_of(size, width, point, i);
        along_conjugate += conj(left) * entry_of(size, width, point, i);
    }
    along /= c->overlap;
    along_conjugate = c->is_complex ? along_conjugate / conj(c->overlap) : 0;
    double miss = 0;
    for (size_t i = 0; i < size; i++) {
        double complex right = entry_of(size, 2 * size, c->right, i);
        double complex rest =
            entry_of(size, width, point, i) - along * right - along_conjugate * conj(right);
        miss += creal(rest * conj(rest));
    }
    bool is_near = sqrt(miss) < NEAR_LIMIT * length_of(width, point);
    return is_near ? cabs(along) + cabs(along_conjugate) : 0;
}
