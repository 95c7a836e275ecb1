/* Linear systems that may be too large for dense factors. */
#pragma once

#include "algebra/matrix.h"

/* As matrix_solve. In doubles it iterates or uses sparse factors where that is cheaper, and is also
 * nullptr if no method is affordable. */
matrix *sparse_solve(const matrix *a, const matrix *b);
