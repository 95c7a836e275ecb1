#include "linear/locus.h"

#include <float.h>
#include <math.h>

void locus_add(job *job, locus *l, arc next) {
    if (l->count && l->arcs[l->count - 1].side == next.side) {
        arc *last = &l->arcs[l->count - 1];
        next.high = last->high;
        next.leftmost = last->leftmost = fmin(last->leftmost, next.leftmost);
        next.rightmost = last->rightmost = fmax(last->rightmost, next.rightmost);
        last->low = next.low;
        if (next.offset < last->offset)
            *last = next;
        return;
    }
    if (l->count == l->capacity) {
        l->capacity = 2 * l->capacity + 8;
        l->arcs = job_resize(job, l->arcs, l->capacity, sizeof next);
    }
    l->arcs[l->count++] = next;
}

typedef struct tracing {
    job *job;
    locus *locus;
    const expansion *expansion;
    double error;
    double curvature; /* at least the second derivative in t */
} tracing;

static double complex value_at(const expansion *e, double t, double complex *slope) {
    double complex variable = boundary_point(e->bend, t), value = 0, derivative = 0;
    for (size_t j = e->terms; j-- > 0;) {
        derivative = derivative * variable + value;
        value = value * variable + e->coefficients[j];
    }
    *slope = derivative * I * (1 + e->bend * variable);
    return value;
}

/* Halves the range middle +- width of t until it has a side, or its errors hide the rest. */
static void trace_range(const tracing *t, double middle, double width) {
    const expansion *e = t->expansion;
    double complex slope, value = value_at(e, middle, &slope);
    double slack = t->curvature * width * width / 2 + t->error;
    double height = fabs(cimag(slope)) * width + slack, reach = fabs(creal(slope)) * width + slack;
    arc found = {.low = e->centre + (middle - width) * e->radius,
                 .high = e->centre + (middle + width) * e->radius};
    if (fabs(cimag(value)) > height) {
        found.side = cimag(value) > 0 ? ABOVE : BELOW;
    } else if (creal(value) > reach) {
        found.side = RIGHT_HALF;
    } else if (height > 1.5 * t->error) {
        trace_range(t, middle + width / 2, width / 2);
        trace_range(t, middle - width / 2, width / 2);
        return;
    } else {
        double newton = fmax(-width, fmin(width, -cimag(value) / cimag(slope)));
        value += newton * slope;
        found.side = ON_AXIS;
        found.leftmost = creal(value) - 2 * reach;
        found.rightmost = creal(value) + 2 * reach;
        found.frequency = e->centre + (middle + newton) * e->radius;
        found.real = creal(value);
        found.offset = fabs(cimag(value));
    }
    locus_add(t->job, t->locus, found);
}

void locus_trace(job *job, locus *l, const expansion *e) {
    tracing t = {job, l, e, e->truncation + e->remainder + e->rounding, 0};
    for (size_t j = 0; j < e->terms; j++) {
        double size = cabs(e->coefficients[j]), power = (double)j;
        t.error += 4 * DBL_EPSILON * (1 + power) * size;
        t.curvature += power * (power - 1 + e->bend) * size;
    }
    if (isfinite(t.error + t.curvature))
        trace_range(&t, 0, 1);
    else
        locus_add(job, l,
                  (arc){ON_AXIS, e->centre - e->radius, e->centre + e->radius, -INFINITY, INFINITY,
                        e->centre, 0, INFINITY});
}

double locus_doubt(const locus *l) {
    double doubt = 0;
    for (const arc *a = l->arcs; a && a < l->arcs + l->count; a++)
        if (a->side == ON_AXIS)
            doubt = fmax(doubt, a->rightmost < 0 ? a->leftmost / a->rightmost - 1 : INFINITY);
    return doubt;
}
