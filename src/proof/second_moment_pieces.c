/* The second moments throughout a piece of a region. Each outcome's M is affine in the parameter,
 * so the fall of the forms is a polynomial, which a few of its values determine. */
#include "proof/pieces.h"
#include "proof/second_moment.h"

#include <math.h>

/* Rows of weights that turn those values into coefficients, each of which must be positive. */
enum { MOST_VALUES = 4 };
typedef double weight_row[MOST_VALUES];
/* Bernstein's, of a cubic from its values at 0, 1/3, 2/3 and 1. */
static const weight_row CUBIC[] = {{1, 0, 0, 0}, {-5, 18, -9, 2}, {2, -9, 18, -5}, {0, 0, 0, 1}};
/* Of the powers of t - 1, in a quadratic from its values at 1, 2 and 3. */
static const weight_row QUADRATIC[] = {{1, 0, 0}, {-3, 4, -1}, {1, -2, 1}};

static matrix *constant(algebra balls, double value) {
    return matrix_of_number(balls, (number){value, nullptr});
}

static void require_coefficient(const proof *p, const jump_system *system, const double *weights,
                                matrix **const *falls, size_t count) {
    job_mark_t mark = job_mark(p->job);
    algebra balls = system->decay->algebra;
    matrix **sums = NEW(p->job, matrix *, system->nodes);
    for (size_t node = 0; node < system->nodes; node++) {
        sums[node] = matrix_zeros(balls, system->size, system->size);
        for (size_t k = 0; k < count; k++)
            sums[node] =
                matrix_add(sums[node], matrix_scale(constant(balls, weights[k]), falls[k][node]));
    }
    require_falling(p, system, sums);
    job_release(p->job, mark);
}

static number thirds_along(job *job, piece range, slong thirds) {
    fmpq *low = new_fmpq(job, 2), *high = low + 1;
    rational_from_number(low, range.lower);
    rational_from_number(high, range.upper);
    fmpq_sub(high, high, low);
    fmpq *share = new_fmpq(job, 1);
    fmpq_set_si(share, thirds, 3);
    fmpq_addmul(low, share, high);
    return number_from_rational(job, low);
}

static matrix *blend(const matrix *low, const matrix *high, size_t thirds) {
    const matrix *third = matrix_of_number(low->algebra, (number){1.0 / 3, "1/3"});
    const matrix *share = matrix_scale(constant(low->algebra, (double)thirds), third);
    return matrix_dense(matrix_add(low, matrix_scale(share, matrix_subtract(high, low))));
}

/* At step 0 a form that all nodes share does not fall or rise at all, if no run can leave. */
static matrix *forms_at_zero(const jump_system *system, const matrix *forms) {
    matrix *kept = matrix_zeros(forms->algebra, system->nodes + 1, 1);
    arb_set_ui(matrix_entry(kept, system->nodes), !system->is_transient);
    return matrix_scale_rows(kept, forms);
}

static verdict across_segment(const proof *p, piece range) {
    algebra balls = evidence_balls(p);
    bool is_step = problem_varied(p->problem) == OPTION_STEP_SIZE;
    bool from_zero = is_step && range.lower.value == 0;
    jump_parts parts[MOST_VALUES];
    const matrix *steps[MOST_VALUES];
    for (size_t k = 0; k < MOST_VALUES; k++) {
        const problem *at = proof_at(p, thirds_along(p->job, range, (slong)k)).problem;
        parts[k] = is_step && k ? parts[0] : moment_systems(p, at);
        steps[k] = problem_parameter(balls, at, OPTION_STEP_SIZE);
    }
    moment_claim claim = moment_claim_of(p, p->evidence, parts);
    const value *high = member_of(p, p->evidence, "high");
    const value *low = from_zero ? high : member_of(p, p->evidence, "low");
    const matrix *low_excess = from_zero ? constant(balls, 0) : knot_excess(p, low, claim, balls);
    const matrix *high_excess = knot_excess(p, high, claim, balls);
    for (size_t part = claim.first_part; part < claim.end_part; part++) {
        const jump_system *system = parts[0].part + part;
        const matrix *last = moment_forms(p, knot_part(p, high, claim, part), system);
        const matrix *first = from_zero ? forms_at_zero(system, last)
                                        : moment_forms(p, knot_part(p, low, claim, part), system);
        matrix **falls[MOST_VALUES];
        for (size_t k = 0; k < MOST_VALUES; k++)
            falls[k] = moment_falls(parts[k].part + part, steps[k],
                                    blend(low_excess, high_excess, k), blend(first, last, k));
        for (size_t k = from_zero; k < MOST_VALUES; k++)
            require_coefficient(p, system, CUBIC[k], falls, MOST_VALUES);
        require_signs(p, p->evidence, claim, system, last);
    }
    return claim.verdict;
}

/* At t times the lower end, with the same forms and t^2 times the rate. With one node the steps
 * whose moments do not grow form an interval from 0, so the lower end alone decides. */
static verdict beyond_step(const proof *p, number lower) {
    require(p, problem_varied(p->problem) == OPTION_STEP_SIZE,
            "only a piece of step sizes can reach to infinity");
    algebra balls = evidence_balls(p);
    jump_parts parts = moment_systems(p, p->problem);
    moment_claim claim = moment_claim_of(p, p->evidence, &parts);
    require(p, claim.verdict == UNSTABLE, "only an unstable piece can reach to infinity");
    const jump_system *system = parts.part + claim.first_part;
    const value *low = member_of(p, p->evidence, "low");
    const matrix *forms = moment_forms(p, knot_part(p, low, claim, claim.first_part), system);
    const matrix *rate = matrix_add(constant(balls, 1), knot_excess(p, low, claim, balls));
    size_t count = system->nodes == 1 ? 1 : 3;
    matrix **falls[3];
    for (size_t k = 0; k < count; k++) {
        const matrix *t = constant(balls, (double)k + 1);
        falls[k] = moment_falls(
            system, matrix_scale(t, matrix_of_number(balls, lower)),
            matrix_subtract(matrix_scale(t, matrix_scale(t, rate)), constant(balls, 1)), forms);
    }
    for (size_t k = 0; k < count; k++)
        require_coefficient(p, system, QUADRATIC[k], falls, count);
    require_signs(p, p->evidence, claim, system, forms);
    return UNSTABLE;
}

verdict piece_by_second_moments(const proof *p, piece range) {
    return isinf(range.upper.value) ? beyond_step(p, range.lower) : across_segment(p, range);
}
