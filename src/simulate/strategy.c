/* Step by step, by forgetting or by doubling? Costs are rough nanoseconds for one run, worked out
 * from the model and the step count alone, so that a seed's result never depends on a timing. */
#include "rules/rule.h"
#include "simulate/simulation.h"

static const double STEP_COST = 5, ENTRY_COST = 25;
/* Past this, the rows for special steps would take several times the model's own memory. */
enum { FORGETTING_MAX_OUTCOMES = 1 << 21 };

typedef struct estimate {
    double set_up, step;
} estimate;

static const estimate IMPOSSIBLE = {INFINITY, INFINITY};

static double total(estimate cost, double steps) { return cost.set_up + cost.step * steps; }

/* nullptr if no step that can happen is idle. */
static bool *idle_outcomes(job *job, const moves *all) {
    bool (*is_idle)(const problem *, const sample *) = all->problem->rule->sampled->is_idle;
    bool *idle = nullptr;
    for (size_t k = 0; is_idle && k < all->count; k++)
        if (all->probability[k] > 0 && is_idle(all->problem, &all->samples[k])) {
            idle = idle ? idle : NEW(job, bool, all->count);
            idle[k] = true;
        }
    return idle;
}

static estimate forgetting_cost(const moves *all, const idle_split *split, bool local,
                                double steps) {
    if (!split->forgotten)
        return IMPOSSIBLE;
    double table = 4 * ENTRY_COST * (double)all->count;
    if (!local)
        return (estimate){table + 1e5, 12 * split->special + 1e-3};
    double legs = 10 * log10(steps + 1) * 4;
    return (estimate){table + 1e6 + legs * 20 * (double)all->states, 25 * split->special + 1e-2};
}

/* The least probability of an active step, over the reachable states. */
static double least_activity(const moves *all, const bool *idle) {
    double least = 1;
    for (size_t state = 0; state < all->states; state++) {
        double active = 0;
        for (size_t k = moves_begin(all, state); k < moves_begin(all, state + 1); k++)
            active += idle[k] ? 0 : all->probability[k];
        least = all->problem->chain->reachable[state] ? fmin(least, active) : least;
    }
    return least;
}

static estimate doubling_cost_at(const moves *all, double size, double activity) {
    double active = fmax(activity, 1e-6), levels = 2 - log2(active);
    return (estimate){500 * (double)all->count + levels * size * size * (size / 4 + ENTRY_COST),
                      active * levels * (size < 50 ? 6 : 20)};
}

/* Measures the model's activity only if doubling might beat `rival`. */
static estimate doubling_cost(job *job, const moves *all, const bool *idle, double steps,
                              double rival) {
    double size = (double)reachable_states(all);
    if (all->iid || size > DOUBLING_MAX_STATES)
        return IMPOSSIBLE;
    estimate best_case = {doubling_cost_at(all, size, 0.25).set_up,
                          doubling_cost_at(all, size, least_activity(all, idle)).step};
    if (total(best_case, steps) > rival)
        return IMPOSSIBLE;
    return doubling_cost_at(all, size, active_share(job, all, idle));
}

static skipper *by_doubling(job *job, const moves *all, const bool *idle) {
    skipper *s = NEW(job, skipper, 1);
    s->table = doubling_table(job, all, idle);
    s->samples = all->samples;
    return s;
}

/* Returns the cost of a step. */
static double choose_skipper(job *job, simulation *sim, const moves *all, const bool *idle) {
    const settings *options = &sim->problem->settings;
    double steps = (double)options->steps;
    double walking = options->skipping == SKIPPING_ON
                         ? INFINITY
                         : total((estimate){ENTRY_COST * (double)all->count, STEP_COST}, steps);
    job_mark_t mark = job_mark(job);
    idle_split split = {};
    if (all->iid || all->count <= FORGETTING_MAX_OUTCOMES)
        split = split_idle_steps(job, all, idle);
    estimate forgetting = forgetting_cost(all, &split, sim->local, steps);
    double best = fmin(walking, total(forgetting, steps));
    estimate doubling = sim->local ? IMPOSSIBLE : doubling_cost(job, all, idle, steps, best);
    if (total(doubling, steps) < best) {
        sim->skipper = by_doubling(job, all, idle);
        return doubling.step;
    }
    if (best < walking) {
        sim->skipper = forgetting_skipper(job, all, split, sim->local);
        return forgetting.step;
    }
    job_release(job, mark);
    return STEP_COST;
}

void choose_skipping(job *job, simulation *sim, const moves *all) {
    int wish = sim->problem->settings.skipping;
    bool spans_steps = sim->problem->settings.n_step > 1;
    bool needs_counts = sim->local && sim->observing.any_step;
    const bool *idle =
        wish == SKIPPING_OFF || spans_steps || needs_counts ? nullptr : idle_outcomes(job, all);
    double step_cost = idle ? choose_skipper(job, sim, all, idle) : STEP_COST;
    const learner *l = &sim->engine.learner;
    if (l->features)
        step_cost *= 1 + (double)(l->width * l->actions) / 25;
    sim->stride = (uint64_t)fmax(5e7 / step_cost, sim->skipper ? 1e3 * (double)all->states : 1);
    if (wish != SKIPPING_ON || sim->skipper)
        return;
    if (spans_steps)
        sim->obstacle = "skipping is only for one-step updates";
    else if (needs_counts)
        sim->obstacle = "under a local clock, skipping can stop only at log-spaced steps";
    else if (!idle)
        sim->obstacle = "no step of this rule on this model is idle";
    else if (all->count > FORGETTING_MAX_OUTCOMES && !all->iid)
        sim->obstacle = "the model has too many transitions for the tables that skipping needs";
    else
        sim->obstacle =
            job_format(job,
                       "no state is one idle step away from every state, which skipping "
                       "needs under a local clock or with more than %d states",
                       DOUBLING_MAX_STATES);
}
