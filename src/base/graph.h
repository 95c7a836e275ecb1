/* Strongly connected components of a directed graph. */
#pragma once

#include "base/job.h"

/* Node i has edges to target[first[i]] to target[first[i + 1] - 1]. */
typedef struct graph {
    size_t nodes;
    size_t *first;
    uint32_t *target;
} graph;

/* Numbered so that edges never lead to a higher component. Component c has the nodes
 * members[first[c]] to members[first[c + 1] - 1], in rising order. */
typedef struct components {
    size_t count;
    uint32_t *of_node;
    size_t *first;
    uint32_t *members;
    bool *closed; /* no edge leaves it */
} components;

components graph_components(job *job, const graph *g);
/* The length of a shortest path from `source` to each node, or UNREACHED. */
#define UNREACHED UINT32_MAX
uint32_t *graph_distances(job *job, const graph *g, uint32_t source);
