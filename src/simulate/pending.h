/* A table's pending change: see rules/state_values.h. */
#pragma once

#include "simulate/weights.h"

/* Makes the pending change and multiplies out the trace's scale. Returns the trace's new bound. */
double settle_trace(double *weights, double *trace, size_t count, double pending, double scale,
                    double bound);
