/* The stretches of a region that are decided for the sampled run itself. */
#include "commands/pieces.h"

finding region_of_sampled_run(prover *pr) {
    pieces *all = pieces_new(pr, true);
    if (question_asked(pr->proof.problem) == SAMPLED_QUESTION)
        pieces_attempt_theorem_below(all, "convex-update");
    return pieces_finish(all);
}
