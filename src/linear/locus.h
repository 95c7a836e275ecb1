/* Where the curve of a transfer function g runs, against the negative real axis. */
#pragma once

#include "linear/projection.h"

typedef enum side { BELOW = -1, ON_AXIS, ABOVE, RIGHT_HALF } side;

/* A range of frequencies on which g is surely on one side, or may be on the negative real axis. */
typedef struct arc {
    side side;
    double low, high;
    /* On the axis only: the range of g's real part, and the point nearest the axis. */
    double leftmost, rightmost;
    double frequency, real, offset;
} arc;

/* Arcs by falling frequency. */
typedef struct locus {
    arc *arcs;
    size_t count, capacity;
} locus;

/* Joins the arc to the last one if they are on the same side. */
void locus_add(job *job, locus *l, arc next);
/* Adds the expansion's arcs, allowing for all its errors. */
void locus_trace(job *job, locus *l, const expansion *e);
/* The relative width of the widest range on the axis: 0 without one, infinite if it holds 0. */
double locus_doubt(const locus *l);
