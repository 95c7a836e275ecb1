/* GMRES, preconditioned by Gauss-Seidel sweeps, for a square system of doubles. */
#pragma once

#include "algebra/matrix.h"

enum { GMRES_RESTART = 60 };

/* Of one iteration, in sparse operations. */
double gmres_cost(const matrix *system);
/* Of dense factors, in the same units, which are several times dearer than blocked operations. */
double dense_factor_cost(size_t size);

/* Puts each unknown and each equation in units of its entry of `sizes`, so that small ones come out
 * as accurate as large. */
void rescale_system(matrix *system, const double *sizes);
/* One cycle from zero. It ends early once the solution's error is about `tolerance`. */
const double *gmres_cycle(job *job, const matrix *system, const double *right, double tolerance);
