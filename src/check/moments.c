/* `check` for a linear rule at a constant step: the exact test of the run's second moments. */
#include "prover/moments.h"
#include "check/parts.h"

#include <math.h>

/* In multiplications, of which a core does about 1e10 a second. */
static const double VERDICT_WORK = 2e11, FIGURE_WORK = 4e10, EXTRA_WORK = 2e9;

static void propose_forms(job *job, void *data, value *, value *evidence) {
    const probe *found = data;
    require_affordable_moments(job, found->moments, 1);
    put_text(evidence, "kind", "second-moment-forms");
    put_moment_precision(evidence, found->moments);
    put_knot(evidence, found);
    put_signs(evidence, found);
}

/* Returns it in words, to follow a verb. */
static const char *put_growth(job *job, const moment_growth *g, double step, value *result) {
    double excess = step * g->shift;
    if (!g->is_sharp) {
        if (isfinite(excess) && excess != 0)
            put_number(result, "second_moment_growth_at_most", 1 + excess);
        return "";
    }
    put_number(result, "second_moment_growth", fmax(1 + excess, 0));
    if (fabs(excess) > 0.1)
        return job_format(job, ", by a factor of %.6g a step", fmax(1 + excess, 0));
    return job_format(job, ", by a factor of e every %.3g steps", 1 / fabs(log1p(excess)));
}

/* Rounded down to the digits that are sure, so that the printed step is safe. */
static double rounded_down(double step) {
    double unit = pow(10, floor(log10(step)) - 5);
    return floor(step / unit * (1 - 1e-7)) * unit;
}

/* An edge is where the probes seem to change, which cancellation may have moved. */
static bool is_confirmed(const moment_path *path, const moment_edge *edge) {
    return edge->is_sharp &&
           (edge->inside->verdict == STABLE ||
            path_probe(path, edge->at * (1 - 1e-7), edge->inside, nullptr)->verdict == STABLE);
}

static double last_sure_step(const moment_cover *cover) {
    size_t last = 0;
    while (last + 1 < cover->count && cover->knots[last + 1]->verdict == STABLE)
        last++;
    return cover->knots[last]->at;
}

static void advise_on_step(job *job, const moments *m, probe *hint, value *result) {
    *m->work = FIGURE_WORK;
    moment_path path = {m, .varies = ALONG_STEP};
    safe_steps safe = first_stable_steps(&path, hint);
    if (!safe.cover.count) {
        prefix_text(job, result, "advice",
                    "The mean ODE is stable, so try a much shorter or a decaying step.");
        return;
    }
    bool is_sharp = is_confirmed(&path, &safe.edge);
    double end = is_sharp ? safe.edge.at : last_sure_step(&safe.cover);
    put_number(result, is_sharp ? "largest_safe_step" : "largest_safe_step_at_least", end);
    put_text(result, "advice",
             "Every step up to %.6g keeps the second moments bounded%s. The noise is large near "
             "that end, so stay well below it.",
             rounded_down(end), is_sharp ? "" : ", and some longer ones may");
}

static void explain(job *job, const problem *p, const moment_growth *g, verdict of_run,
                    verdict of_mean, const char *rate, value *result) {
    const char *reason =
        of_run == STABLE
            ? job_format(job,
                         "The sampled run stays bounded%s: the mean square of the difference "
                         "between two runs on the same samples shrinks%s.",
                         stability_proviso(job, p), rate)
        : of_run == UNSTABLE
            ? job_format(
                  job, "From some start the sampled run's mean square grows without bound%s%s.",
                  rate,
                  g->evidence && g->evidence->moments->part[g->evidence->part]->is_transient
                      ? ", through runs that linger in states which all runs leave in the end"
                      : "")
            : "The test of the sampled run's second moments did not decide: their growth is within "
              "rounding of 1, or the test needs more work than it is allowed.";
    prefix_text(job, result, "reason", reason);
    if (of_run == UNSTABLE && of_mean == STABLE)
        add_note(result, "Rare large errors can make a mean square grow while most runs still "
                         "look calm, so a simulation with few seeds may not show it.");
    if (of_run == STABLE && of_mean != STABLE)
        put_text(result, "advice",
                 "On a trajectory the order of the states matters, and the averaged update leaves "
                 "it out. Do not count on shorter steps being stable too: `rlstab region --over "
                 "step-size` shows which are.");
}

void put_moment_growth(job *job, const problem *p, const dynamics *mean, value *result) {
    double work = EXTRA_WORK, size = (double)mean->size;
    if (moments_obstacle(job, p, mean) || (double)p->chain->state_count * size * size > 4e4)
        return;
    const moments *m = moments_of_problem(p, mean, &work);
    if (!m || !m->count)
        return;
    moment_growth g = moments_growth(m, problem_constant_step(p), work);
    if (g.verdict == STABLE)
        put_growth(job, &g, problem_constant_step(p), result);
}

verdict check_moments(prover *pr, const dynamics *mean, verdict of_mean) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    const char *obstacle = moments_obstacle(job, p, mean);
    double work = VERDICT_WORK, step = problem_constant_step(p);
    const moments *m = obstacle ? nullptr : moments_of_problem(p, mean, &work);
    if (!m) {
        add_note(pr->result, "The sampled run was not tested exactly, since %s.",
                 obstacle ? obstacle : "its updates overflow");
        return UNDECIDED;
    }
    moment_growth g = moments_growth(m, step, FIGURE_WORK);
    verdict proved = g.evidence ? prover_attempt_sampled(pr, propose_forms, g.evidence) : UNDECIDED;
    /* Forms that the checker has rejected show that floating point was not to be trusted. */
    bool is_untested = p->settings.proof == PROOF_OFF || pr->was_too_large;
    verdict of_run = is_untested ? g.verdict : proved;
    if (!m->count) /* no weight ever moves, as the reason already says */
        return of_run;
    const char *rate = of_run == UNDECIDED ? "" : put_growth(job, &g, step, pr->result);
    explain(job, p, &g, of_run, of_mean, rate, pr->result);
    if (of_run != STABLE && ode_is_stable(p, mean))
        advise_on_step(job, m, g.evidence, pr->result);
    return of_run;
}
