/* A basis for the norm of a real or elliptic hull, and the steps from one to the next. */
#pragma once

#include "jsr/polytope/panels.h"
#include "jsr/polytope/programs.h"

typedef struct simplex {
    size_t width, stride;
    term *basis;     /* each of modulus 1 */
    double *inverse; /* of the basis, by columns `stride` apart */
    double *weights, *dual;
    double *column, *direction, *ratios, *residual;
    panel_list pool;
    double *pool_panels;
    uint32_t *pool_vertices;
    size_t pool_capacity;
    double *factors; /* LU, with `swaps` */
    int *swaps;
    bool is_factored; /* whether they are those of the present basis */
    double operations;
} simplex;

void simplex_start(const hull *h, simplex *s, const double *x); /* from the hull's frame */
/* Brings in the vertex's column on which y is largest, if that lowers the norm. */
bool simplex_enter(const hull *h, simplex *s, size_t vertex, const double *y);
/* Finds the weights and the dual afresh, for one step. False if the basis is singular. */
bool simplex_refactor(const hull *h, simplex *s, const double *x);

/* Columns of one vertex merge into a term of smaller modulus. Returns the sum of the moduli. */
double simplex_terms(const simplex *s, combination *found);
/* The inverse drifts, so this refines the terms, and measures them against the point itself. */
void simplex_measure(const hull *h, simplex *s, const double *x, combination *found);
