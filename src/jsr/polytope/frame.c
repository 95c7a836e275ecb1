#include "jsr/polytope/frame.h"

#include "algebra/arrays.h"
#include "algebra/dense.h"
#include "jsr/polytope/panels.h"

#include <math.h>
#include <string.h>

enum { FRAME_PRECISION = 128 };
/* An axis is this share of the orbit's reach along it, or of the most that would fit. */
static const double SHARE_OF_ORBIT = 1e-3;
static const double SHARE_OF_ROOM = 0.3;
static const double SHORTEST_AXIS = 1e-13, MONOTONE_ROOT = 1e3;
static const double NEARLY_BEST = 0.99; /* what is left of a point after one round of a product */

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
static double *choose_basis(job *job, const matrix_set *set, cycle leading) {
    double rate = leading.product.rate;
    size_t size = set->size;
    orbit right = explore(job, set, rate, leading.right, false);
    orbit left = explore(job, set, rate, leading.left, true);
    double overlap = cabs(leading.overlap);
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

/* Moves the frame to new coordinates, where the eigenvectors are found again to be accurate. */
static bool set_basis(job *job, frame *f, product best) {
    size_t size = f->set.size;
    double *basis = choose_basis(job, &f->set, cycle_new(job, &f->set, best));
    double *changed = NEW(job, double, f->set.count * size * size);
    if (!all_finite(size * size, basis) || !change_basis(job, &f->set, basis, changed))
        return false;
    f->basis = basis;
    f->set.entries = changed;
    return true;
}

/* The multiple of the eigenvector for which the axes were chosen. */
static double first_level(job *job, const frame *f) {
    size_t size = f->set.size;
    if (!f->basis)
        return MONOTONE_ROOT * sqrt((double)size);
    double *given = NEW(job, double, 2 * size);
    square_apply(size, f->basis, f->cycles[0].right, given);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a frame has a cycle */
    square_apply(size, f->basis, f->cycles[0].right + size, given + size);
    return 1 / length_of(2 * size, given);
}

const frame *frame_new(job *job, const matrix_set *block, const product *products, size_t count) {
    frame *f = NEW(job, frame, 1);
    *f = (frame){.set = *block, .rate = products[0].rate};
    if (!block->is_nonnegative && !set_basis(job, f, products[0]))
        return nullptr;
    cycle best = f->cycles[f->cycle_count++] = cycle_new(job, &f->set, products[0]);
    f->kind = block->is_nonnegative ? MONOTONE_HULL : best.is_complex ? ELLIPTIC_HULL : REAL_HULL;
    for (size_t k = 1; k < count && k < MOST_CYCLES && best.left; k++) {
        if (pow(products[k].rate / f->rate, (double)products[k].length) < NEARLY_BEST)
            continue;
        cycle other = cycle_new(job, &f->set, products[k]);
        if (!other.is_complex || best.is_complex)
            f->cycles[f->cycle_count++] = other;
    }
    f->first_level = first_level(job, f);
    return isfinite(f->first_level) && all_finite(2 * block->size, best.right) ? f : nullptr;
}
