/* How a Lyapunov function of the error e and the phase s changes in one sampled step, in any field:
 *
 *     V(e, s) = e' (form + step shift_s) e + 2 step sum_g (e' lever_sg) switch_g(e)
 *
 * docs/error-bounds.md derives every matrix here. */
#pragma once

#include "rules/q_samples.h"

/* Everything is dense. Forms count by their symmetric part. */
typedef struct q_lyapunov {
    matrix *form;        /* width x width */
    matrix *multipliers; /* groups x 1, positive */
    /* These are nullptr where there is one phase. */
    matrix *shifts;            /* phases x width^2 */
    matrix *levers;            /* phases x (groups width) */
    matrix *lever_multipliers; /* phases x groups, positive */
    matrix *balance;           /* 1 x 1, positive */
} q_lyapunov;

/* Each has a row for each phase. The first three hold symmetric matrices, for which
 *
 *     e' lower e <= V <= e' upper e   and   E V(next) - V <= step e' change e. */
typedef struct q_drift {
    matrix *lower, *upper, *change;
    matrix *pulls; /* as `levers`: what multiplies each switch in that change */
} q_drift;

/* `step` is 1 x 1. With one phase it may be zero, and `change` is then that of the mean ODE. */
q_drift q_drift_of(const q_samples *t, const q_lyapunov *v, const matrix *step);
double q_drift_operations(size_t outcomes, size_t phases, size_t groups, size_t width);

/* Each says whether its inequality holds strictly in every phase as e grows, and gives a 1 x 1
 * constant >= 0 with which it holds for all e:
 *
 *     e' change e <= constant - rate e' upper e      scale e' gram e <= constant + e' lower e
 *
 * Otherwise it gives nullptr. */
matrix *q_drift_source(const q_samples *t, const q_drift *d, const matrix *rate);
matrix *q_drift_slack(const q_samples *t, const q_drift *d, const matrix *scale);
matrix *q_drift_initial(const q_samples *t, const q_drift *d); /* 1 x 1: at least V at the start */
