#include "jsr/polytope/frame.h"

#include "algebra/dense.h"
#include "jsr/polytope/panels.h"
#include "linear/spectrum.h"

#include <math.h>
#include <string.h>

enum { LARGEST_DENSE_PERRON = 64, POWER_STEPS = 200, FRAME_PRECISION = 128 };
/* An axis is this share of the orbit's reach along it, or of the most that would fit. */
static const double SHARE_OF_ORBIT = 1e-3;
static const double SHARE_OF_ROOM = 0.03;
static const double SHORTEST_AXIS = 1e-13, MONOTONE_ROOT = 1e3;

void point_image(const matrix_set *set, size_t factor, double rate, size_t width, const double *x,
                 double *image) {
    for (size_t part = 0; part < width; part += set->size)
        square_apply(set->size, set_matrix(set, factor), x + part, image + part);
    for (size_t i = 0; i < width; i++)
        image[i] /= rate;
}

static bool all_finite(size_t count, const double *x) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(x[i]))
            return false;
    return true;
}

static void scale(size_t count, double factor, double *x) {
    for (size_t i = 0; i < count; i++)
        x[i] *= factor;
}

static double length_of(size_t count, const double *x) { return sqrt(dot(count, x, x)); }

/* ---- Leading eigenvectors ---- */

/* Real parts, then imaginary ones; each vector has length 1. */
typedef struct eigenvectors {
    double *right, *left;
    bool is_complex;
} eigenvectors;

static double *split_parts(job *job, size_t size, const double complex *vector) {
    double *parts = NEW(job, double, 2 * size);
    for (size_t i = 0; i < size; i++) {
        parts[i] = creal(vector[i]);
        parts[size + i] = cimag(vector[i]);
    }
    return parts;
}

static eigenvectors leading_vectors(job *job, const matrix_set *set, product p) {
    matrix *m = matrix_zeros((algebra){job, DOUBLES}, set->size, set->size);
    product_matrix(job, set, p, matrix_doubles(m));
    const spectrum *s = spectrum_of(job, m);
    size_t leading = 0;
    for (size_t i = 1; i < s->count; i++)
        if (cabs(s->values[i]) > cabs(s->values[leading]))
            leading = i;
    return (eigenvectors){
        split_parts(job, set->size, spectrum_vector(job, s, leading, RIGHT_VECTOR)),
        split_parts(job, set->size, spectrum_vector(job, s, leading, LEFT_VECTOR)),
        cimag(s->values[leading]) != 0};
}

/* The power method, on the product plus the identity, which is never periodic. */
static double *perron_vector(job *job, const matrix_set *set, product p) {
    size_t size = set->size;
    double *x = NEW(job, double, size), *image = NEW(job, double, size);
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

/* ---- Axes ---- */

/* Points of an orbit, and what is left of each beside the axes so far. */
typedef struct orbit {
    size_t size, count;
    double *points, *remainders;
    double *axes, *reach; /* orthonormal rows, and the orbit's extent along each */
} orbit;

static void remove_axes(const orbit *o, size_t first, size_t end, double *x) {
    for (size_t k = first; k < end; k++)
        add_multiple(o->size, -dot(o->size, o->axes + k * o->size, x), o->axes + k * o->size, x);
}

static void add_point(orbit *o, size_t axes, const double *point) {
    size_t start = o->count++ * o->size;
    memcpy(o->points + start, point, o->size * sizeof *point);
    memcpy(o->remainders + start, point, o->size * sizeof *point);
    remove_axes(o, 0, axes, o->remainders + start);
}

static size_t furthest_point(const orbit *o) {
    size_t furthest = 0;
    double most = 0;
    for (size_t j = 0; j < o->count; j++) {
        double length = length_of(o->size, o->remainders + j * o->size);
        furthest = length > most ? j : furthest;
        most = fmax(most, length);
    }
    return furthest;
}

/* Follows, again and again, the point that is furthest from the span of those followed before. Tiny
 * unit vectors complete an orbit that stays in a subspace. */
static orbit explore(job *job, const matrix_set *set, double rate, const double *start,
                     bool transposed) {
    size_t size = set->size, most = 2 + size * (set->count + 1);
    orbit o = {size,
               0,
               NEW(job, double, most *size),
               NEW(job, double, most *size),
               NEW(job, double, size *size),
               NEW(job, double, size)};
    double *image = NEW(job, double, size);
    for (size_t i = 0; i < size; i++) {
        image[i] = SHORTEST_AXIS;
        add_point(&o, 0, image);
        image[i] = 0;
    }
    add_point(&o, 0, start);
    add_point(&o, 0, start + size);
    for (size_t k = 0; k < size; k++) {
        size_t furthest = furthest_point(&o);
        double *axis =
            memcpy(o.axes + k * size, o.remainders + furthest * size, size * sizeof *axis);
        remove_axes(&o, 0, k, axis);
        o.reach[k] = length_of(size, axis);
        scale(size, 1 / o.reach[k], axis);
        for (size_t j = 0; j < o.count; j++)
            remove_axes(&o, k, k + 1, o.remainders + j * size);
        for (size_t a = 0; a < set->count; a++) {
            (transposed ? square_apply_transposed : square_apply)(
                size, set_matrix(set, a), o.points + furthest * size, image);
            scale(size, 1 / rate, image);
            add_point(&o, k + 1, image);
        }
    }
    return o;
}

/* The axes of the eigenvector's orbit. Where that is flat they are lengthened, but kept so short
 * that their own orbits, as the left eigenvector's measures them, stay well below it. */
static double *choose_basis(job *job, const matrix_set *set, double rate, eigenvectors leading) {
    size_t size = set->size;
    orbit right = explore(job, set, rate, leading.right, false);
    orbit left = explore(job, set, rate, leading.left, true);
    const double *u = leading.left, *v = leading.right;
    double overlap = hypot(dot(size, u, v) - dot(size, u + size, v + size),
                           dot(size, u, v + size) + dot(size, u + size, v));
    double *basis = NEW(job, double, size *size);
    for (size_t k = 0; k < size; k++) {
        const double *axis = right.axes + k * size;
        double seen = overlap;
        for (size_t j = 0; j < left.count; j++)
            seen = fmax(seen, fabs(dot(size, left.points + j * size, axis)));
        double length = fmax(SHARE_OF_ORBIT * right.reach[k],
                             SHARE_OF_ROOM * fmax(overlap / seen, SHORTEST_AXIS));
        for (size_t i = 0; i < size; i++)
            basis[i * size + k] = length * axis[i];
    }
    return basis;
}

static arb_mat_struct *as_balls(job *job, size_t size, const double *entries) {
    arb_mat_struct *m = new_arb_mat(job, size, size);
    for (size_t k = 0; k < size * size; k++)
        arb_set_d(arb_mat_entry(m, k / size, k % size), entries[k]);
    return m;
}

/* In doubles, a flat basis would magnify the rounding past the tolerance. */
static bool change_basis(job *job, const matrix_set *set, const double *basis, double *changed) {
    size_t size = set->size;
    job_mark_t mark = job_mark(job);
    arb_mat_struct *t = as_balls(job, size, basis), *inverse = new_arb_mat(job, size, size);
    bool is_regular = arb_mat_approx_inv(inverse, t, FRAME_PRECISION);
    for (size_t a = 0; is_regular && a < set->count; a++) {
        job_mark_t matrix_mark = job_mark(job);
        arb_mat_struct *m = as_balls(job, size, set_matrix(set, a));
        arb_mat_approx_mul(m, m, t, FRAME_PRECISION);
        arb_mat_approx_mul(m, inverse, m, FRAME_PRECISION);
        for (size_t k = 0; k < size * size; k++)
            changed[a * size * size + k] =
                arf_get_d(arb_midref(arb_mat_entry(m, k / size, k % size)), ARF_RND_NEAR);
        job_release(job, matrix_mark);
    }
    job_release(job, mark);
    return is_regular && all_finite(set->count * size * size, changed);
}

/* ---- Frames ---- */

static bool set_monotone_frame(job *job, frame *f) {
    size_t size = f->set.size;
    double *root = size > LARGEST_DENSE_PERRON ? perron_vector(job, &f->set, f->cycle)
                                               : leading_vectors(job, &f->set, f->cycle).right;
    for (size_t i = 0; i < size; i++)
        root[i] = MONOTONE_ROOT * sqrt((double)size) * fabs(root[i]);
    f->kind = MONOTONE_HULL;
    f->root = root;
    return all_finite(size, root);
}

static bool set_symmetric_frame(job *job, frame *f) {
    size_t size = f->set.size;
    eigenvectors given = leading_vectors(job, &f->set, f->cycle);
    double *basis = choose_basis(job, &f->set, f->cycle.rate, given);
    double *changed = NEW(job, double, f->set.count *size *size);
    if (!all_finite(size * size, basis) || !change_basis(job, &f->set, basis, changed))
        return false;
    f->basis = basis;
    f->set.entries = changed;
    /* Found again, to be accurate in the new coordinates; and as long as it was in the old. */
    eigenvectors leading = leading_vectors(job, &f->set, f->cycle);
    square_apply(size, basis, leading.right, given.right);
    square_apply(size, basis, leading.right + size, given.right + size);
    scale(2 * size, 1 / length_of(2 * size, given.right), leading.right);
    f->kind = leading.is_complex ? ELLIPTIC_HULL : REAL_HULL;
    f->root = leading.right;
    return all_finite(2 * size, f->root);
}

const frame *frame_new(job *job, const matrix_set *block, product best) {
    frame *f = NEW(job, frame, 1);
    *f = (frame){.set = *block, .cycle = best};
    return (block->is_nonnegative ? set_monotone_frame : set_symmetric_frame)(job, f) ? f : NULL;
}
