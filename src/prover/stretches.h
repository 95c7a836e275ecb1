/* A region as the keys of a result, which are also those of its certificate's claim. */
#pragma once

#include "linear/region.h"
#include "prover/prover.h"

/* A region, with the evidence that should prove it; nullptr if it comes from floating point. */
typedef struct finding {
    region region;
    const value *evidence;
    bool was_cut_short; /* by the time limit */
} finding;

/* Puts `question`, `proved`, `threshold` and a list for each verdict, as they follow from the
 * regions of the mean dynamics and of the sampled run. Returns the region that it has put. */
region put_stretches(job *job, const problem *p, const region *of_mean, const region *of_run,
                     bool is_proved, value *claim);
/* For a proposal: that as a claim, and the run's part of the evidence. A run's region that has no
 * evidence is left out. */
void put_region_claim(job *job, const problem *p, const region *of_mean, const finding *of_run,
                      value *claim, value *evidence);
size_t count_intervals(const region *r, verdict v);
bool has_verdicts(const region *r);
bool is_sliver(
    const interval *range);        /* undecided, and as narrow as a proof leaves around an end */
bool leaves_gaps(const region *r); /* undecided ones, wider than that */
/* Whether the stretch answers `mean`, where the user asked about the sampled run. */
bool is_only_of_mean(const problem *p, const interval *range);
