/* Solves L X = I for the second moments' operator, by GMRES. */
#pragma once

#include "linear/second_moment_operator.h"

typedef struct moment_solver moment_solver;

/* nullptr if the system's numbers are not finite. */
moment_solver *moment_solver_of(const moment_operator *op);

typedef struct moment_equation {
    double step, shift;
    const double *hints[2]; /* forms that solve nearby equations, or nullptr */
    double *work;           /* multiplications left, which the solver counts down */
} moment_equation;

/* Fills the forms and their L X. True if that is near enough to I to be positive definite. */
bool moment_solve(moment_solver *solver, const moment_equation *equation, double *forms,
                  double *residual);
