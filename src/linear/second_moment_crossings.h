/* Every stretch of a path, for a system so small that its operator can be stored. */
#pragma once

#include "linear/region.h"
#include "linear/second_moment.h"

/* From 0 to `top`, which may be infinite. `typical` is a place of about the size that matters.
 * It has no intervals if the system is too large, or if 1 is an eigenvalue everywhere. */
region moment_crossings(const moment_path *path, double typical, double top);
