#include "support.h"

#include <math.h>

void run_in_job(job_body *body, void *data) {
    rlstab_context *context = rlstab_context_new();
    assert_non_null(context);
    if (job_run(context, body, data) != RLSTAB_OK)
        fail_msg("%s", rlstab_message(context));
    rlstab_context_free(context);
}

void check_close(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

double draw_uniform(uint64_t *seed) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint64_t mixed = (*seed ^ *seed >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    return (double)(mixed >> 11) * 0x1p-53;
}

double draw_normal(uint64_t *seed) {
    double radius = sqrt(-2 * log1p(-draw_uniform(seed)));
    return radius * cos(2 * M_PI * draw_uniform(seed));
}

size_t draw_below(uint64_t *seed, size_t limit) {
    return (size_t)(draw_uniform(seed) * (double)limit);
}
