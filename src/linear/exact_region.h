/* A region from the characteristic polynomial, with the evidence for it. */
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

/* Around a positive value, keeping three quarters of the `bits` to which it is known. */
exact_end enclose_crossing(job *job, const arb_t at, slong bits, double frequency);

/* Every value from `lower` to `upper` at which the verdict may change. */
typedef struct crossing_list {
    job *job;
    exact_end *ends;
    size_t count;
    double lower, upper;
    const void *data;
    /* At one value, if the pointers are the same; else UNSTABLE only if that holds throughout. */
    verdict (*verdict_within)(const void *data, const fmpq *low, const fmpq *high);
    const fmpz_poly_struct *(*boundary)(
        const void *data); /* with the ends as roots; may be nullptr */
} crossing_list;

/* From 0 to `upper`, with room for one more interval. The printed ends are rounded inward. With
 * `names_ends`, the intervals have their exact ends too, and two stable ones may meet at a
 * tangency. */
region region_of_crossings(crossing_list *f, bool names_ends);
/* That over eta, for a pencil. Puts `cuts` in the evidence. */
region exact_region_of(const exact_pencil *p, bool names_ends, value *evidence);
