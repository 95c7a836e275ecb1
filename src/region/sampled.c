/* The stretches of a region that are decided for the sampled run itself. */
#include "region/pieces.h"

finding region_of_sampled_run(prover *pr) {
    pieces *all = pieces_new(pr, true);
    const problem *p = pr->proof.problem;
    if (question_asked(p) != SAMPLED_QUESTION)
        return pieces_finish(all);
    pieces_attempt_theorem_below(all, "convex-update");
    return p->rule->control ? pieces_finish(all) : region_by_moments(all);
}
