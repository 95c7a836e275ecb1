/* The verdict on the mean dynamics of a rule with a maximum. docs/q-learning.md has the theory. */
#include "analysis/control_result.h"
#include "analysis/divergence.h"
#include "analysis/greedy.h"
#include "analysis/material.h"
#include "check/parts.h"
#include "prover/listed.h"
#include "switching/one_step.h"

#include <float.h>
#include <math.h>

/* Whether the table has one action a state, and no discount, regularisation or end of an episode
 * takes anything out of it. The rows of its generator then sum to zero exactly. */
static bool conserves_constants(job *job, const problem *p) {
    const model *m = p->model;
    if (!p->features.tabular || p->has_reward_rate || p->settings.regularization.value != 0 ||
        number_compare(p->settings.discount, (number){1, nullptr}) != 0)
        return false;
    bool *sampled = NEW(job, bool, m->states);
    for (size_t k = 0; k < p->chain->pair_count; k++) {
        size_t pair = p->chain->pairs[k], state = pair / m->actions;
        size_t outcomes = m->first[(state + 1) * m->actions] - m->first[state * m->actions];
        sampled[state] = outcomes == m->first[pair + 1] - m->first[pair];
    }
    for (size_t k = 0; k < p->chain->pair_count; k++)
        for (size_t o = m->first[p->chain->pairs[k]]; o < m->first[p->chain->pairs[k] + 1]; o++)
            if (model_done(m, o) || !sampled[m->next[o]])
                return false;
    return true;
}

static verdict judge(job *job, const problem *p, const growth_bounds *growth) {
    if (growth->upper < 0)
        return STABLE;
    if (growth->switches)
        return UNDECIDED;
    if (growth->lower > 0)
        return UNSTABLE;
    return growth->nonnegative && conserves_constants(job, p) ? MARGINAL : UNDECIDED;
}

static void put_figures(job *job, const problem *p, switching_facts facts, bool moves,
                        value *result) {
    double step = problem_constant_step(p);
    put_rate_bounds(job, p, facts.lower, facts.upper, result);
    if (facts.upper < 0 && moves)
        put_number(result, "time_constant",
                   -1 / (step > 0 ? log1p(fmax(-1, step * facts.upper)) : facts.upper));
}

static const char *stable_reason(const growth_bounds *growth, double step) {
    if (!growth->switches)
        return step > 0 ? "The greedy choice never changes the averaged update's matrix, and its "
                          "spectral radius is below 1."
                        : "The greedy choice never changes the mean ODE's matrix, and all its "
                          "eigenvalues have negative real parts.";
    return step > 0
               ? "The joint spectral radius of the policies' modes is below 1, so the averaged "
                 "update converges however the greedy policy switches."
               : "One norm shrinks under the mean ODE of every policy, so the ODE converges "
                 "however the greedy policy switches.";
}

static const char *other_reason(verdict v, const growth_bounds *growth, double step) {
    if (v == MARGINAL)
        return "The greedy choice never changes the mean update's matrix, and its growth is "
               "exactly on the boundary of stability. The weights may drift without bound.";
    if (v == UNSTABLE)
        return step > 0 ? "The greedy choice never changes the averaged update's matrix, and its "
                          "spectral radius is above 1."
                        : "The greedy choice never changes the mean ODE's matrix, and it has an "
                          "eigenvalue with a positive real part.";
    if (!growth->switches)
        return "The greedy choice never changes the mean update's matrix, and the bounds on its "
               "leading eigenvalue lie on both sides of the boundary of stability.";
    if (growth->lower > 0)
        return "The mean update would grow if one policy stayed greedy, or some took turns. That "
               "does not show divergence, because the greedy policy changes with the weights.";
    if (growth->nonnegative)
        return "Under some policy the error in the values could not be shown to shrink, as at "
               "discount 1 when a policy never or almost never ends the episode. Learning may "
               "converge all the same, if that policy does not stay greedy.";
    return "No policy was found under which the mean update grows, and no norm under which it "
           "shrinks for all of them.";
}

static void explain(value *result, verdict v, const growth_bounds *growth, double step, bool moves,
                    bool has_ray) {
    if (!moves) {
        put_text(result, "reason", "The sampled features are all zero, so no weight ever moves.");
    } else if (v == STABLE) {
        put_text(result, "reason", "%s", stable_reason(growth, step));
    } else {
        put_text(result, "reason", "%s", other_reason(v, growth, step));
        bool shrinks_slowly = growth->perron.block && growth->perron.upper < 0;
        put_text(
            result, "advice", "%s",
            shrinks_slowly ? "A small enough step size makes the averaged update stable."
            : step > 0 && !growth->nonnegative && !has_ray
                ? "Try a smaller step size. If the mean ODE (check without a step size) is not "
                  "stable either, lower the discount or add regularisation, which also moves "
                  "the fixed point."
                : "A low enough discount or enough regularisation makes the mean ODE stable, "
                  "though either moves the fixed point.");
    }
}

typedef struct divergence {
    const dynamics *mean;
    witness witness;
} divergence;

static void propose_divergence(job *, const void *data, value *part) {
    const divergence *found = data;
    put_witness_evidence(found->mean, &found->witness, part);
}

/* Where the bounds do not decide. A witness that the checker could not test stands if it is clear.
 */
static witness seek_witness(switching_prover *sp, const dynamics *mean) {
    const proof *p = &sp->prover->proof;
    divergence found = {mean, find_witness(p->job, p->problem, mean)};
    if (!found.witness.length || switching_attempt(sp, WITNESS_PART, propose_divergence, &found))
        return found.witness;
    bool is_untested = !sp->family.mean || sp->prover->was_too_large;
    return is_untested && !found.witness.is_close ? found.witness : (witness){};
}

/* The proved facts, unless floating point has a verdict or bounds that the checker did not pass. */
static switching_facts settle(switching_prover *sp, const growth_bounds *growth, verdict seeming) {
    bool has_bounds = isfinite(sp->facts.upper) || !isfinite(growth->upper);
    if (sp->facts.verdict == UNDECIDED && (seeming != UNDECIDED || !sp->family.mean || !has_bounds))
        return (switching_facts){growth->lower, growth->upper, seeming};
    switching_prover_finish(sp);
    return sp->facts;
}

static void note_width(job *job, const problem *p, switching_facts facts, value *result) {
    const settings *s = &p->settings;
    bool is_wide =
        settings_given(s, OPTION_TOLERANCE) &&
        facts.upper > rate_within(s->tolerance.value, problem_constant_step(p), facts.lower);
    if (is_wide)
        add_note(result, "The bounds hold, but are not within the tolerance of %s: %s.",
                 number_text(job, s->tolerance),
                 job_time_left(job) == 0 ? "the time limit was reached"
                                         : "no method here can narrow them further");
    else if (job_time_left(job) == 0)
        add_note(result, "The time limit ended the search, so the bounds may be wider than usual.");
}

/* The policies behind a lower bound that shows growth, whether or not they can be greedy in turn.
 */
static void put_growing_product(const switching_prover *sp, const dynamics *mean,
                                const mode_growth *worst, value *result) {
    const proof *p = &sp->prover->proof;
    const value *proved = rlstab_get(rlstab_get(sp->evidence, "lower"), "policies");
    size_t length = sp->facts.lower > 0 ? rlstab_count(proved) : worst->policy && worst->lower > 0;
    value *policies = length ? put_list(result, "growing_product") : nullptr;
    for (size_t k = 0; k < length; k++)
        put_policy(p->problem->model, mean,
                   sp->facts.lower > 0 ? policy_of(p, mean, rlstab_item(proved, k)) : worst->policy,
                   put_list(policies, nullptr));
}

static void put_one_step_norm(job *job, const dynamics *mean, const family *f, double step,
                              value *result) {
    if (step == 0 || f->size == 0)
        return;
    one_step_bound one_step = one_step_norm(job, f, step, mean->basis);
    put_number(result, "one_step_norm", one_step.norm);
    put_boolean(result, "one_step_norm_is_exact", one_step.is_exact);
}

static verdict leave_undecided(job *job, const problem *p, const dynamics *mean, value *result) {
    put_text(result, "reason",
             "No theorem here covers this case. With a reward rate, a common norm or a start that "
             "diverges is sought only in tables of up to %d values that move; this one has %zu.",
             LARGEST_WITNESS, mean->size);
    put_text(result, "advice",
             "Try it with `rlstab simulate`. Without --eta, `check` answers for a table of any "
             "size, though that need not carry over to centred rewards.");
    put_rate_bounds(job, p, -INFINITY, INFINITY, result);
    return UNDECIDED;
}

verdict check_switching(prover *pr, const dynamics *mean) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    value *result = pr->result;
    if (is_too_large_to_search(p, mean))
        return leave_undecided(job, p, mean, result);
    if (mean->size && largest_magnitude(mean->base->entries, matrix_stored(mean->base)) < DBL_MIN)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "the mean update underflows double precision: rescale the features");
    double step = problem_constant_step(p);
    family f = family_of_dynamics(job, p, mean);
    bool is_tight = settings_given(&p->settings, OPTION_TOLERANCE);
    growth_bounds growth =
        (is_tight ? growth_bounds_of : deciding_bounds_of)(job, &f, step, mean->basis);
    job_poll(job);
    switching_prover *sp = switching_prover_new(pr, f.size);
    prove_growth(sp, &f, step, &growth);
    value *material = figure_material(&p->settings, result);
    if (material && sp->facts.upper < 0)
        put_copy(material, "norm", rlstab_get(sp->evidence, "upper"));
    verdict seeming = judge(job, p, &growth);
    witness diverging = {};
    if (seeming == UNDECIDED && sp->facts.verdict == UNDECIDED)
        diverging = seek_witness(sp, mean);
    if (diverging.length)
        seeming = UNSTABLE;
    if (diverging.length > 1)
        prove_product(sp, &f, step, diverging.policies, diverging.length);
    double time_for_fixed_point = fmin(1, job_time_left(job));
    tighten_by_listing(sp, &f, step);
    switching_facts facts = settle(sp, &growth, seeming);
    growth.lower = facts.lower;
    note_width(job, p, facts, result);
    job_set_time_limit(job, fmax(time_for_fixed_point, job_time_left(job)));
    put_figures(job, p, facts, f.size > 0, result);
    put_one_step_norm(job, mean, &f, step, result);
    explain(result, facts.verdict, &growth, step, f.size > 0, diverging.length == 1);
    if (diverging.length)
        put_witness(job, p, &diverging, result);
    if (facts.verdict == UNDECIDED)
        put_growing_product(sp, mean, &growth.worst, result);
    if (facts.verdict == STABLE)
        put_control_limit(job, p, mean, result);
    if (facts.verdict == UNDECIDED && growth.nonnegative)
        explain_endless_policies(job, p, mean, result);
    return facts.verdict;
}
