/* The eigenvalues of a linear rule's mean ODE or averaged update, as pictures show them. */
#pragma once

#include "rules/rule.h"

typedef struct eigenvalues {
    size_t count, leading;
    double step; /* 0 for the ODE */
    double *real, *imaginary;
    double *growth, *frequency; /* those two again or, at a step, modulus - 1 and the argument */
    bool is_faint; /* rounding hides the side of the boundary that the leading one is on */
} eigenvalues;

eigenvalues eigenvalues_of(job *job, const problem *p);
/* The left half-plane or the unit disc, with its boundary. */
void draw_stable_set(value *panel, bool is_disc);
