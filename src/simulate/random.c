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

bool streams_are_alive(const uint64_t state[4][STREAMS]) {
    for (size_t i = 0; i < STREAMS; i++)
        if (!(state[0][i] | state[1][i] | state[2][i] | state[3][i]))
            return false;
    return true;
}

#define ROTATE_LEFT(bits, by) ((bits) << (by) | (bits) >> (64 - (by)))

static const uint64_t BITS_OF_ONE = 0x3ffULL << 52;

typedef double four_reals __attribute__((vector_size(sizeof(four_words)), aligned(8), may_alias));

typedef struct four_generators {
    four_words a, b, c, d;
} four_generators;

ALWAYS_INLINE void advance(four_generators *g, void *out, bool as_uniforms) {
    four_words words = ROTATE_LEFT(g->a + g->d, 23) + g->a, shifted = g->b << 17;
    if (as_uniforms)
        *(four_reals *)out = (four_reals)(words >> 12 | BITS_OF_ONE) - (1 - 0x1p-53);
    else
        *(four_words *)out = words;
    g->c ^= g->a;
    g->d ^= g->b;
    g->b ^= g->c;
    g->a ^= g->d;
    g->c ^= shifted;
    g->d = ROTATE_LEFT(g->d, 45);
}

/* Each half of the streams hides the other's latency. */
ALWAYS_INLINE void generate(random_pool *pool, void *out, size_t count, bool as_uniforms) {
    four_words *s = (four_words *)pool->state;
    four_generators low = {s[0], s[2], s[4], s[6]}, high = {s[1], s[3], s[5], s[7]};
    for (size_t i = 0; i < count; i += STREAMS) {
        advance(&low, (uint64_t *)out + i, as_uniforms);
        advance(&high, (uint64_t *)out + i + 4, as_uniforms);
    }
    s[0] = low.a, s[2] = low.b, s[4] = low.c, s[6] = low.d;
    s[1] = high.a, s[3] = high.b, s[5] = high.c, s[7] = high.d;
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
