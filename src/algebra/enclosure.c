/* Hold one state's weight, the anchor's. The other rows and columns of the balance equations form a
 * matrix M with no positive entry off its diagonal. If v > 0 and M v > 0, its inverse is
 * nonnegative, so a residual within t M v means an error within t v. Floating point only proposes
 * the solution and v. */
#include "algebra/enclosure.h"

#include "algebra/dense.h"
#include "algebra/sparse_lu.h"

#include <math.h>

enum { LEAST_SWEPT = 300, FEW_SWEEPS = 100, MOST_SWEEPS = 5000, LEAST_BITS_GAINED = 8 };
static const double FACTOR_OPERATIONS = 5e8, SWEPT_TOLERANCE = 1e-7;
static const char WORK[] = "enclosing the stationary distribution";

/* The equations with each unknown in units of its guess, and each row in units of its flow. */
typedef struct solver {
    job *job;
    size_t size, anchor;
    const double *near;
    double *flow;
    matrix *scaled;
    sparse_lu *factors; /* with the anchor held; nullptr where sweeps do as well */
} solver;

matrix *matrix_midpoints(const matrix *balls) {
    algebra doubles = {balls->algebra.job, DOUBLES, 0};
    matrix_builder *builder =
        builder_new(doubles, balls->rows, balls->columns, matrix_stored(balls));
    for (size_t i = 0; i < balls->rows; i++) {
        for (size_t k = matrix_begin(balls, i); k < matrix_begin(balls, i + 1); k++)
            *(double *)builder_entry(builder, matrix_column(balls, i, k)) =
                arf_get_d(arb_midref((arb_srcptr)matrix_entry(balls, k)), ARF_RND_NEAR);
        builder_end_row(builder);
    }
    return builder_finish(builder);
}

static bool prepare(solver *s) {
    matrix *m = s->scaled;
    double *entry = matrix_doubles(m);
    for (size_t i = 0; i < s->size; i++) {
        for (size_t k = m->row_start[i]; k < m->row_start[i + 1]; k++) {
            entry[k] *= s->near[m->column[k]];
            s->flow[i] = fmax(s->flow[i], entry[k]);
        }
        if (!isnormal(s->flow[i]))
            return false;
        for (size_t k = m->row_start[i]; k < m->row_start[i + 1]; k++)
            entry[k] /= s->flow[i];
        s->anchor = s->flow[i] > s->flow[s->anchor] ? i : s->anchor;
    }
    return true;
}

/* A chain whose factors fill in usually mixes fast. Sweeps converge at that rate only if the anchor
 * is let go, and takes up what the other rows put in. */
static bool sweep_until_settled(const solver *s, int most, double *right, double *y) {
    const matrix *m = s->scaled;
    for (size_t i = 0; i < s->size; i++)
        if (i != s->anchor)
            right[s->anchor] -= right[i] * s->flow[i] / s->flow[s->anchor];
    double worst = INFINITY;
    for (int sweep = 0; sweep < most && worst > SWEPT_TOLERANCE; sweep++) {
        job_poll(s->job);
        job_charge(s->job, 2e-9 * (double)matrix_stored(m), WORK);
        worst = 0;
        for (size_t i = 0; i < s->size; i++) {
            double residual = right[i];
            for (size_t k = m->row_start[i]; k < m->row_start[i + 1]; k++)
                residual -= matrix_doubles(m)[k] * y[m->column[k]];
            y[i] += 0.9 * residual;
            worst = fmax(worst, fabs(residual));
        }
    }
    return worst <= SWEPT_TOLERANCE;
}

static bool sweeps_settle_soon(const solver *s) {
    double *right = matrix_ones(s->scaled->algebra, s->size, 1)->entries;
    right[s->anchor] = 0;
    return sweep_until_settled(s, FEW_SWEEPS, right, NEW(s->job, double, s->size));
}

static sparse_lu *factor_held(const solver *s) {
    matrix *held = matrix_compress(s->scaled);
    for (size_t k = held->row_start[s->anchor]; k < held->row_start[s->anchor + 1]; k++)
        matrix_doubles(held)[k] = held->column[k] == s->anchor;
    return sparse_lu_new(held, FACTOR_OPERATIONS);
}

/* A column with a zero at the anchor, whose image is near `right` times the flows elsewhere. */
static matrix *solve(const solver *s, algebra balls, double *right) {
    double *y = s->factors ? right : NEW(s->job, double, s->size);
    right[s->anchor] = 0;
    if (s->factors)
        sparse_lu_solve(s->factors, y);
    else
        sweep_until_settled(s, MOST_SWEEPS, right, y);
    matrix *column = matrix_zeros(balls, s->size, 1);
    for (size_t i = 0; i < s->size; i++)
        if (i != s->anchor)
            arb_set_d(matrix_entry(column, i), (y[i] - y[s->anchor]) * s->near[i]);
    return column;
}

static arb_ptr image_of(const matrix *balance, const matrix *x) {
    job_charge(x->algebra.job,
               (double)(matrix_stored(balance) + 10 * x->rows) *
                   ball_product_seconds(x->algebra.precision),
               WORK);
    return matrix_multiply(balance, x)->entries;
}

/* Sets t to the least that has |residual| <= t slack, off the anchor. */
static void bound_ratio(const solver *s, arb_srcptr residual, arb_srcptr slack, arb_t t) {
    arb_ptr ratio = new_arb(s->job, 1);
    arb_zero(t);
    for (size_t i = 0; i < s->size; i++)
        if (i != s->anchor) {
            arb_div(ratio, residual + i, slack + i, MAG_BITS);
            arb_get_mag(arb_radref(ratio), ratio);
            mag_max(arb_radref(t), arb_radref(t), arb_radref(ratio));
        }
}

/* Takes off the error that the residual implies. It is about 2^exponent of the flows. */
static void refine(const solver *s, arb_ptr residual, slong exponent, matrix *x) {
    double *right = NEW(s->job, double, s->size);
    for (size_t i = 0; i < s->size; i++) {
        arb_mul_2exp_si(residual + i, residual + i, -exponent);
        right[i] = arf_get_d(arb_midref(residual + i), ARF_RND_NEAR) / s->flow[i];
    }
    arb_ptr error = solve(s, x->algebra, right)->entries, weight = x->entries;
    for (size_t i = 0; i < s->size; i++) {
        arb_mul_2exp_si(error + i, error + i, exponent);
        arb_sub(weight + i, weight + i, error + i, x->algebra.precision);
        mag_zero(arb_radref(weight + i));
    }
}

/* Refines x while that gains. Leaves t as a ball around 0, with the error within t v. */
static void refine_fully(const solver *s, const matrix *balance, arb_srcptr slack, matrix *x,
                         arb_t t) {
    for (slong before = 64;;) {
        job_mark_t mark = job_mark(s->job);
        arb_ptr residual = image_of(balance, x);
        bound_ratio(s, residual, slack, t);
        if (mag_cmp_2exp_si(arb_radref(t), before - LEAST_BITS_GAINED) > 0 ||
            mag_cmp_2exp_si(arb_radref(t), LEAST_BITS_GAINED - x->algebra.precision) < 0)
            return;
        before = MAG_EXP(arb_radref(t));
        refine(s, residual, before, x);
        job_release(s->job, mark);
    }
}

matrix *enclose_stationary(const matrix *balance, const double *near) {
    algebra balls = balance->algebra;
    size_t n = balance->rows;
    solver s = {balls.job,
                n,
                0,
                near,
                NEW(balls.job, double, n),
                matrix_compress(matrix_midpoints(balance))};
    if (!prepare(&s))
        return nullptr;
    if (n < LEAST_SWEPT || !sweeps_settle_soon(&s))
        s.factors = factor_held(&s);
    const matrix *v = solve(&s, balls, matrix_ones(s.scaled->algebra, n, 1)->entries);
    arb_srcptr slack = image_of(balance, v);
    matrix *x = matrix_zeros(balls, n, 1);
    for (size_t i = 0; i < n; i++) {
        if (i != s.anchor && !(arb_is_positive(matrix_entry(v, i)) && arb_is_positive(slack + i)))
            return nullptr;
        arb_set_d(matrix_entry(x, i), near[i]);
    }
    arb_ptr t = new_arb(balls.job, 1);
    refine_fully(&s, balance, slack, x, t);
    for (size_t i = 0; i < n; i++) {
        arb_addmul(matrix_entry(x, i), t, matrix_entry(v, i), balls.precision);
        if (arb_rel_accuracy_bits(matrix_entry(x, i)) < balls.precision / 2)
            return nullptr;
    }
    return x;
}
