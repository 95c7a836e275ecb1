/* A step size, which must be what src/rules/schedule.h promises. */
#include "harness.h"

#include "rules/schedule.h"

#include <math.h>

static void read_schedule(job *job, bytes input) {
    schedule s = schedule_parse(job, input.data);
    demand(s.scale.value > 0 && isfinite(s.scale.value));
    demand(s.exponent.value >= 0 && isfinite(s.exponent.value));
    demand(schedule_is_constant(&s) || (s.offset > -1 && isfinite(s.offset)));
    number plain;
    if (!number_parse(input.data, &plain))
        demand(schedule_is_constant(&s) && number_compare(s.scale, plain) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return run_reader(read_schedule, data, size);
}
