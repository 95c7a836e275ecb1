/* The region of a rule with a maximum: common norms where it is stable, and witnesses where not. */
#include "analysis/divergence.h"
#include "proof/pieces.h"
#include "prover/between.h"
#include "region/pieces.h"
#include "switching/growth.h"

#include <math.h>

static const double TOLERANCE = 1e-4, WITNESS_SHARE = 0.35;

static const problem *at_value(job *job, const problem *p, double value) {
    return problem_at(job, p, problem_varied(p), (number){value, nullptr});
}

static verdict probe_for_norm(job *job, const void *, const problem *at) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, at);
    if (is_too_large_to_search(at, mean))
        return UNDECIDED;
    family f = family_of_dynamics(job, at, mean);
    growth_bounds growth = deciding_bounds_of(job, &f, problem_constant_step(at), mean->basis);
    bool has_norm = growth.upper < 0 ||
                    (growth.lower < 0 && propose_stable_between(job, at, at, value_new(job)));
    return has_norm ? STABLE : UNDECIDED;
}

static verdict probe_for_witness(job *job, const void *, const problem *at) {
    return propose_witness(job, at, value_new(job)) ? UNSTABLE : UNDECIDED;
}

static bool propose_norm(job *job, const void *data, interval *range, value *evidence) {
    const problem *p = ((const pieces *)data)->prover->proof.problem;
    double low = range->lower, high = range->upper;
    if (problem_varied(p) == OPTION_STEP_SIZE) {
        low = high;
        range->lower = 0;
    } else if (only_shifts(p) && question_asked(p) == ODE_QUESTION) {
        high = low;
        range->upper = INFINITY;
    }
    put_text(evidence, "kind", "common-norm");
    return propose_stable_between(job, at_value(job, p, low), at_value(job, p, high),
                                  put_object(evidence, "norm"));
}

static bool has_policies_at(job *job, const problem *p, double end, const value *evidence) {
    value *other = value_new(job);
    return propose_witness(job, at_value(job, p, end), other) &&
           value_equal(rlstab_get(other, "policies"), rlstab_get(evidence, "policies"));
}

static bool propose_divergence(job *job, const void *data, interval *range, value *evidence) {
    const pieces *all = data;
    const problem *p = all->prover->proof.problem;
    put_text(evidence, "kind", "witness");
    double at = only_shifts(p) ? range->upper : (range->lower + range->upper) / 2;
    if (!propose_witness(job, at_value(job, p, at), evidence))
        return false;
    bool is_ray = rlstab_count(rlstab_get(evidence, "policies")) == 1;
    if (is_ray && problem_varied(p) == OPTION_STEP_SIZE)
        *range = (interval){0, INFINITY, UNSTABLE};
    else if (is_ray && only_shifts(p))
        range->lower = 0;
    else if (!all->is_proved || !all->count) /* the checker may not get to test the range */
        return has_policies_at(job, p, range->lower, evidence) &&
               has_policies_at(job, p, range->upper, evidence);
    return true;
}

finding region_of_switching(prover *pr) {
    pieces *all = pieces_new(pr, false);
    all->must_prove = true;
    pieces_attempt_theorem_below(all, "discounted-table");
    /* Norms near their limit can take any amount of time, so some is kept for witnesses. */
    job *job = pr->proof.job;
    double kept = WITNESS_SHARE * job_time_left(job);
    job_set_time_limit(job, job_time_left(job) - kept);
    pieces_bisect(all, &(bisection){probe_for_norm, propose_norm, all, TOLERANCE, UNSTABLE});
    job_set_time_limit(job, job_time_left(job) + kept);
    pieces_bisect(all, &(bisection){probe_for_witness, propose_divergence, all, TOLERANCE, STABLE});
    return pieces_finish(all);
}
