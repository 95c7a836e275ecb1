/* `check` at a constant step: whether the sampled run stays bounded. */
#include "bound/search.h"
#include "check/parts.h"

void prefix_text(job *job, value *result, const char *key, const char *sentence) {
    const char *old = rlstab_text(rlstab_get(result, key));
    put_text(result, key, "%s%s", sentence, old ? job_format(job, " %s", old) : "");
}

static void propose_convex_update(job *, void *, value *, value *evidence) {
    put_text(evidence, "kind", "convex-update");
}

static void explain_undecided(job *job, verdict of_mean, value *result) {
    if (of_mean != UNSTABLE)
        prefix_text(
            job, result, "reason",
            "No test here shows that the sampled run stays bounded at this step, and noise can "
            "grow even where the averaged update settles.");
    if (of_mean == STABLE)
        prefix_text(job, result, "advice",
                    "Use a decaying step under a global clock, which these stable mean dynamics "
                    "cover, or try this "
                    "one with `rlstab simulate`. --mean asks about the averaged update alone.");
}

verdict check_convex_update(prover *pr) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    if (p->rule->stays_bounded && p->rule->stays_bounded(p)) {
        prover_attempt_sampled(pr, propose_convex_update, nullptr);
        prefix_text(job, pr->result, "reason",
                    "Each sampled update averages the old value with a discounted target, so every "
                    "run stays bounded.");
        return STABLE;
    }
    return UNDECIDED;
}

static void propose_copy(job *, void *found, value *, value *evidence) {
    put_members(evidence, found);
}

/* For Q-learning: STABLE or UNDECIDED. */
static verdict check_by_drift(prover *pr) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    if (!q_samples_describe(p))
        return UNDECIDED;
    value *evidence = value_new(job);
    search_outcome outcome = find_bounded_moments(
        job, p, pr->is_required ? MOST_OPERATIONS : QUICK_OPERATIONS, evidence);
    if (outcome == TOO_LARGE && search_obstacle(job, p, MOST_OPERATIONS) == NOT_FOUND)
        add_note(pr->result, "The test of the sampled run would take more than a few seconds, and "
                             "was left out. `rlstab bound` and --proof on run it.");
    if (outcome != FOUND)
        return UNDECIDED;
    bool is_proved = prover_attempt_sampled(pr, propose_copy, evidence) == STABLE;
    if (!is_proved && p->settings.proof != PROOF_OFF && !pr->was_too_large)
        return UNDECIDED;
    prefix_text(job, pr->result, "reason",
                "A Lyapunov function of the weights falls by more than the noise makes it grow, so "
                "the sampled run's second moments stay bounded; `rlstab bound` gives a figure.");
    return STABLE;
}

verdict check_sampled(prover *pr, const dynamics *mean, verdict of_mean) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    if (check_convex_update(pr) == STABLE) {
        put_moment_growth(job, p, mean, pr->result);
        return STABLE;
    }
    verdict of_moments = p->rule->control ? UNDECIDED : check_moments(pr, mean, of_mean);
    if (of_moments != UNDECIDED)
        return of_moments;
    if (of_mean == STABLE && check_by_drift(pr) == STABLE)
        return STABLE;
    explain_undecided(job, of_mean, pr->result);
    return UNDECIDED;
}
