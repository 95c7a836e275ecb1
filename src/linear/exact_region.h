/* A region over eta from the characteristic polynomial, with the evidence for it. */
#pragma once

#include "base/value.h"
#include "linear/exact_pencil.h"
#include "linear/region.h"

/* A crossing, to some twenty digits or more. */
typedef struct exact_end {
    fmpq *low, *high;
    const char *low_text, *high_text;
    double frequency;
    const fmpz_poly_struct *polynomial; /* its minimal one, if asked for; if linear, low = high */
} exact_end;

/* The printed ends are rounded inward. With `names_ends`, the intervals have their exact ends too,
 * and two stable ones may meet at a tangency. Puts `cuts` in the evidence. */
region exact_region_of(const exact_pencil *p, bool names_ends, value *evidence);
