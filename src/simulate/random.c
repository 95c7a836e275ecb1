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

EVERY_WIDTH static void fill_words(random_pool *pool) {
    streams a = pool->state[0], b = pool->state[1], c = pool->state[2], d = pool->state[3];
#pragma GCC unroll 4
    for (size_t i = 0; i < POOL_SIZE; i += STREAMS) {
        *(streams *)(pool->words + i) = ROTATE_LEFT(a + d, 23) + a;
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

void pool_refill(random_pool *pool) { fill_words(pool); }

void ziggurat_fill(ziggurat *layers) {
    const double tail = 7.69711747013104972; /* with this start, the top layer ends at height 1 */
    const double area = (tail + 1) * exp(-tail);
    layers->edge[0] = tail + 1;
    layers->height[0] = 0;
    layers->edge[1] = tail;
    layers->height[1] = exp(-tail);
    for (int i = 2; i < ZIGGURAT_LAYERS; i++) {
        layers->height[i] = layers->height[i - 1] + area / layers->edge[i - 1];
        layers->edge[i] = -log(layers->height[i]);
    }
    layers->edge[ZIGGURAT_LAYERS] = 0;
    layers->height[ZIGGURAT_LAYERS] = 1;
    for (int i = 0; i < ZIGGURAT_LAYERS; i++)
        layers->inner[i] = (uint64_t)(layers->edge[i + 1] / layers->edge[i] * 0x1p64);
}
