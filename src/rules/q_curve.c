#include "rules/q_curve.h"

#include "algebra/scalar.h"

enum { PRECISION = 192 };

/* The quotient of two 1 x 1 matrices, at least 0. */
static double upper_quotient(const matrix *a, const matrix *b) {
    algebra algebra = a->algebra;
    void *quotient = scalars_new(algebra, 1);
    scalar_div(algebra, quotient, a->entries, b->entries);
    if (algebra.field == DOUBLES)
        return isnan(*(double *)quotient) ? INFINITY : fmax(*(double *)quotient, 0);
    arf_struct *end = arb_midref(new_arb(algebra.job, 1));
    arb_get_ubound_arf(end, quotient, algebra.precision);
    return arb_is_finite(quotient) ? fmax(arf_get_d(end, ARF_RND_CEIL), 0) : INFINITY;
}

static double lower_end(const matrix *m) {
    if (m->algebra.field == DOUBLES)
        return *matrix_doubles(m);
    arf_struct *end = arb_midref(new_arb(m->algebra.job, 1));
    arb_get_lbound_arf(end, m->entries, m->algebra.precision);
    return arf_get_d(end, ARF_RND_FLOOR);
}

static matrix *exactly(algebra algebra, double x) {
    matrix *m = matrix_zeros(algebra, 1, 1);
    if (algebra.field == DOUBLES)
        *matrix_doubles(m) = x;
    else
        arb_set_d(m->entries, x);
    return m;
}

/* V >= -slack, so V + slack is not negative, and its inequality survives a smaller shrink. */
q_curve q_curve_of_drift(const q_samples *t, const q_drift *d, const q_constants *c) {
    double shrink = fmin(fmax(lower_end(matrix_multiply(c->step, c->rate)), 0), 1);
    const matrix *gain =
        matrix_multiply(c->step, matrix_add(c->source, matrix_multiply(c->rate, c->slack)));
    return (q_curve){
        .initial = upper_quotient(matrix_add(q_drift_initial(t, d), c->slack), c->scale),
        .level = upper_quotient(gain, matrix_multiply(exactly(t->algebra, shrink), c->scale)),
        .shrink = shrink};
}

double q_curve_offset(job *job, const q_constants *c) {
    double square = upper_quotient(matrix_add(c->source, matrix_multiply(c->rate, c->slack)),
                                   matrix_multiply(c->rate, c->scale));
    return nextafter(q_curve_at(job, &(q_curve){.initial = square}, 0), square > 0 ? INFINITY : 0);
}

static void include_in(arb_t low, arb_t high, const arb_t x) {
    arb_min(low, low, x, PRECISION);
    arb_max(high, high, x, PRECISION);
}

static double printable_bound(job *job, const arb_t x) {
    if (!arb_is_finite(x))
        return INFINITY;
    arf_struct *end = arb_midref(new_arb(job, 1));
    arb_get_ubound_arf(end, x, PRECISION);
    if (arf_sgn(end) > 0 && arf_cmp_2exp_si(end, -1000) < 0) /* its fraction would be vast */
        return 0x1p-999;
    fmpq *exact = new_fmpq(job, 1);
    arf_get_fmpq(exact, end);
    return rational_bound(exact, ARF_RND_CEIL);
}

q_curve q_curve_of_interval(job *job, const problem *p) {
    const model *m = p->model;
    algebra balls = {job, BALLS, PRECISION};
    arb_ptr low = new_arb(job, 4), high = low + 1, x = low + 2, gap = low + 3;
    bool decays = p->settings.regularization.value != 0;
    if (!decays) {
        scalar_set_number(balls, low, numbers_at(&p->weights, 0));
        arb_set(high, low);
    }
    for (size_t i = 0; i < p->weights.count; i++) {
        scalar_set_number(balls, x, numbers_at(&p->weights, i));
        include_in(low, high, x);
    }
    scalar_set_number(balls, gap, p->settings.discount);
    arb_sub_si(gap, gap, 1, PRECISION);
    arb_neg(gap, gap);
    size_t count = 0;
    const uint32_t *pairs = q_pairs_taken(job, p, &count);
    for (size_t i = 0; i < count; i++) {
        job_poll(job);
        for (size_t k = m->first[pairs[i]]; k < m->first[pairs[i] + 1]; k++) {
            arb_zero(x);
            if (model_reward(m, k) != 0)
                scalar_set_number(balls, x, numbers_at(&m->reward, k));
            if (!model_done(m, k))
                arb_div(x, x, gap, PRECISION);
            include_in(low, high, x);
        }
    }
    arb_sqrt_ui(x, decays ? p->weights.count : count, PRECISION);
    arb_sub(high, high, low, PRECISION);
    arb_mul(x, x, high, PRECISION);
    return (q_curve){.offset =
                         upper_quotient(&(matrix){balls, 1, 1, .entries = x}, exactly(balls, 1))};
}

static arb_ptr ball_of(job *job, double x) {
    arb_ptr ball = new_arb(job, 1);
    arb_set_d(ball, x);
    return ball;
}

double q_curve_at(job *job, const q_curve *curve, uint64_t steps) {
    arb_ptr left = ball_of(job, 1), gone = ball_of(job, 1), sum = ball_of(job, 0);
    arb_sub(left, left, ball_of(job, curve->shrink), PRECISION);
    arb_pow_ui(left, left, steps, PRECISION);
    arb_sub(gone, gone, left, PRECISION);
    arb_addmul(sum, left, ball_of(job, curve->initial), PRECISION);
    arb_addmul(sum, gone, ball_of(job, curve->level), PRECISION);
    arb_sqrtpos(sum, sum, PRECISION);
    arb_add(sum, sum, ball_of(job, curve->offset), PRECISION);
    return printable_bound(job, sum);
}

double q_curve_geometric_term(job *job, const q_curve *curve, uint64_t steps) {
    return q_curve_at(job, &(q_curve){.initial = curve->initial, .shrink = curve->shrink}, steps);
}

double q_curve_floor(job *job, const q_curve *curve) {
    return q_curve_at(job, &(q_curve){0, curve->level, curve->offset, 1}, 1);
}

double q_curve_rate(job *job, const q_curve *curve) {
    return q_curve_at(job, &(q_curve){.initial = 1, .shrink = curve->shrink}, 1);
}
