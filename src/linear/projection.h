/* A pencil's transfer function g(s) = e' (sI + L)^-1 u on a Krylov space: that of L at first, and
 * that of (shift I + L)^-1 once the projection has been moved to a shift. */
#pragma once

#include "linear/pencil.h"

typedef struct projection projection;

projection *projection_new(const pencil *a);
/* Each returns false, and changes nothing, at its limit. */
bool projection_grow(projection *p);
bool projection_move(projection *p, double frequency);
double projection_frequency(const projection *p); /* of the shift; infinite at first */

enum { MOST_TERMS = 64 };

/* g at the frequencies centre + t radius, for |t| <= 1, as a polynomial in the variable
 * boundary_point(bend, t). The three errors add up. */
typedef struct expansion {
    double centre, radius, bend;
    size_t terms;
    double complex coefficients[MOST_TERMS];
    double truncation;   /* a bound, which falls with the radius */
    double remainder;    /* a bound, which falls as the projection grows */
    double rounding;     /* an estimate, which is least near the shift */
    double centre_error; /* what would be left of them at radius 0 */
} expansion;

expansion projection_expand(projection *p, double centre, double radius);
