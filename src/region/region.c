#include "region/region.h"

#include "analysis/over_eta.h"
#include "proof/switching.h"
#include "prover/linear.h"
#include "region/pieces.h"
#include "region/words.h"
#include "rules/average_control.h"

#include <math.h>

static const double USUAL_SEARCH_SECONDS = 3;

typedef struct regions {
    prover *prover;
    finding of_mean, of_run;
    double budget; /* the prover's at the start, which each way to a proof gets afresh */
} regions;

static void propose_pieces(job *job, void *data, value *claim, value *evidence) {
    const regions *r = data;
    put_members(evidence, r->of_mean.evidence);
    put_region_claim(job, r->prover->proof.problem, &r->of_mean.region, &r->of_run, claim,
                     evidence);
}

/* Each piece has been paid for once, so testing them all again needs no budget of its own. */
static void prove_pieces(regions *r) {
    prover *pr = r->prover;
    pr->budget = LONGEST_PROOF_SECONDS;
    pr->was_too_large = pr->proof.settings->proof != PROOF_OFF;
    if (r->of_mean.evidence)
        prover_attempt(pr, propose_pieces, r);
}

static bool covers_by_theorem(regions *r, const char *kind) {
    pieces *all = pieces_new(r->prover, false);
    interval whole = {0, problem_range_top(r->prover->proof.problem), STABLE};
    bool holds = pieces_attempt_theorem(all, kind, whole);
    r->of_mean = pieces_finish(all);
    if (holds)
        prove_pieces(r);
    return holds;
}

static void search_for_pieces(regions *r, finding (*finder)(prover *pr)) {
    prover *pr = r->prover;
    job *job = pr->proof.job;
    if (!settings_given(pr->proof.settings, OPTION_TIME_LIMIT) && !pr->is_required)
        job_set_time_limit(job, USUAL_SEARCH_SECONDS);
    pr->budget = r->budget;
    r->of_mean = finder(pr);
    if (r->of_mean.was_cut_short && count_intervals(&r->of_mean.region, UNDECIDED))
        add_note(pr->result,
                 "The search was cut short; --proof on or a longer --time-limit may leave less "
                 "undecided.");
    prove_pieces(r);
}

static region_method find_mean_region(job *job, const problem *p, regions *r) {
    prover *pr = r->prover;
    if (!leaves_gaps(&r->of_run.region)) {
        r->of_mean = pieces_finish(pieces_new(pr, false));
        prove_pieces(r);
        return BY_RUN_ALONE;
    }
    if (!reference_is_visited(p)) {
        add_note(pr->result, "The reference is not among the pairs that a run keeps taking, so "
                             "nothing ties it to the reward rate; use --reference mean.");
        r->of_mean = pieces_finish(pieces_new(pr, false));
        return BY_PIECES;
    }
    if (covers_by_theorem(r, "discounted-table") || covers_by_theorem(r, "key-matrix"))
        return BY_PIECES;
    if (p->switches && covers_by_theorem(r, "equal-weights"))
        return BY_EQUAL_WEIGHTS;
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    if (p->switches && !has_one_mode(p, mean)) {
        if (p->settings.exact)
            job_fail(job, RLSTAB_BAD_INPUT,
                     "--exact is for linear rules, and %s has a maximum; leave it out",
                     p->rule->name);
        search_for_pieces(r, region_of_switching);
        return BY_PIECES;
    }
    pr->budget = r->budget;
    if (prove_linear_region(pr, mean, &r->of_run, &r->of_mean.region))
        return BY_CROSSINGS;
    if (p->settings.exact)
        job_fail(job, pr->was_too_large ? RLSTAB_TOO_LARGE : RLSTAB_NUMERICAL_FAILURE,
                 "%s: --exact is out of reach: %s; leave it out for a region in floating point",
                 p->model->source, pr->obstacle);
    if (is_differential_table(p) && problem_varied(p) == OPTION_ETA) {
        pencil over_eta = pencil_of_problem(job, p, mean);
        r->of_mean.region = region_of(&over_eta);
        return BY_CROSSINGS;
    }
    search_for_pieces(r, region_by_forms);
    return BY_PIECES;
}

void command_region(job *job, const problem *p, value *result) {
    settings_require(job, &p->settings, OPTION_OVER);
    prover *pr = prover_new(job, p, result);
    regions r = {pr, .budget = pr->budget};
    r.of_run = region_of_sampled_run(pr);
    region_method method = find_mean_region(job, p, &r);
    /* A proof about the mean alone must not replace the run's stretches from floating point. */
    if (!r.of_run.evidence && has_verdicts(&r.of_run.region)) {
        pr->proof.claim = nullptr;
        pr->was_too_large = p->settings.proof != PROOF_OFF;
    }
    region answer =
        put_stretches(job, p, &r.of_mean.region, &r.of_run.region, pr->proof.claim, result);
    explain_region(job, p, &answer, &r.of_mean.region, method, result);
    prover_finish(pr);
}
