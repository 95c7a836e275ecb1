#include "base/thread_exit.h"

#include <flint/flint.h>
#include <pthread.h>

static pthread_key_t key; /* set once, while the library loads */
static bool has_key;

static void free_caches(void *) { flint_cleanup(); }

[[gnu::constructor]] static void make_key() { has_key = !pthread_key_create(&key, free_caches); }

[[gnu::destructor]] static void delete_key() {
    if (has_key)
        pthread_key_delete(key);
}

void free_caches_at_thread_exit() {
    if (has_key)
        pthread_setspecific(key, &key);
}
