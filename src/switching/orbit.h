/* Orbits of the true dynamics without rewards, in which the point chooses the policy:
 *
 *     x += step (-base x + gain max(choices x)). */
#pragma once

#include "switching/family.h"

/* A point that moves, with the scratch that takes. */
typedef struct walker {
    const family *family;
    double *x, *scores, *taken, *change;
} walker;

walker walker_at(job *job, const family *f, const double *x);
/* Sets `scores` to choices x + offset, and `policy` to the first best row of each group. `offset`
 * may be nullptr. */
void walker_choose(walker *w, const double *offset, uint32_t *policy);
/* Moves by the policy's mode at the present `scores`, adding `drive` unless that is nullptr. */
void walker_move(walker *w, const uint32_t *policy, const double *drive, double step);
/* Scales the point to length 1, and returns its length before: 0 if it vanished or overflowed. */
double walker_normalize(walker *w);

/* The dense D for which `length` policies in turn multiply a point by I + step D. For one policy it
 * is the generator, at any step. */
matrix *cycle_generator(const family *f, double step, const uint32_t *policies, size_t length);
