/* A region's claim, as stretches that cover the parameter's range in order. */
#pragma once

#include "proof/evidence.h"

/* An end lies from `low` to `high`, which are nullptr at infinity. With a `polynomial` it is
 * claimed to be a root of that. */
typedef struct stretch_end {
    fmpq *low, *high;
    fmpz_poly_struct *polynomial;
    const value *printed, *exact; /* as claimed; `exact` may be nullptr */
} stretch_end;

/* The claim is that every value strictly between the ends has the verdict. */
typedef struct stretch {
    stretch_end lower, upper;
    verdict verdict;
    bool is_of_mean; /* it has `question: mean` of its own */
} stretch;

typedef struct stretches {
    stretch *items;
    size_t count;
} stretches;

/* Also checks what needs no evidence: that the stretches leave no gap, that each printed end is its
 * exact one rounded inward, and that `threshold` follows. */
stretches read_stretches(const proof *p);
bool is_infinite_end(const value *end);
