/* A lower bound from an eigenvalue of one mode, or of a product of modes. */
#include "algebra/dense.h"
#include "proof/switching.h"

/* H, where the product is I + step H. For the ODE that is the sum of the generators. */
static matrix *product_generator(const proof *p, const ball_family *f, const value *policies) {
    matrix *step = matrix_zeros(f->balls, 1, 1);
    arb_set(step->entries, f->step);
    matrix *sum =
        policy_generator(f->mean, f->base, policy_of(p, f->mean, rlstab_item(policies, 0)));
    for (size_t k = 1; k < rlstab_count(policies); k++) {
        const matrix *next =
            policy_generator(f->mean, f->base, policy_of(p, f->mean, rlstab_item(policies, k)));
        sum =
            matrix_add(matrix_add(sum, next),
                       matrix_scale(step, matrix_multiply(matrix_dense(next), matrix_dense(sum))));
    }
    return sum;
}

/* The trace of (z - H)^-1 sums 1 / (z - eigenvalue), so one is within n / |trace| of z. */
static void widen_to_eigenvalue(const proof *p, const matrix *h, acb_t z) {
    size_t n = h->rows;
    slong precision = h->algebra.precision;
    job_charge(p->job, (n > 60 ? 4 : 8) * pow((double)n, 3) * ball_product_seconds(precision),
               "enclosing an eigenvalue");
    acb_mat_struct *resolvent = new_acb_mat(p->job, n, n);
    acb_mat_set_arb_mat(resolvent, matrix_to_arb(h));
    for (size_t i = 0; i < n; i++)
        acb_sub(acb_mat_entry(resolvent, i, i), acb_mat_entry(resolvent, i, i), z, precision);
    bool is_regular = acb_mat_inv(resolvent, resolvent, precision);
    require(p, is_regular, "`near` must lie beside an eigenvalue, not on it");
    acb_ptr trace = new_acb(p->job, 1);
    arb_ptr distance = new_arb(p->job, 1);
    acb_mat_trace(trace, resolvent, precision);
    acb_abs(distance, trace, precision);
    arb_ui_div(distance, n, distance, precision);
    arb_add_error(acb_realref(z), distance);
    arb_add_error(acb_imagref(z), distance);
}

double by_policy_product(const proof *p, const ball_family *f, const value *part) {
    slong precision = f->balls.precision;
    const value *policies = list_of(p, part, "policies");
    size_t length = rlstab_count(policies);
    require(p, length > 0, "the product has no factor");
    arb_srcptr near = evidence_matrix(p, part, "near", f->balls, 2, 1)->entries;
    acb_ptr z = new_acb(p->job, 1);
    acb_set_arb_arb(z, near, near + 1);
    widen_to_eigenvalue(p, product_generator(p, f, policies), z);
    arb_ptr rate = new_arb(p->job, 1);
    if (arb_is_zero(f->step)) {
        arb_div_ui(rate, acb_realref(z), length, precision);
        return ball_bottom(rate);
    }
    /* (|1 + step z|^(1 / length) - 1) / step, with the digits that a small step would lose */
    acb_mul_arb(z, z, f->step, precision);
    acb_log1p(z, z, precision);
    arb_div_ui(rate, acb_realref(z), length, precision);
    arb_expm1(rate, rate, precision);
    arb_div(rate, rate, f->step, precision);
    return ball_bottom(rate);
}
