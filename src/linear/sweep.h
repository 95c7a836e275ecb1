/* Follows a pencil's transfer function along the whole boundary of stability. */
#pragma once

#include "linear/locus.h"

/* From pencil_highest_frequency down to pencil_lowest_frequency. A has an eigenvalue on the
 * boundary just where g is -1 / eta. */
locus sweep_boundary(const pencil *p);
