/* The diagonal blocks of a triangular form that all generators of a family share. */
#pragma once

#include "base/graph.h"
#include "switching/family.h"

/* A block as a family of its own, without a base. */
typedef struct block {
    family family;
    const uint32_t *coordinates; /* in the whole family */
} block;

typedef struct blocks {
    const family *whole;
    /* Its nodes are the coordinates, then the groups. A block is a component with a coordinate, and
     * depends only on lower ones. */
    components components;
    uint32_t *place; /* of each node among its component's coordinates, or among its groups */
} blocks;

/* For a family with a diagonal base. */
blocks blocks_of(job *job, const family *f);
/* A component of one node has either no coordinate or no group, and gets no matrices. */
block block_at(job *job, const blocks *all, size_t component);
