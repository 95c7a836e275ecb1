/* All the runs of one command: each seed in each cell of a sweep. */
#pragma once

#include "experiment/measures.h"
#include "experiment/trajectory.h"

/* How far a run has come, and what was read on the way. */
typedef struct course {
    uint64_t step;
    bool finished, overflowed;
    uint64_t record_count, recorded_step;
    double values[QUANTITY_COUNT], areas[QUANTITY_COUNT]; /* at `recorded_step` */
} course;

typedef struct run_result {
    course course;
    double *weights; /* once it has finished */
    double *records; /* rows of the step, the measured quantities, any weights, any policies */
} run_result;

typedef struct cell_result {
    bool lacks[QUANTITY_COUNT]; /* asked for, and without a value here */
    double divergence_threshold;
} cell_result;

typedef struct experiment {
    const problem *first; /* the first cell's */
    size_t cell_count, seeds;
    bool follows_curves;   /* else a run is read at its last step only */
    uint64_t record_every; /* 0 for log-spaced records */
    bool records_weights;
    trajectory *policies; /* or nullptr */
    size_t most_records;  /* of a run; 0 if they are not kept */
    size_t record_width;
    cell_result *cells;
    run_result *runs; /* cell by cell */
} experiment;

/* Refuses one past the limits, or with a cell that the rule does not allow. */
experiment *experiment_new(job *job, const problem *first, value *result);
static inline size_t run_count(const experiment *e) { return e->cell_count * e->seeds; }
uint64_t next_recorded_step(const experiment *e, uint64_t step);
bool course_is_possible(const experiment *e, const course *c); /* and its records will fit */
/* Notes the values of a run that has reached a recorded step, or has overflowed. Returns the place
 * for the record's policies. */
double *keep_record(const experiment *e, size_t run, const double values[QUANTITY_COUNT],
                    course *c);
/* Puts `runs`. */
void put_runs(const experiment *e, value *result);
