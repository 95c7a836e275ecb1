#include "jsr/truncated_lyapunov.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MOST_ENTRIES = 2e7; /* of the images at one depth; docs/limits.md */

typedef struct points {
    size_t count;
    double *entries;
} points;

static points images_of(job *job, const truncated_lyapunov *v, points from, size_t depth) {
    size_t size = v->set->size;
    if ((double)from.count * (double)v->set->count * (double)size > MOST_ENTRIES)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "the truncated Lyapunov function has too many products of %zu modes; a depth of "
                 "%zu is within the limit",
                 depth, depth - 1);
    points to = {0, NEW(job, double, from.count * v->set->count * size)};
    for (size_t i = 0; i < from.count; i++)
        for (size_t k = 0; k < v->set->count; k++)
            square_apply(size, set_matrix(v->set, k), from.entries + i * size,
                         to.entries + size * to.count++);
    for (size_t k = 0; k < to.count * size; k++)
        to.entries[k] /= v->rate;
    return to;
}

/* Infinite after an overflow. */
static double largest_square(job *job, const truncated_lyapunov *v, points all) {
    size_t size = v->set->size;
    double *weighted = NEW(job, double, size), largest = 0;
    for (const double *x = all.entries; x < all.entries + all.count * size; x += size) {
        double square = 0;
        square_apply(size, v->gram, x, weighted);
        for (size_t i = 0; i < size; i++)
            square += x[i] * weighted[i];
        largest = isnan(square) ? INFINITY : fmax(largest, square);
    }
    return largest;
}

static int left_to_right(const void *a, const void *b) {
    const double *p = a, *q = b;
    return p[0] != q[0] ? (p[0] > q[0]) - (p[0] < q[0]) : (p[1] > q[1]) - (p[1] < q[1]);
}

static bool turns_left(const double *a, const double *b, const double *c) {
    return (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
}

/* Each later term is convex and even, so in a plane only the lower hull of the points and their
 * negatives matters. */
static points lower_hull(job *job, points all) {
    double *both = NEW(job, double, 4 * all.count);
    for (size_t k = 0; k < 2 * all.count; k++) {
        both[k] = all.entries[k];
        both[2 * all.count + k] = -all.entries[k];
    }
    qsort(both, 2 * all.count, 2 * sizeof(double), left_to_right);
    size_t kept = 0;
    for (size_t i = 0; i < 2 * all.count; i++) {
        while (kept > 1 && !turns_left(both + 2 * (kept - 2), both + 2 * (kept - 1), both + 2 * i))
            kept--;
        memmove(both + 2 * kept++, both + 2 * i, 2 * sizeof(double));
    }
    return (points){kept - 1, both}; /* the last is the first one's negative */
}

static points farthest(points line) {
    for (size_t i = 0; i < line.count; i++)
        line.entries[0] = fmax(line.entries[0], fabs(line.entries[i]));
    return (points){1, line.entries};
}

void truncated_lyapunov_values(job *job, const truncated_lyapunov *v, const double *x,
                               double *values) {
    job_mark_t mark = job_mark(job);
    size_t size = v->set->size;
    points reached = {1, job_copy(job, x, size, sizeof *x)};
    double sum = values[0] = largest_square(job, v, reached);
    for (size_t k = 1; k <= v->depth; k++) {
        if (isfinite(sum)) {
            points images = images_of(job, v, reached, k);
            job_free(job, reached.entries);
            sum += largest_square(job, v, images);
            reached = size == 1 ? farthest(images) : images;
        }
        if (isfinite(sum) && size == 2) {
            points images = reached;
            reached = lower_hull(job, images);
            job_free(job, images.entries);
        }
        values[k] = sum;
        job_poll(job);
    }
    job_release(job, mark);
}

void truncated_lyapunov_boundary(job *job, const truncated_lyapunov *v, double angle,
                                 double point[2]) {
    double *values = NEW(job, double, v->depth + 1), x[2] = {cos(angle), sin(angle)};
    truncated_lyapunov_values(job, v, x, values);
    for (int i = 0; i < 2; i++)
        point[i] = x[i] / sqrt(values[v->depth]);
    job_free(job, values);
}
