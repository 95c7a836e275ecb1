/* The matrices A = L + eta u e' for eta > 0, where e is all ones, u is positive and -L generates a
 * Markov chain in continuous time, which may leak. docs/differential-td.md has the mathematics. */
#pragma once

#include "algebra/matrix.h"

#include <complex.h>

#define NO_CLASS UINT32_MAX

typedef struct pencil {
    job *job;
    size_t size;
    const matrix *base; /* L */
    const double *left; /* u */
    const double *leak; /* L e, free of the rounding in L's diagonal */
    size_t classes;     /* the closed ones: each gives L a zero eigenvalue */
    const uint32_t *class_of;
    bool balanced; /* e' L is known to be exactly zero */
    double step;   /* the question is about I - step A or, at 0, about x' = -A x */

    /* Set by pencil_prepare. */
    double *rates; /* L's diagonal */
    double fastest_rate;
} pencil;

void pencil_prepare(pencil *p);
void pencil_require_weights(const pencil *p); /* refuses a u with an entry near underflow */

/* The boundary of stability for s = -eigenvalue, by its length from 0: the imaginary axis, or the
 * circle |1 + step s| = 1. */
double complex boundary_point(double step, double frequency);

/* At least the maximum norm of (sI + L)^-1 on the boundary between two frequencies. For a step
 * with step * fastest_rate near or past 1 there is no such bound, and this is a generous guess. */
double pencil_resolvent_bound(const pencil *p, double low, double high);

/* No eigenvalue of any A is on the boundary below the first frequency, or above the second. */
double pencil_lowest_frequency(const pencil *p);
double pencil_highest_frequency(const pencil *p);

/* Solves A x = b for at most one closed class, and gives eta e' x free of cancellation. */
double pencil_solve(const pencil *p, double eta, const double *b, double *x);
