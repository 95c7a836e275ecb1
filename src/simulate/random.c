#include "simulate/random.h"

#include <Random123/philox.h>

generator generator_of_seed(random_pool *pool, uint64_t seed) {
    philox4x64_key_t key = {{seed, 0}};
    for (uint64_t stream = 0; stream < STREAMS; stream++) {
        philox4x64_ctr_t counter = {{stream, 0, 0, 0}};
        philox4x64_ctr_t words = philox4x64(counter, key);
        for (int i = 0; i < 4; i++)
            pool->state[i][stream] = words.v[i];
    }
    return (generator){pool, 0};
}

#define ROTATE_LEFT(bits, by) ((bits) << (by) | (bits) >> (64 - (by)))

static const uint64_t BITS_OF_ONE = 0x3ffULL << 52;

typedef double reals __attribute__((vector_size(sizeof(streams)), aligned(8), may_alias));

ALWAYS_INLINE void generate(random_pool *pool, void *out, size_t count, bool as_uniforms) {
    streams a = pool->state[0], b = pool->state[1], c = pool->state[2], d = pool->state[3];
#pragma GCC unroll 4
    for (size_t i = 0; i < (count + STREAMS - 1) / STREAMS; i++) {
        streams words = ROTATE_LEFT(a + d, 23) + a;
        if (as_uniforms)
            ((reals *)out)[i] = (reals)(words >> 12 | BITS_OF_ONE) - (1 - 0x1p-53);
        else
            ((streams *)out)[i] = words;
        streams shifted = b << 17;
        c ^= a;
        d ^= b;
        b ^= c;
        a ^= d;
        c ^= shifted;
        d = ROTATE_LEFT(d, 45);
    }
    pool->state[0] = a;
    pool->state[1] = b;
    pool->state[2] = c;
    pool->state[3] = d;
}

EVERY_WIDTH static void fill_words(random_pool *pool, uint64_t *words, size_t count) {
    generate(pool, words, count, false);
}

EVERY_WIDTH static void fill_uniforms(random_pool *pool, double *uniforms, size_t count) {
    generate(pool, uniforms, count, true);
}

void pool_refill(random_pool *pool) {
    fill_words(pool, pool->words, POOL_SIZE);
    pool->refills++;
}

void random_words(generator *g, uint64_t *words, size_t count) {
    fill_words(g->pool, words, count);
}

void random_uniforms(generator *g, double *uniforms, size_t count) {
    fill_uniforms(g->pool, uniforms, count);
}

/* For a normal x = 2^e m with m near 1, log(x) = e log(2) + 2 atanh(s), where s = (m - 1) / (m +
 * 1). Unlike log(), this has a vector form, with the same bits at any width. Two short loops
 * overlap better than a long one. */
EVERY_WIDTH static void fill_times(double start, double spacing, double *x, size_t count) {
    double ratios[MOST_TIMES];
    for (size_t i = 0; i < count; i++) {
        uint64_t biased = (bits_of(x[i]) + (BITS_OF_ONE - bits_of(sqrt(0.5)))) >> 52;
        double m = real_with_bits(bits_of(x[i]) + BITS_OF_ONE - (biased << 52));
        ratios[i] = (m - 1) / (m + 1);
        x[i] = (real_of((int64_t)biased) - 1023) * 0.6931471805599453;
    }
    for (size_t i = 0; i < count; i++) {
        double s = ratios[i], z = s * s, z2 = z * z, z4 = z2 * z2;
        double low = (2 + z * (2.0 / 3)) + z2 * (2.0 / 5 + z * (2.0 / 7));
        double middle = (2.0 / 9 + z * (2.0 / 11)) + z2 * (2.0 / 13 + z * (2.0 / 15));
        double series = (low + z4 * middle) + z4 * z4 * (2.0 / 17 + z * (2.0 / 19));
        x[i] = start - spacing * (x[i] + s * series);
    }
}

void times_of_products(double start, double spacing, double *x, size_t count) {
    fill_times(start, spacing, x, count);
}
