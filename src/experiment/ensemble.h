/* Shares an experiment's runs out over the threads. */
#pragma once

#include "experiment/checkpoint.h"

/* Finishes every run, and puts `skipping` and notes in the result. `saved` may be nullptr. */
void run_experiment(job *job, experiment *e, checkpoint *saved, value *result);
