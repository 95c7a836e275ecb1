/* A quadratic form as evidence for a linear rule. */
#include "algebra/dense.h"
#include "algebra/scalar.h"
#include "proof/kinds.h"
#include "proof/pieces.h"
#include "proof/switching.h"

#include <math.h>

const dynamics *linear_dynamics(const proof *p, algebra algebra) {
    /* Any evidence costs at least this, and the dense matrices alone would take long to build. */
    double size = fmin((double)p->problem->chain->state_count, (double)p->problem->features.count);
    size = p->problem->rule->is_custom ? (double)p->problem->features.count : size;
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
    mean->recurrent = nullptr;
    return mean;
}

matrix *form_decrease(const matrix *form, const matrix *a, const matrix *b, const matrix *step,
                      const matrix *growth) {
    const matrix *pushed = matrix_multiply(form, b);
    const matrix *sum = matrix_add(pushed, a == b ? pushed : matrix_multiply(form, a));
    if (!scalar_is_zero(step->algebra, step->entries))
        sum =
            matrix_subtract(sum, matrix_scale(step, matrix_multiply(matrix_transpose(a), pushed)));
    const matrix *half = matrix_of_number(form->algebra, (number){0.5, nullptr});
    sum = matrix_add(matrix_scale(half, sum), matrix_scale(growth, form));
    return matrix_add(sum, matrix_transpose(sum));
}

/* Q > 0 makes x'Sx fall along every trajectory. With S > 0 that is stability. A start with
 * x'Sx < 0 moves off at a rate above `growth`. */
verdict verdict_of_form(const proof *p, const matrix *const *ends, size_t count) {
    algebra balls = evidence_balls(p);
    size_t n = ends[0]->rows;
    bool claims_growth = rlstab_get(p->evidence, "direction");
    matrix *given = evidence_matrix(p, p->evidence, claims_growth ? "form" : "factor", balls, n, n);
    matrix *form = claims_growth ? matrix_add(given, matrix_transpose(given))
                                 : matrix_multiply(matrix_transpose(given), given);
    const matrix *step = problem_parameter(balls, p->problem, OPTION_STEP_SIZE);
    const matrix *growth = claims_growth && rlstab_get(p->evidence, "growth")
                               ? evidence_matrix(p, p->evidence, "growth", balls, 1, 1)
                               : matrix_zeros(balls, 1, 1);
    require(p, arb_is_nonnegative(growth->entries), "the form's `growth` is negative");
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < (arb_is_zero(step->entries) ? i + 1 : count); j++)
            require(p,
                    surely_positive_definite(form_decrease(form, ends[i], ends[j], step, growth)),
                    "the form does not fall along every trajectory");
    if (!claims_growth)
        return STABLE;
    matrix *direction = evidence_matrix(p, p->evidence, "direction", balls, n, 1);
    matrix *level = matrix_multiply(matrix_transpose(direction), matrix_multiply(form, direction));
    require(p, arb_is_negative(matrix_entry(level, 0)),
            "the form is not negative in the given direction");
    return UNSTABLE;
}

verdict by_lyapunov_form(const proof *p) {
    const dynamics *mean = linear_dynamics(p, evidence_balls(p));
    return verdict_of_form(p, (const matrix *[]){dynamics_matrix(mean, p->problem->settings.eta)},
                           1);
}
