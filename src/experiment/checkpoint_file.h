/* The bytes of a checkpoint. */
#pragma once

#include "experiment/experiment.h"
#include "io/file.h"

/* `identity` is an object of everything on which the bits depend. `states` has an entry for each
 * run, which is empty unless the run is under way. */
void write_checkpoint_file(job *job, const char *path, const value *identity, const experiment *e,
                           const bytes *states);
[[noreturn]] void refuse_damaged_checkpoint(job *job, const char *path);
void read_checkpoint_file(job *job, const char *path, const value *identity, experiment *e,
                          bytes *states);
