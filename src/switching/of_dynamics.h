/* A rule's mean dynamics, in doubles, as the finders of this folder take them. */
#pragma once

#include "rules/rule.h"
#include "switching/witness.h"

/* Both refuse entries that have overflowed. */
family family_of_dynamics(job *job, const problem *p, const dynamics *mean);
const double *finite_entries(job *job, const matrix *m);

/* The coordinates of witness_start, where the direction's weights have norm 1. */
double *diverging_coordinates(job *job, const problem *p, const dynamics *mean, const witness *w);
