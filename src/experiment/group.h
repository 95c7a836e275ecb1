/* Runs of one cell that go forward together: some seeds, or the one run of the averaged update. */
#pragma once

#include "simulate/mean.h"

/* What all of a cell's runs share. */
typedef struct cell_tables {
    const problem *problem;
    const simulation *simulation; /* nullptr for the averaged update */
    starting_point start;
} cell_tables;

typedef struct group group;

group *group_new(job *job, const cell_tables *cell);
void group_start(group *g, uint64_t first_seed, size_t count);
uint64_t group_next_stop(const group *g, uint64_t step); /* a moment's work away */
void group_advance(job *job, group *g, uint64_t target);
run_status group_status(const group *g, size_t member);
void group_weights(const group *g, size_t member, double *weights);
const double *group_coordinates(const group *g); /* of the averaged update */

size_t group_state_size(const group *g);
void group_save(const group *g, size_t member, void *state);
/* False if no run can be in that state. */
bool group_restore(group *g, size_t member, uint64_t step, const void *state);
