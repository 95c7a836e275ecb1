/* An experiment's runs on disk, from which it goes on to the same bits. docs/checkpoints.md has the
 * format. */
#pragma once

#include "experiment/experiment.h"
#include "experiment/group.h"

typedef struct checkpoint checkpoint;

/* Reads the file into the experiment's runs, if there is one. `parameters` are the result's. */
checkpoint *checkpoint_open(job *job, const char *path, experiment *e, const value *parameters);
void checkpoint_restore(job *job, const checkpoint *c, size_t run, group *g, size_t member);
/* From any thread: runs from `first` on have come this far. `g` holds them, and is nullptr if all
 * have finished. Unfinished runs are taken, and the file written, only every so often. */
void checkpoint_offer(job *worker, checkpoint *c, size_t first, size_t count, const course *courses,
                      const group *g);
void checkpoint_write(job *job, checkpoint *c); /* while no thread is offering */
