/* A quadratic form that falls along every trajectory of one matrix. */
#pragma once

#include "algebra/matrix.h"

/* The symmetric S with A'S + SA - step A'SA = I, for x' = -A x (step 0) or the update I - step A.
 * It has a negative eigenvalue for each mode that grows. Fails if it cannot be found. */
matrix *lyapunov_form(const matrix *a, double step);
matrix *form_factor(const matrix *form); /* T with S = T'T; fails unless S > 0 */
matrix *most_negative_direction(const matrix *form);
bool seems_definite(const matrix *symmetric);

/* A form S with A'S + SA - step A'SA + 2 growth S > 0. */
typedef struct growth_form {
    const matrix *form;
    double growth;
} growth_form;

/* A signed sum of squares of A's modal coordinates, so that it serves nearby matrices even next to
 * the boundary. If some mode grows, `growth` lies in the widest gap below the fastest rate. */
growth_form modal_form(const matrix *a, double step);
