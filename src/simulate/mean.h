/* The averaged update, which is what `--mean` iterates, and its least stable mode. */
#pragma once

#include "rules/rule.h"
#include "simulate/simulation.h"

typedef struct mean_run mean_run;

/* At the problem's `--init`. */
mean_run *mean_run_new(job *job, const problem *p);
/* Goes on to step `target`, or to an overflow. Returns whether there was one. */
bool mean_run_advance(job *job, mean_run *r, uint64_t target);
const dynamics *mean_run_dynamics(const mean_run *r);
const double *mean_run_coordinates(const mean_run *r);
void mean_run_set_step(mean_run *r, uint64_t step); /* once its coordinates are restored */
uint64_t mean_run_step(const mean_run *r);
double mean_run_weights(const mean_run *r, double *weights); /* returns J */

/* The point that `--init` names. */
starting_point starting_point_of(job *job, const problem *p);
