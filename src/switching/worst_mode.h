/* Lower bounds on a family's growth from single modes. Dense. */
#pragma once

#include "switching/family.h"

#include <complex.h>

/* A growth rate is the real part of an ODE's eigenvalue or, at a positive step, (radius - 1) /
 * step, which keeps the digits that a radius near 1 would lose. */
typedef struct mode_growth {
    uint32_t *policy;          /* or `length` of them in turn, for a product */
    double lower, upper;       /* on this one mode's rate, allowing for rounding */
    double complex eigenvalue; /* of its generator, that gives the rate */
    double error;              /* of the generator's entries */
    size_t length;
} mode_growth;

mode_growth mode_growth_of(job *job, const family *f, double step, uint32_t *policy);
/* Of a product, for each of its factors. Only its eigenvalue is meant to be used, as a proposal. */
mode_growth product_growth_of(job *job, const family *f, double step, uint32_t *policies,
                              size_t length);
/* The fastest growing mode that policy iteration finds from at most so many starts. Its `upper`
 * is infinite. */
enum { MAX_STARTS = 64 };
mode_growth worst_mode(job *job, const family *f, double step, size_t starts);
