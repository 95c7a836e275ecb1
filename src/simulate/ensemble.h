/* All the runs of one command, across threads. */
#pragma once

#include "simulate/mean.h"
#include "simulate/records.h"
#include "simulate/simulation.h"

typedef struct run_result {
    double *weights; /* the caller gives the room */
    record last;
    bool overflowed;
    record *records; /* the caller gives room for every record step, or NULL for none */
    size_t record_count;
} run_result;

void run_seeds(job *job, const simulation *sim, record_steps grid, run_result *results);
/* `watch` may be NULL, and is called at each of the grid's steps. */
typedef void mean_watcher(void *data, const mean_run *r, const run_result *so_far);
void run_mean(job *job, const problem *p, mean_run *r, record_steps grid, run_result *result,
              mean_watcher *watch, void *data);
