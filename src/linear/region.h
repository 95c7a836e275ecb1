/* The values of eta at which a pencil is stable. */
#pragma once

#include "base/verdict.h"
#include "linear/pencil.h"

/* At `eta` an eigenvalue and its conjugate cross the boundary. */
typedef struct crossing {
    double eta;
    double error;     /* an estimate, for eta */
    double frequency; /* in radians for each unit of time or, with a step, for each step */
    int change; /* in the number of unstable eigenvalues as eta rises: 1 or 2, or minus that */
} crossing;

typedef struct interval {
    double lower, upper;
    verdict verdict;
    const struct exact_end *exact_lower, *exact_upper; /* see exact_region.h; else nullptr */
    bool is_of_run; /* its verdict is on the sampled run, and not on the mean dynamics */
} interval;

/* The open intervals cover eta from 0 to infinity in order, and neighbours differ in verdict. Each
 * end is a crossing, or borders on a stretch that rounding leaves undecided. With several closed
 * classes, MARGINAL stands for STABLE. */
typedef struct region {
    interval *intervals;
    size_t interval_count;
    crossing *crossings; /* by rising eta, also those between two unstable stretches */
    size_t crossing_count;
} region;

region region_of(const pencil *p);
