/* While it loads, OpenBLAS starts a thread for each core that it may use, and each spins for a
 * tenth of a second: far more than a small analysis costs. That is before main, too early for
 * openblas_set_num_threads or setenv. So the process has one core until the libraries are up. */
#include "threads.h"

#include <cblas.h>

#ifdef __linux__
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static cpu_set_t allowed_cores;
static bool confined;

/* OpenMP lists its places while it loads too, and would then bind every thread to the one core. */
static bool binds_threads(char **environment) {
    for (; *environment; environment++)
        if (strstr(*environment, "OMP_PLACES=") || strstr(*environment, "OMP_PROC_BIND="))
            return true;
    return false;
}

static void confine(int, char **, char **environment) {
    int core = sched_getcpu();
    if (core < 0 || binds_threads(environment) ||
        sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) != 0)
        return;
    cpu_set_t one = {};
    CPU_SET(core, &one);
    confined = sched_setaffinity(0, sizeof one, &one) == 0;
}

/* Runs before the constructor of any shared library. */
[[gnu::section(".preinit_array"), gnu::used]] static void (*const PREINIT)(int, char **,
                                                                           char **) = confine;

static void release() {
    if (!confined)
        return;
    sched_setaffinity(0, sizeof allowed_cores, &allowed_cores);
    if (!getenv("OMP_NUM_THREADS")) /* OpenMP's default counted the one core too */
        omp_set_num_threads(CPU_COUNT(&allowed_cores));
}
#else
static void release() {}
#endif

void threads_start() {
    release();
    openblas_set_num_threads(1);
}
