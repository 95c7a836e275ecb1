/* A quadratic form as evidence for a linear rule. */
#include "algebra/dense.h"
#include "proof/kinds.h"
#include "proof/switching.h"

#include <math.h>

const dynamics *linear_dynamics(const proof *p, algebra algebra) {
    /* Any evidence costs at least this, and the dense matrices alone would take long to build. */
    double size = fmin((double)p->problem->chain->state_count, (double)p->problem->features.count);
    double product = algebra.field == BALLS ? ball_product_seconds(algebra.precision) / 4 : 0;
    job_require_budget(p->job, fmax(2e-8, product) * size * size * size, "a proof at this size");
    /* FLINT aborts when memory runs out, and about twenty matrices are held at once. */
    job_require_memory(p->job, 20 * size * size * (64 + (double)algebra.precision / 8),
                       "a proof at this size");
    dynamics *mean = problem_dynamics(algebra, p->problem);
    if (!p->problem->switches)
        return mean;
    require(p, has_one_mode(p->problem, mean), "this kind of evidence is for linear rules");
    dynamics_fix_policy(mean);
    mean->recurrent = NULL;
    if (!mean->left)
        mean->left = mean->right = matrix_zeros(algebra, mean->size, 1);
    return mean;
}

/* With A x = m x, x* Q x = (2 Re m - step |m|^2) x* S x, and the bracket is positive just where the
 * mode decays. So Q > 0 makes as many modes grow as S has negative eigenvalues. */
verdict by_lyapunov_form(const proof *p) {
    algebra balls = evidence_balls(p);
    const settings *s = &p->problem->settings;
    matrix *a = dynamics_matrix(linear_dynamics(p, balls), s->eta);
    size_t n = a->rows;
    bool claims_growth = rlstab_get(p->evidence, "direction");
    matrix *given = evidence_matrix(p, p->evidence, claims_growth ? "form" : "factor", balls, n, n);
    matrix *form = claims_growth ? matrix_add(given, matrix_transpose(given))
                                 : matrix_multiply(matrix_transpose(given), given);
    matrix *half = matrix_multiply(form, a);
    matrix *decrease = matrix_add(half, matrix_transpose(half));
    if (schedule_is_constant(&s->step_size))
        decrease =
            matrix_subtract(decrease, matrix_scale(matrix_of_number(balls, s->step_size.scale),
                                                   matrix_multiply(matrix_transpose(a), half)));
    require(p, surely_positive_definite(decrease), "the form does not fall along every trajectory");
    if (!claims_growth)
        return STABLE;
    matrix *direction = evidence_matrix(p, p->evidence, "direction", balls, n, 1);
    matrix *level = matrix_multiply(matrix_transpose(direction), matrix_multiply(form, direction));
    require(p, arb_is_negative(matrix_entry(level, 0)),
            "the form is not negative in the given direction");
    return UNSTABLE;
}
