#include "simulate/random.h"

#include <Random123/philox.h>

generator generator_of_seed(uint64_t seed) {
    philox4x64_key_t key = {{seed, 0}};
    philox4x64_ctr_t words = philox4x64((philox4x64_ctr_t){{0}}, key);
    return (generator){words.v[0], words.v[1], words.v[2], words.v[3]};
}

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
}
