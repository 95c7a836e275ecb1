/* Jacobi's iteration with the constant mode taken out. That is the only slow one of a chain that
 * mixes fast, and a step needs just one product for all the right-hand sides. */
#pragma once

#include "algebra/matrix.h"

/* Nearly the x of a x = b, for doubles, a dense b and ones on the diagonal of `a`. Gives nullptr as
 * soon as the residual falls slowly. */
matrix *deflated_solution(const matrix *a, const matrix *b);
