/* Bounds on how fast a family can grow under arbitrary switching, by whichever method fits it. */
#pragma once

#include "switching/perron.h"
#include "switching/quadratic.h"
#include "switching/worst_mode.h"

/* The largest monotone families for which the dense methods are worth a try at a long step. */
enum { DENSE_SWITCHING_SIZE = 100, DENSE_SINGLE_SIZE = 1500 };

typedef struct growth_bounds {
    /* On the ODE's growth rate or, at a positive step, on (JSR - 1) / step. */
    double lower, upper;
    bool switches;    /* false if all policies have the same mode */
    bool nonnegative; /* the modes, or the ODEs' flows, are known to be so */
    /* What the bounds rest on; each is zeros unless its method was used. */
    perron_bounds perron;   /* of the generators */
    perron_bounds majorant; /* of nonnegative modes that dominate these, at too long a step */
    bool overshoots;        /* then the mode's own factor at this coordinate is below 0: */
    size_t avoided;         /* the fastest that some policy never chooses */
    mode_growth worst;
    quadratic_bound quadratic;
} growth_bounds;

/* `step` is 0 for the ODE, and `embedding` is as for quadratic_bound_for. */
growth_bounds growth_bounds_of(job *job, const family *f, double step, const matrix *embedding);
/* Stops once the upper bound is negative, and spends little on one that stays positive. */
growth_bounds deciding_bounds_of(job *job, const family *f, double step, const matrix *embedding);
