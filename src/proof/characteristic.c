#include "proof/characteristic.h"

#include "algebra/dense.h"
#include "algebra/polynomial.h"
#include "proof/hurwitz.h"
#include "proof/kinds.h"

#include <stdlib.h>

static const number ZERO = {0, nullptr}, ONE = {1, nullptr};

/* The step, or nullptr for the ODE. */
static fmpq *step_of(const proof *p) {
    const schedule *steps = &p->problem->settings.step_size;
    fmpq *step = schedule_is_constant(steps) ? new_fmpq(p->job, 1) : nullptr;
    if (step)
        rational_from_number(step, steps->scale);
    return step;
}

/* A root z stands for the eigenvalue 1 + step z of the update, which is inside the unit circle just
 * if s is left of the axis, where z = 2 s / (step (1 - s)). Denominators are cleared. */
static void map_circle_to_axis(const proof *p, arb_poly_t q, slong degree, slong precision) {
    const fmpq *step = step_of(p);
    if (!step)
        return;
    arb_poly_struct *above = new_arb_poly(p->job, 5);
    arb_poly_struct *below = above + 1, *power = above + 2, *sum = above + 3, *term = above + 4;
    arb_ptr c = new_arb(p->job, 1);
    arb_set_fmpz(c, fmpq_denref(step));
    arb_mul_2exp_si(c, c, 1);
    arb_poly_set_coeff_arb(above, 1, c);
    arb_set_fmpz(c, fmpq_numref(step));
    arb_poly_set_coeff_arb(below, 0, c);
    arb_neg(c, c);
    arb_poly_set_coeff_arb(below, 1, c);
    arb_poly_one(power);
    for (slong k = degree; k >= 0; k--) {
        arb_poly_get_coeff_arb(c, q, k);
        arb_poly_scalar_mul(term, power, c, precision);
        arb_poly_mul(sum, sum, above, precision);
        arb_poly_add(sum, sum, term, precision);
        arb_poly_mul(power, power, below, precision);
    }
    arb_poly_swap(q, sum);
}

fmpz_poly_struct *integers_of(const proof *p, const arb_poly_t exact) {
    fmpz_poly_struct *integers = new_fmpz_poly(p->job, 1);
    if (!arb_poly_get_unique_fmpz_poly(integers, exact))
        job_fail(p->job, RLSTAB_NUMERICAL_FAILURE, "an exact polynomial was rounded");
    return integers;
}

static slong exact_precision_for(const proof *p, const fmpz_poly_t q, slong degree) {
    const fmpq *step = step_of(p);
    slong bits =
        labs(fmpz_poly_max_bits(q)) + (step ? degree * ((slong)fmpq_height_bits(step) + 2) : 0);
    job_charge(p->job, 1e-10 * (double)degree * (double)degree * (double)bits,
               "exact polynomial arithmetic");
    return 2 * bits + 256;
}

static arb_poly_struct *exactly_on_axis(const proof *p, const fmpz_poly_t q, slong degree) {
    slong precision = exact_precision_for(p, q, degree);
    arb_poly_struct *mapped = new_arb_poly(p->job, 1);
    arb_poly_set_fmpz_poly(mapped, q, precision);
    map_circle_to_axis(p, mapped, degree, precision);
    return mapped;
}

static verdict verdict_of_factor(const proof *p, const fmpz_poly_t q) {
    slong degree = fmpz_poly_degree(q);
    return exact_verdict(p->job, integers_of(p, exactly_on_axis(p, q, degree)), degree,
                         evidence_balls(p).precision);
}

static bool is_exact(const proof *p) {
    bool exact = word_of(p, p->evidence, "arithmetic", (const char *[]){"balls", "exact"}, 2);
    require(p, !exact || problem_is_rational(p->problem),
            "the weights are irrational, so the arithmetic cannot be exact");
    return exact;
}

/* Balls cannot see the zero eigenvalues of several classes, so the graph says how many to drop. */
static slong permanent_zeros(const dynamics *mean) {
    return mean->recurrent && mean->recurrent->count > 1 ? (slong)mean->recurrent->count - 1 : 0;
}

static arb_poly_struct *enclosed_on_axis(const proof *p, const dynamics *mean, number eta) {
    arb_poly_struct *q = ball_characteristic(dynamics_matrix(mean, eta));
    arb_poly_shift_right(q, q, permanent_zeros(mean));
    if (eta.value == 0 && mean->recurrent && mean->recurrent->count) /* base has one more */
        arb_poly_set_coeff_si(q, 0, 0);
    map_circle_to_axis(p, q, arb_poly_degree(q), mean->base->algebra.precision);
    return q;
}

verdict by_characteristic_polynomial(const proof *p) {
    number eta = p->problem->settings.eta;
    if (is_exact(p)) {
        const dynamics *mean = linear_dynamics(p, (algebra){p->job, RATIONALS, 0});
        fmpz_poly_struct *q = new_fmpz_poly(p->job, 1);
        fmpq_poly_get_numerator(q, exact_characteristic(dynamics_matrix(mean, eta)));
        return verdict_of_factor(p, q);
    }
    algebra balls = evidence_balls(p);
    const dynamics *mean = linear_dynamics(p, balls);
    slong zeros = permanent_zeros(mean);
    slong size = (slong)(mean->quotient ? mean->quotient->rows : mean->size);
    verdict rest =
        ball_verdict(p->job, enclosed_on_axis(p, mean, eta), size - zeros, balls.precision);
    return verdict_of_product(rest, zeros ? MARGINAL : STABLE);
}

static const dynamics *rank_one_dynamics(const proof *p, algebra algebra) {
    const dynamics *mean = linear_dynamics(p, algebra);
    require(p, mean->left && problem_varied(p->problem) == OPTION_ETA,
            "eta's term does not have rank one");
    return mean;
}

static characteristic exact_family(const proof *p, const fmpq_poly_struct *given, size_t count) {
    fmpz_poly_struct *terms = new_fmpz_poly(p->job, count + 1), *common = terms + count;
    fmpz *scale = new_fmpz(p->job, 2), *share = scale + 1;
    fmpz_one(scale);
    for (size_t j = 0; j < count; j++)
        fmpz_lcm(scale, scale, fmpq_poly_denref(given + j));
    for (size_t j = 0; j < count; j++) {
        fmpq_poly_get_numerator(terms + j, given + j);
        fmpz_divexact(share, scale, fmpq_poly_denref(given + j));
        fmpz_poly_scalar_mul_fmpz(terms + j, terms + j, share);
        fmpz_poly_gcd(common, common, terms + j);
    }
    characteristic c = {verdict_of_factor(p, common), new_arb_poly(p->job, count), count,
                        fmpz_poly_degree(terms) - fmpz_poly_degree(common),
                        evidence_balls(p).precision};
    for (size_t j = 0; j < count; j++) {
        fmpz_poly_div(terms + j, terms + j, common);
        c.exact_precision =
            FLINT_MAX(c.exact_precision, exact_precision_for(p, terms + j, c.degree));
        arb_poly_swap(c.terms + j, exactly_on_axis(p, terms + j, c.degree));
    }
    return c;
}

static characteristic exact_over_eta(const proof *p) {
    const dynamics *mean = rank_one_dynamics(p, (algebra){p->job, RATIONALS, 0});
    fmpq_poly_struct *terms = new_fmpq_poly(p->job, 2);
    fmpq_poly_swap(terms, exact_characteristic(mean->base));
    fmpq_poly_sub(terms + 1, exact_characteristic(dynamics_matrix(mean, ONE)), terms);
    return exact_family(p, terms, 2);
}

/* The determinant is affine in eta, since eta's term has rank one. */
characteristic characteristic_over_eta(const proof *p) {
    if (is_exact(p))
        return exact_over_eta(p);
    algebra balls = evidence_balls(p);
    const dynamics *mean = rank_one_dynamics(p, balls);
    slong zeros = permanent_zeros(mean);
    characteristic c = {zeros ? MARGINAL : STABLE, new_arb_poly(p->job, 2), 2,
                        (slong)mean->size - zeros, balls.precision};
    arb_poly_swap(c.terms, enclosed_on_axis(p, mean, ZERO));
    arb_poly_sub(c.terms + 1, enclosed_on_axis(p, mean, ONE), c.terms, balls.precision);
    return c;
}

characteristic characteristic_over_parameter(const proof *given) {
    proof fixed = *given, *p = &fixed;
    algebra algebra = is_exact(p) ? (struct algebra){p->job, RATIONALS, 0} : evidence_balls(p);
    const matrix *rows = varying_characteristic(p, algebra);
    if (problem_varied(p->problem) == OPTION_STEP_SIZE) { /* no circle is left to map */
        problem *stepless = job_copy(p->job, p->problem, 1, sizeof *stepless);
        stepless->settings.step_size = (schedule){};
        p->problem = stepless;
    }
    if (algebra.field == RATIONALS) {
        fmpq_poly_struct *terms = new_fmpq_poly(p->job, rows->rows);
        for (size_t k = 0; k < matrix_stored(rows); k++)
            fmpq_poly_set_coeff_fmpq(terms + k / rows->columns, (slong)(k % rows->columns),
                                     matrix_entry(rows, k));
        return exact_family(p, terms, rows->rows);
    }
    characteristic c = {STABLE, new_arb_poly(p->job, rows->rows), rows->rows,
                        (slong)rows->columns - 1, algebra.precision};
    for (size_t k = 0; k < matrix_stored(rows); k++)
        arb_poly_set_coeff_arb(c.terms + k / rows->columns, (slong)(k % rows->columns),
                               matrix_entry(rows, k));
    for (size_t j = 0; j < c.term_count; j++)
        map_circle_to_axis(p, c.terms + j, c.degree, c.precision);
    return c;
}

verdict characteristic_verdict(job *job, const characteristic *c, const arb_t t) {
    job_charge(job, (double)c->term_count * (double)c->degree * ball_scaling_seconds(c->precision),
               "Routh's test");
    job_mark_t mark = job_mark(job);
    arb_poly_struct *member = new_arb_poly(job, 1);
    sum_of_terms(member, c->terms, c->term_count, t, c->precision);
    verdict found = ball_verdict(job, member, c->degree, c->precision);
    job_release(job, mark);
    return verdict_of_product(c->common, found);
}

fmpz_poly_struct *characteristic_boundary(const proof *p, const characteristic *c) {
    fmpz_poly_struct *terms = new_fmpz_poly(p->job, c->term_count);
    for (size_t j = 0; j < c->term_count; j++)
        fmpz_poly_swap(terms + j, integers_of(p, c->terms + j));
    return boundary_polynomial(p->job, terms, c->term_count, c->degree);
}
