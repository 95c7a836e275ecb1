/* Whether the second moments of jump systems decay, in floating point.
 *
 * If L X is positive definite (second_moment_operator.h), the expectation of x' X x falls faster
 * than the powers of 1 + step shift. So the moments' growth for each step is below that number if
 * every X_s is positive definite, and above it otherwise. */
#pragma once

#include "base/verdict.h"
#include "linear/second_moment_solve.h"

typedef struct moments {
    job *job;
    size_t count;
    moment_operator *part[MOST_JUMP_PARTS];
    moment_solver *solver[MOST_JUMP_PARTS];
    double rate;  /* the parts' largest */
    double *work; /* multiplications left; once they are spent, every probe is undecided */
} moments;

/* Whether a system of this shape is within the limits of time and memory. */
bool moments_are_affordable(double size, double nodes, double factor_rows);
moments *moments_of(job *job, const jump_parts *parts, double *work); /* nullptr if they overflow */

typedef struct probe {
    const moments *moments;
    double step, shift;
    double at;       /* its place on a path */
    verdict verdict; /* STABLE if the growth is below 1 + step shift */
    verdict seeming; /* the same, where rounding leaves `verdict` undecided but X was found */
    double *forms[MOST_JUMP_PARTS], *residual[MOST_JUMP_PARTS];
    double trace;      /* of all X_s: it has a pole where the verdict changes */
    size_t part, node; /* of an X_s that is not positive definite */
} probe;

/* The hints are probes nearby, or nullptr. */
probe *moments_probe(const moments *m, double step, double shift, const probe *hint,
                     const probe *other_hint);
double *probe_negative_direction(const probe *unstable);

/* A line of equations, along which one of the system, the step and the shift varies. */
typedef struct moment_path {
    const moments *moments;
    double step;
    enum { ALONG_STEP, ALONG_SHIFT, ALONG_SYSTEMS } varies;
    const moments *(*system_at)(void *data, double at); /* each G must be affine in `at` */
    void *data;
    bool follows_growth; /* its probes have a shift a little below the growth's own */
} moment_path;

const moments *path_moments(const moment_path *path, double at);
probe *path_probe(const moment_path *path, double at, const probe *hint, const probe *other_hint);

double place_between(double a, double b); /* the mean, geometric if they are far apart */

/* Where stability ends, between a stable probe and another. */
typedef struct moment_edge {
    probe *inside, *outside; /* the nearest that are stable, and not */
    double at;
    bool is_sharp; /* `at` has about nine digits; else the edge is anywhere beyond `inside` */
} moment_edge;

moment_edge path_edge(const moment_path *path, probe *inside, probe *outside);

typedef struct moment_growth {
    verdict verdict;
    probe *evidence; /* for the verdict, or for what it seems to be; nullptr if there is none */
    double shift;    /* the growth is 1 + step shift, or below that if it is not sharp */
    bool is_sharp;
} moment_growth;

/* The verdict may use all the work that is left, and the rate at most `rate_work` more. */
moment_growth moments_growth(const moments *m, double step, double rate_work);
