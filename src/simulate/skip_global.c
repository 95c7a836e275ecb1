/* Under a global clock, the active steps and their times do not depend on the weights. So they are
 * drawn a block ahead (draw_ahead, in loops.h), and their step sizes are worked out in vectors. */
#include "simulate/skipping.h"

void skip_globally(job *job, const engine *e, block_loop *loop, const skipper *s, run *r,
                   uint64_t target) {
    active_steps both[2];
    double steps[BLOCK_SIZE];
    both[0].count = 0;
    for (int turn = 0; r->reached < target || both[turn].count; turn = 1 - turn) {
        active_steps *now = &both[turn], *next = &both[1 - turn];
        next->skipper = s;
        next->until = target;
        step_sizes_at(e->steps, now->times, steps, now->count);
        size_t done = loop(e, r, (block){now->count, now->samples, steps, next});
        if (done < now->count) {
            r->overflowed = true;
            r->step = (uint64_t)now->times[done];
            return;
        }
        job_poll(job);
    }
    r->step = target;
}
