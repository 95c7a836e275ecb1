/* Where some policy can keep a run for ever, found from the graph alone. */
#pragma once

#include "model/model.h"

/* An end component is a set of pairs whose outcomes all stay among its states, and lead from each
 * of those to each other. Clears the marks of the pairs that are in none, and counts the largest
 * ones. With `restarts` an episode's end leads on to the start states; without, it leaves. */
size_t keep_end_components(job *job, const model *m, bool restarts, bool *pairs);
