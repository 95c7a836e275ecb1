/* The operator of a jump system's second moments, on a symmetric form X for each node:
 *
 *     (L X)_s = ((1 + step shift) X_s - sum of p M' X_to M over the outcomes from s) / step,
 *
 * with M = I - step G. It is applied from the factors, and never stored. */
#pragma once

#include "algebra/jumps.h"

/* A form is its lower triangle, packed by rows, and a `residual` is a form for each node. `Forms`
 * have one more at the end, which is common to all nodes: X_s is the sum of the two. At a small
 * step the nodes' forms differ by little, and those digits decide. */
typedef struct moment_operator {
    job *job;
    size_t size, nodes, packed;
    size_t residual_length, forms_length;
    bool is_transient;
    size_t rank;

    matrix *chain; /* nodes x nodes */
    double *leak, *decay;
    bool decays;

    /* The outcomes whose factors are not all zero, each with `rank` rows. `left` lists them by the
     * node that they lead to, and `right` by the one that they leave. */
    size_t *first_to, *first_from, *place_by_from;
    double *left, *right, *probability;

    double *node_means;      /* the mean G from each node */
    double rate;             /* the root mean square of |G|, at the node where that is largest */
    double uncancelled_rate; /* the same, of the terms whose difference G is */
    double work;             /* multiplications in one application, roughly */
    double *rows_by_to, *rows_by_from, *square, *mixed;
} moment_operator;

static inline size_t packed_length(size_t size) { return size * (size + 1) / 2; }

moment_operator *moment_operator_of(const jump_system *system);
void moment_apply(const moment_operator *op, double step, double shift, const double *forms,
                  double *residual);

void form_unpack(size_t size, const double *packed, double *square);
void form_add_symmetrized(size_t size, double factor, const double *square, double *packed);
void form_at_node(const moment_operator *op, const double *forms, size_t node, double *square);
/* out = chain in, for `nodes` rows of a form's length. */
void mix_forms(const moment_operator *op, const matrix *chain, const double *in, double *out);
