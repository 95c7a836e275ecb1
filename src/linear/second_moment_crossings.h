/* Every stretch of a path, for a system so small that its operator can be stored. */
#pragma once

#include "linear/region.h"
#include "linear/second_moment.h"

typedef struct moment_stretches {
    region seeming;
    /* For each of those, the part that rounding leaves in no doubt, which may be undecided. A slow
     * or a defective mode can put a root far from its place. */
    region confirmed;
} moment_stretches;

/* From 0 to `top`, which may be infinite. `typical` is a place of about the size that matters, and
 * at least `roots_at_zero` are known to be exactly there. There are no intervals if the system is
 * too large, or if 1 is an eigenvalue everywhere. */
moment_stretches moment_crossings(const moment_path *path, double typical, double top,
                                  size_t roots_at_zero);
