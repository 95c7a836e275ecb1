/* How families find the members that a form serves worst. */
#include "jsr/quadratic/search.h"

#include <cblas.h>
#include <math.h>

enum { MOST_ASCENTS = 20 };

static void offer_listed(job *job, const void *family, probe *p) {
    (void)job;
    const matrix_set *set = family;
    for (size_t i = 0; i < set->count; i++)
        probe_offer(p, set_matrix(set, i));
}

generators listed_generators(const matrix_set *set, double step) {
    return (generators){set->size, step, .offer = offer_listed, .family = set};
}

static void write_member(job *job, const matrix_family *family, const uint32_t *label,
                         double *member) {
    size_t n = family->size;
    double *unit = NEW(job, double, n);
    for (size_t i = 0; i < n; i++) {
        unit[i] = 1;
        family->apply(job, family->data, label, true, unit, member + i * n);
        unit[i] = 0;
    }
}

/* The rise of V(x) is convex in G, with gradient y x' for y = F'F (x + step G x). So the member
 * with the largest y'G x rises no less, and its own fastest x no less again. */
static void ascend(job *job, const matrix_family *family, probe *p, double *direction) {
    size_t n = family->size;
    uint32_t *label = NEW(job, uint32_t, family->label_length);
    double *member = NEW(job, double, n *n), *x = NEW(job, double, n), *y = NEW(job, double, n);
    double *moved = NEW(job, double, n), reached = -INFINITY;
    for (int ascent = 0; ascent < MOST_ASCENTS; ascent++) {
        square_apply(n, p->inverse, direction, x);
        square_apply(n, member, x, y);
        square_apply(n, p->factor, y, moved);
        cblas_daxpy((int)n, p->step, moved, 1, direction, 1);
        square_apply_transposed(n, p->factor, direction, y);
        family->worst(job, family->data, y, x, label);
        write_member(job, family, label, member);
        double growth = probe_measure(p, member, NULL, direction);
        if (growth <= reached || !isfinite(growth))
            break;
        reached = growth;
    }
    probe_offer(p, member);
}

/* It starts from each axis of the form's unit ball, and from the diagonals between
 * neighbouring axes. */
static void offer_unlisted(job *job, const void *family, probe *p) {
    size_t n = p->size;
    for (size_t start = 0; start < 3 * n; start++) {
        job_mark_t mark = job_mark(job);
        double *direction = NEW(job, double, n);
        direction[(start / 3 + 1) % n] = (double)(start % 3) - 1;
        direction[start / 3] = 1;
        ascend(job, family, p, direction);
        job_release(job, mark);
    }
}

generators unlisted_generators(const matrix_family *family, double step) {
    return (generators){family->size, step, .offer = offer_unlisted, .family = family};
}
