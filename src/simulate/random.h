/* Each seed's stream of random numbers: eight interleaved xoshiro256++ generators, started at
 * points that Philox chooses, and run ahead in vectors. */
#pragma once

#include "base/inlining.h"

#include <math.h>
#include <stddef.h>

enum { STREAMS = 8, POOL_SIZE = 256 };

typedef uint64_t four_words
    __attribute__((vector_size(4 * sizeof(uint64_t)), aligned(8), may_alias));

typedef struct random_pool {
    uint64_t words[POOL_SIZE];
    uint64_t state[4][STREAMS];
    uint64_t refills; /* tells whether what was worked out from the words is stale */
} random_pool;

/* A place in the stream. Loops work on a copy, which lives in registers. */
typedef struct generator {
    random_pool *pool;
    size_t left; /* words, which are taken from the last to the first */
} generator;

generator generator_of_seed(random_pool *pool, uint64_t seed);
/* A generator whose state is zero gives nothing but zeros. */
bool streams_are_alive(const uint64_t state[4][STREAMS]);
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

/* Many at once, from past the pool's words. Both round `count` up to a multiple of STREAMS. */
void random_words(generator *g, uint64_t *words, size_t count);
void random_uniforms(generator *g, double *uniforms, size_t count); /* never 0 or 1 */

/* Turns each positive x into start - spacing log(x). If the x are running products of uniform
 * numbers, these are the times of a Poisson process. */
enum { MOST_TIMES = 512 };
void times_of_products(double start, double spacing, double *x, size_t count);
