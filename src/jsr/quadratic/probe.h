/* Measures how fast one quadratic form V(x) = |F x|^2 can grow. A generator G stands for the matrix
 * I + step G or, at step 0, for the ODE x' = G x. Its growth is the least s with
 *
 *     V(x + step G x) <= (1 + step s) V(x),    or    V' <= s V. */
#pragma once

#include "base/job.h"

typedef struct probe {
    size_t size;
    double step;
    double *factor, *inverse; /* F, which is upper triangular */
    /* The fastest generators offered, fastest first, among those above the threshold. */
    size_t kept, capacity;
    double threshold, *growths, *generators;
    double largest_norm; /* of all measured or offered */
    double *scratch[3], *values, *work;
} probe;

/* nullptr if the factor is singular to rounding. */
probe *probe_new(job *job, size_t size, double step, const double *factor, size_t capacity);

/* F G F^-1 */
void probe_rebase(probe *p, const double *generator, double *rebased);
/* The growth, once x' correction x is taken off the rise; infinite if it overflows. `correction`
 * may be nullptr. */
double probe_measure(probe *p, const double *generator, const double *correction);
void probe_offer(probe *p, const double *generator);
/* About how far a growth may be off, if each generator is off by `uncertainty` in norm. */
double probe_rounding(const probe *p, double growth, double uncertainty, double correction_norm);
