#include "simulate/pending.h"

/* Arithmetic on subnormal numbers is slow, and a state long unvisited would reach them. */
EVERY_WIDTH static void settle_entries(double *restrict weights, double *restrict trace,
                                       size_t count, double pending, double scale, double least) {
    for (size_t i = 0; i < count; i++) {
        weights[i] += pending * trace[i];
        trace[i] *= fabs(trace[i]) > least ? scale : 0;
    }
}

double settle_trace(double *weights, double *trace, size_t count, double pending, double scale,
                    double bound) {
    settle_entries(weights, trace, count, pending, scale, 1e-200 * bound);
    return bound * scale;
}
