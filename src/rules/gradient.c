#include "rules/gradient.h"

/* h stays in the span of the visited features, which has coordinates of its own. */
dynamics *gradient_dynamics(algebra algebra, const problem *p, bool corrects) {
    const chain *c = p->chain;
    td_error error = state_error(algebra, p, true);
    feature_span span = feature_span_of(algebra, &p->features, c->states, c->state_count);
    const matrix *features = feature_matrix(algebra, &p->features, c->states, c->state_count);
    const matrix *guess = matrix_scale_rows(error.weights, matrix_multiply(features, span.basis));
    const matrix *pushed_back =
        matrix_scale(problem_parameter(algebra, p, OPTION_DISCOUNT), error.next_features);
    if (!corrects)
        pushed_back = matrix_subtract(pushed_back, error.features);

    dynamics *mean = follow_uncentred(p, &error, mean_trace(p, &error, error.weights));
    if (!corrects) {
        mean->base = matrix_empty(algebra, mean->size, mean->size);
        mean->drive = matrix_zeros(algebra, mean->size, 1);
    }
    const matrix *eta = problem_parameter(algebra, p, OPTION_ETA);
    const matrix *regressors =
        matrix_scale(eta, matrix_transpose(matrix_pick_columns(features, span.pivots, span.rank)));
    const matrix *decay =
        matrix_scale(matrix_scale(eta, problem_parameter(algebra, p, OPTION_REGULARIZATION)),
                     matrix_identity(algebra, span.rank));
    mean->base =
        matrix_blocks(mean->base, matrix_multiply(matrix_transpose(pushed_back), guess),
                      matrix_multiply(regressors, matrix_scale_rows(error.weights, error.slope)),
                      matrix_add(matrix_multiply(regressors, guess), decay));
    mean->drive = matrix_dense(matrix_stack(
        mean->drive,
        matrix_multiply(regressors, matrix_scale_rows(error.weights, error.constant))));
    add_coordinates(mean, span.rank);
    return mean;
}
