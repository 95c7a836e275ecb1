/* The eigenvalues of one member of a pencil, slow and fast ones alike, against the boundary. The
 * zero eigenvalues that several closed classes cause are left out. */
#pragma once

#include "base/verdict.h"
#include "linear/pencil.h"

typedef struct modes {
    verdict verdict;
    size_t unstable, doubtful; /* how many are surely past the boundary, and may be on it */
    double complex leading;    /* the least stable eigenvalue of A */
    /* Its Re - step |.|^2 / 2: positive if it is stable, and |1 - step leading|^2 is 1 - 2 step
     * margin. */
    double margin;
    double complex *vector; /* its right eigenvector, of length 1 */
    double longest_step;    /* just the steps below this are stable; 0 if none surely is */
    double sure_step;       /* at most the given step: stable in spite of rounding; or 0 */
} modes;

/* Whether `sure_step` confirms `longest_step` to seven digits. */
bool longest_step_is_sharp(const modes *all);

modes modes_of(const pencil *p, double eta);
/* Of any A, whose entries are rounded sums of terms that are about `entry_size` in norm. */
modes modes_of_matrix(const matrix *a, double step, double entry_size);
