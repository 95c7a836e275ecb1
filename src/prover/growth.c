/* What the floating-point bounds on a family's growth rest on, as parts of the evidence. */
#include "analysis/divergence.h"
#include "linear/lyapunov.h"
#include "prover/switching.h"

#include <float.h>

enum { POLYNOMIAL_BITS = 512 };

typedef struct finding {
    const family *family;
    const growth_bounds *growth;
    double step;
    double slack; /* relative: how far from an eigenvalue to stay */
} finding;

void put_positive_vector(const family *f, const perron_bounds *perron, value *part) {
    put_text(part, "kind", "positive-vector");
    put_array(part, "vector", perron->upper_vector, f->size);
    double *blocks = put_array(part, "blocks", nullptr, f->size);
    for (size_t i = 0; i < f->size; i++)
        blocks[i] = perron->block[i];
}

void put_quadratic_norm(const family *f, const quadratic_bound *norm, value *part) {
    put_text(part, "kind", "quadratic-norm");
    put_number(part, "rate", norm->upper);
    put_array(part, "transform", norm->transform->entries, f->size * f->size);
    put_array(part, "multipliers", norm->multipliers, f->groups);
}

static void propose_positive_vector(job *, const void *data, value *part) {
    const finding *found = data;
    const growth_bounds *growth = found->growth;
    put_positive_vector(found->family, growth->majorant.block ? &growth->majorant : &growth->perron,
                        part);
}

static void propose_row_sums(job *job, const void *data, value *part) {
    const family *f = ((const finding *)data)->family;
    perron_bounds ones = {.block = NEW(job, uint32_t, f->size),
                          .upper_vector = matrix_ones(family_algebra(f), f->size, 1)->entries};
    put_positive_vector(f, &ones, part);
}

static void propose_extreme_modes(job *, const void *, value *part) {
    put_text(part, "kind", "extreme-modes");
}

static void propose_quadratic_norm(job *, const void *data, value *part) {
    const finding *found = data;
    put_quadratic_norm(found->family, &found->growth->quadratic, part);
}

/* For one mode: (I + step G) / (1 + step rate) is stable at any rate above its own. */
static void propose_lyapunov_norm(job *job, const void *data, value *part) {
    const finding *found = data;
    const family *f = found->family;
    const mode_growth *mode = &found->growth->worst;
    job_require_budget(job, 1e-7 * pow((double)f->size, 3), "a proof at this size");
    algebra doubles = family_algebra(f);
    const matrix *generator = matrix_dense(family_generator(f, mode->policy));
    double scale =
        fmax(fabs(mode->upper), fmax(found->slack * matrix_norm(generator), 1e4 * mode->error));
    double rate = mode->upper + found->slack * scale;
    double shrink = 1 / (1 + found->step * rate);
    const matrix *shifted = matrix_subtract(
        matrix_scale(column_of(doubles, &rate, 1), matrix_identity(doubles, f->size)), generator);
    matrix *form =
        lyapunov_form(matrix_scale(column_of(doubles, &shrink, 1), shifted), found->step);
    put_quadratic_norm(f, &(quadratic_bound){rate, form_factor(form), NEW(job, double, f->groups)},
                       part);
}

static void propose_nonnegative_vector(job *, const void *data, value *part) {
    const finding *found = data;
    put_text(part, "kind", "nonnegative-vector");
    put_array(part, "vector", found->growth->perron.lower_vector, found->family->size);
}

static void propose_avoided_coordinate(job *, const void *data, value *part) {
    const finding *found = data;
    put_text(part, "kind", "avoided-coordinate");
    put_number(part, "coordinate", (double)found->growth->avoided);
}

static void propose_product(job *, const void *data, value *part) {
    const finding *found = data;
    const family *f = found->family;
    const mode_growth *mode = &found->growth->worst;
    put_text(part, "kind", "product");
    put_policy_list(f->first_choice, f->groups, mode->policy, mode->length, part);
    double complex z = mode->eigenvalue;
    double beside = found->slack * fmax(cabs(z), mode->error) + DBL_MIN;
    put_array(part, "near", (double[]){creal(z) + beside, cimag(z)}, 2);
}

static void propose_polynomial(job *job, const void *data, value *part) {
    const ball_family *f = data;
    job_require_budget(job, 1e-9 * pow((double)f->mean->size, 4), "a proof at this size");
    put_text(part, "kind", "characteristic-polynomial");
    put_text(part, "arithmetic", problem_is_rational(f->problem) ? "exact" : "balls");
    put_number(part, "precision", POLYNOMIAL_BITS + 4 * (double)f->mean->size);
}

/* Too near a defective eigenvalue, neither a norm nor a resolvent can be computed. */
static void attempt_with_slack(switching_prover *sp, switching_part which, part_proposal *propose,
                               finding found, double least) {
    const double slacks[] = {least, 1e-6, 1e-3, 0.02, 0.1, 0.5};
    for (size_t k = 0; k < sizeof slacks / sizeof *slacks; k++) {
        found.slack = slacks[k];
        if (switching_attempt(sp, which, propose, &found) || sp->prover->was_too_large)
            return;
    }
}

static void prove_upper(switching_prover *sp, finding found) {
    const growth_bounds *growth = found.growth;
    if (growth->perron.block || found.family->size == 0)
        switching_attempt(sp, UPPER_PART, propose_positive_vector, &found);
    if (found.family->size == 1)
        switching_attempt(sp, UPPER_PART, propose_extreme_modes, nullptr);
    else if (!growth->switches && growth->worst.policy && growth->worst.upper < sp->facts.upper)
        attempt_with_slack(sp, UPPER_PART, propose_lyapunov_norm, found, 1e-10);
    if (growth->quadratic.transform && growth->quadratic.upper < sp->facts.upper)
        switching_attempt(sp, UPPER_PART, propose_quadratic_norm, &found);
}

static void prove_lower(switching_prover *sp, finding found) {
    const growth_bounds *growth = found.growth;
    if (growth->perron.block)
        switching_attempt(sp, LOWER_PART, propose_nonnegative_vector, &found);
    if (growth->overshoots)
        switching_attempt(sp, LOWER_PART, propose_avoided_coordinate, &found);
    if (growth->worst.policy && growth->worst.lower > sp->facts.lower)
        attempt_with_slack(sp, LOWER_PART, propose_product, found, 2 * DBL_EPSILON);
}

void prove_product(switching_prover *sp, const family *f, double step, uint32_t *policies,
                   size_t length) {
    growth_bounds growth = {
        .worst = product_growth_of(sp->prover->proof.job, f, step, policies, length)};
    attempt_with_slack(sp, LOWER_PART, propose_product, (finding){f, &growth, step},
                       2 * DBL_EPSILON);
}

void prove_growth(switching_prover *sp, const family *f, double step, const growth_bounds *growth) {
    finding found = {f, growth, step};
    bool upper_decides = growth->upper < 0; /* and so has the first call on the budget */
    (upper_decides ? prove_upper : prove_lower)(sp, found);
    (upper_decides ? prove_lower : prove_upper)(sp, found);
    if (sp->facts.verdict == UNDECIDED && !growth->switches)
        switching_attempt(sp, LINEAR_PART, propose_polynomial, &sp->family);
    if (sp->facts.verdict != UNDECIDED && sp->facts.upper == INFINITY)
        switching_attempt(sp, UPPER_PART, propose_row_sums, &found);
}
