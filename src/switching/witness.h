/* Witnesses of divergence: a direction that grows along a ray or a cycle of the true dynamics, with
 * each policy greedy in its turn. docs/q-divergence.md has the argument. */
#pragma once

#include "switching/family.h"

enum { LONGEST_CYCLE_SOUGHT = 32, LARGEST_WITNESS = 400 /* coordinates */ };

typedef struct witness {
    size_t length;      /* 0 for none, 1 for a ray */
    uint32_t *policies; /* `length` of them, one after another */
    double *direction;
    double eigenvalue; /* of cycle_generator; positive */
    bool is_close;     /* rounding may decide a choice or the growth, so a proof must tell */
    bool is_repeated;  /* the eigenvalue, as far as floating point can tell */
    bool is_leading;   /* no other eigenvalue grows faster, so nearby starts follow it */
} witness;

/* `step` is 0 for the ODE, which has only rays. The same family always gives the same witness. */
witness witness_of(job *job, const family *f, double step);
/* As the ODE's rate for a ray, and as (growth in one step - 1) / step for a cycle. */
double witness_rate(const witness *w, double step);

/* A start from which the dynamics with this drive and these offsets keep to the witness's policies.
 * It lies at least `least` times the direction from those policies' own fixed point. */
double *witness_start(job *job, const family *f, double step, const witness *w, const double *drive,
                      const double *offset, double least);
