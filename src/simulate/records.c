#include "simulate/records.h"

#include "rules/rule.h"
#include "simulate/simulation.h"
#include "simulate/weights.h"

#include <inttypes.h>

enum { PER_DECADE = 10, DECADES = 17 };

record_steps record_steps_up_to(job *job, uint64_t last) {
    record_steps list = {1, NEW(job, uint64_t, PER_DECADE * DECADES + 2)};
    for (uint64_t step = 0; step < last;) {
        step = next_log_spaced_step(step);
        list.steps[list.count++] = step < last ? step : last;
    }
    return list;
}

/* Weights that are never updated would only add a constant floor. */
static double spread_of(const problem *p, const double *weights, double *scratch) {
    const chain *c = p->chain;
    size_t count = p->features.of_pairs ? c->pair_count : c->state_count;
    const uint32_t *visited = p->features.of_pairs ? c->pairs : c->states;
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = weights[visited[i]];
        mean += scratch[i] / (double)count;
    }
    return norm_around(mean, scratch, count);
}

static bool has_spread(const problem *p) { return p->has_reward_rate && p->features.tabular; }

record record_of(const problem *p, uint64_t step, const double *weights, double reward_rate,
                 double *scratch) {
    return (record){step, norm_around(0, weights, p->features.count), reward_rate,
                    has_spread(p) ? spread_of(p, weights, scratch) : 0};
}

void write_header(FILE *csv, const problem *p) {
    fprintf(csv, "seed,step,norm%s%s", p->has_reward_rate ? ",reward_rate" : "",
            has_spread(p) ? ",distance_to_constants" : "");
}

void write_number(FILE *csv, double real) {
    char text[SHORTEST_SIZE];
    if (isfinite(real))
        fprintf(csv, ",%s", shortest_decimal(real, text));
    else
        fputs(isnan(real) ? ",nan" : real > 0 ? ",inf" : ",-inf", csv);
}

void write_record(FILE *csv, const problem *p, uint64_t seed, const record *r) {
    fprintf(csv, "%" PRIu64 ",%" PRIu64, seed, r->step);
    write_number(csv, r->norm);
    if (p->has_reward_rate)
        write_number(csv, r->reward_rate);
    if (has_spread(p))
        write_number(csv, r->spread);
}
