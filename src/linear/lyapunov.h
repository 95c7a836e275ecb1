/* A quadratic form that falls along every trajectory of one matrix. */
#pragma once

#include "algebra/matrix.h"

/* The symmetric S with A'S + SA - step A'SA = I, for x' = -A x (step 0) or the update I - step A.
 * It has a negative eigenvalue for each mode that grows. Fails if it cannot be found. */
matrix *lyapunov_form(const matrix *a, double step);
matrix *form_factor(const matrix *form); /* T with S = T'T; fails unless S > 0 */
matrix *most_negative_direction(const matrix *form);
