/* `jsr`: bounds on the joint spectral radius of a listed set. */
#include "commands/command.h"
#include "figure/pictures.h"
#include "jsr/engine.h"
#include "prover/prover.h"

#include <math.h>

static void put_summary(job *job, const settings *s, const jsr_answer *answer, value *result) {
    char lower[SHORTEST_SIZE];
    char upper[SHORTEST_SIZE];
    jsr_bounds bounds = answer->bounds;
    shortest_decimal(bounds.lower, lower);
    if (!isfinite(bounds.upper))
        put_text(result, "summary", "the joint spectral radius is at least %s", lower);
    else if (bounds.lower == bounds.upper)
        put_text(result, "summary", "the joint spectral radius is %s", lower);
    else
        put_text(result, "summary", "the joint spectral radius is between %s and %s", lower,
                 shortest_decimal(bounds.upper, upper));
    static const char *const CAUSES[] = {
        [JSR_OUT_OF_TIME] = "the time limit was reached; a longer --time-limit may narrow them",
        [JSR_CANCELLED] = "the search was interrupted",
        [JSR_EXHAUSTED] = "no method can narrow them further"};
    if (answer->ending != JSR_DONE)
        add_note(result, "The bounds hold, but are not within the tolerance of %s: %s.",
                 number_text(job, s->tolerance), CAUSES[answer->ending]);
}

void command_jsr(job *job, const settings *s, const tensor *matrices, value *result) {
    value *parts = value_new(job);
    value *claim = put_object(parts, "claim");
    prover *pr = prover_for_matrices(job, s, matrices, result);
    ball_set set = ball_set_of_tensor(job, matrices);
    jsr_answer answer = jsr_solve(job, &set, (jsr_goal){.tolerance = s->tolerance});

    put_number(claim, "lower", answer.bounds.lower);
    put_number(claim, "upper", answer.bounds.upper);
    put_copy(claim, "product", answer.product);
    put_boolean(claim, "proved", true);
    put_parameters(job, put_object(claim, "parameters"), s);
    prover_accept(pr, claim, answer.evidence);

    put_boolean(result, "within_tolerance", answer.ending == JSR_DONE);
    put_number(result, "vertices", (double)answer.vertices);
    put_number(result, "linear_programs", (double)answer.linear_programs);
    put_list(result, "notes");
    put_summary(job, s, &answer, result);
    value *material = figure_material(s, result);
    if (material)
        put_copy(material, "rounds", answer.rounds);
    if (material && matrices->shape[1] == 2)
        put_copy(material, "evidence", answer.evidence);
}
