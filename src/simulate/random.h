/* Each seed's stream of random numbers: xoshiro256++, started at a point that Philox chooses. */
#pragma once

#include "simulate/inlining.h"

#include <math.h>
#include <stdint.h>

typedef struct generator {
    uint64_t a, b, c, d;
} generator;

generator generator_of_seed(uint64_t seed);

ALWAYS_INLINE uint64_t rotate_left(uint64_t bits, int by) { return bits << by | bits >> (64 - by); }

ALWAYS_INLINE uint64_t random_bits(generator *g) {
    uint64_t bits = rotate_left(g->a + g->d, 23) + g->a;
    uint64_t shifted = g->b << 17;
    g->c ^= g->a;
    g->d ^= g->b;
    g->b ^= g->c;
    g->a ^= g->d;
    g->c ^= shifted;
    g->d = rotate_left(g->d, 45);
    return bits;
}

/* On [0, 1), from the top 53 bits. */
ALWAYS_INLINE double uniform_of(uint64_t bits) { return (double)(int64_t)(bits >> 11) * 0x1p-53; }
ALWAYS_INLINE double random_uniform(generator *g) { return uniform_of(random_bits(g)); }

/* Layers of equal area that cover exp(-x). Layer i reaches out to edge[i], between height[i] and
 * height[i + 1]. The overhang of layer 0 stands for the tail. */
enum { ZIGGURAT_LAYERS = 256 };
typedef struct ziggurat {
    double edge[ZIGGURAT_LAYERS + 1], height[ZIGGURAT_LAYERS + 1];
} ziggurat;

void ziggurat_fill(ziggurat *layers);

/* With mean 1. */
ALWAYS_INLINE double random_exponential(const ziggurat *layers, generator *g) {
    for (double passed = 0;;) {
        uint64_t bits = random_bits(g);
        uint64_t i = bits % ZIGGURAT_LAYERS;
        double x = uniform_of(bits) * layers->edge[i];
        if (!RARELY(x >= layers->edge[i + 1]))
            return passed + x;
        double low = layers->height[i], high = layers->height[i + 1];
        if (i == 0)
            passed += layers->edge[1]; /* the tail is exponential again */
        else if (low + random_uniform(g) * (high - low) < exp(-x))
            return passed + x;
    }
}
