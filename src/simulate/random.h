/* Each seed's stream of random numbers: four interleaved xoshiro256++ generators, started at points
 * that Philox chooses, and run ahead in vectors. */
#pragma once

#include "simulate/inlining.h"

#include <math.h>
#include <stddef.h>

enum { STREAMS = 4, POOL_SIZE = 256 };

typedef uint64_t streams __attribute__((vector_size(STREAMS * sizeof(uint64_t)), may_alias));

typedef struct random_pool {
    uint64_t words[POOL_SIZE];
    streams state[4];
} random_pool;

/* A place in the stream. Loops work on a copy, which lives in registers. */
typedef struct generator {
    random_pool *pool;
    size_t left; /* words, which are taken from the last to the first */
} generator;

generator generator_of_seed(random_pool *pool, uint64_t seed);
__attribute__((cold)) void pool_refill(random_pool *pool);

ALWAYS_INLINE uint64_t random_bits(generator *g) {
    if (RARELY(g->left == 0)) {
        pool_refill(g->pool);
        g->left = POOL_SIZE;
    }
    return g->pool->words[--g->left];
}

/* On [0, 1), from the top 53 bits. */
ALWAYS_INLINE double uniform_of(uint64_t bits) { return (double)(int64_t)(bits >> 11) * 0x1p-53; }
ALWAYS_INLINE double random_uniform(generator *g) { return uniform_of(random_bits(g)); }

/* Layers of equal area that cover exp(-x). Layer i reaches out to edge[i], between height[i] and
 * height[i + 1]. The overhang of layer 0 stands for the tail. */
enum { ZIGGURAT_LAYERS = 256 };
typedef struct ziggurat {
    double edge[ZIGGURAT_LAYERS + 1], height[ZIGGURAT_LAYERS + 1];
    uint64_t inner[ZIGGURAT_LAYERS]; /* edge[i + 1] / edge[i], in units of 2^-64 */
} ziggurat;

void ziggurat_fill(ziggurat *layers);

/* With mean 1. */
ALWAYS_INLINE double random_exponential(const ziggurat *layers, generator *g) {
    for (double passed = 0;;) {
        uint64_t bits = random_bits(g);
        uint64_t i = bits % ZIGGURAT_LAYERS;
        double x = uniform_of(bits) * layers->edge[i];
        if (!RARELY(bits >= layers->inner[i]))
            return passed + x;
        double low = layers->height[i], high = layers->height[i + 1];
        if (i == 0)
            passed += layers->edge[1]; /* the tail is exponential again */
        else if (low + random_uniform(g) * (high - low) < exp(-x))
            return passed + x;
    }
}
