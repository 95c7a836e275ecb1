/* Real eigenpairs in balls, and invariant subspaces in rationals. */
#pragma once

#include "proof/evidence.h"

typedef struct eigenpair {
    matrix *value, *vector;
} eigenpair;

/* Balls that hold a real eigenpair of each matrix within `m`. It rejects unless `near` is close to
 * a simple one, and uses `near` up. */
eigenpair enclose_eigenpair(const proof *p, const matrix *m, eigenpair near);
matrix *shifted_by(const matrix *m, const matrix *value); /* m - value I, dense */

/* The least space of rows that holds some and is invariant under m: basis m = action basis. */
typedef struct row_space {
    matrix *basis, *action;
    uint32_t *pivots; /* the columns at which `basis` is the identity */
} row_space;

/* Found exactly, from rationals, and then enclosed. */
row_space invariant_rows(algebra balls, const matrix *rows, const matrix *m);
