/* Eigenvalues of a square matrix of doubles, with their vectors and rounding errors on demand. */
#pragma once

#include "algebra/matrix.h"

#include <complex.h>

typedef struct spectrum {
    size_t count;
    /* In no order, but a conjugate follows its partner. A real one has no imaginary part at all. */
    double complex *values;
    /* `values` are the exact eigenvalues of a matrix about this near to the given one, once that is
     * balanced. A caller whose entries are off by more than their rounding may raise it. */
    double backward_error;
    struct schur_form *schur;
} spectrum;

enum { SPECTRUM_MAX_SIZE = 6000 };

/* Costs about 25 n^3 operations and 2 n^2 doubles; the functions below cost a multiple of n^2.
 * Refuses a matrix that is too large or not finite. */
spectrum *spectrum_of(job *job, const matrix *m);
/* That refusal of a size, for a caller who would otherwise build the matrix first. */
void spectrum_require_size(job *job, size_t size);

typedef enum vector_side { RIGHT_VECTOR, LEFT_VECTOR } vector_side;

/* x with m x = value x, or y with y' m = value y' (transposed, not conjugated). Its length is 1,
 * and its largest entry is real and positive. */
double complex *spectrum_vector(job *job, const spectrum *s, size_t index, vector_side side);

/* How far rounding may have moved an eigenvalue, which may be repeated or defective. This is a
 * cautious estimate, not a proof. */
double spectrum_error(job *job, const spectrum *s, size_t index);
/* Whether the eigenvalue may really lie at `point`. Sharper than spectrum_error for a long Jordan
 * block, whose error is large yet stops short of the point. */
bool spectrum_may_reach(job *job, const spectrum *s, size_t index, double complex point);
/* Whether a cluster around the eigenvalue may take it to `point`, though it is well conditioned by
 * itself. This is dearer than spectrum_may_reach, which overlooks that. */
bool spectrum_may_be_carried(job *job, const spectrum *s, size_t index, double complex point);
