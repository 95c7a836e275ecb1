/* Lower bounds on the spectral radius of a product. */
#include "algebra/dense.h"
#include "proof/jsr.h"

#include <math.h>

enum { LEAST_PRECISION = 64, MOST_PRECISION = 16384 };
static const size_t HIGHEST_POWER = (size_t)1 << 52;

ulong product_power(const proof *p, const value *evidence, const ball_set *block, factors product,
                    arb_mat_t result) {
    job *job = p->job;
    ulong power =
        read_whole(proof_place(p, "power"), member_of(p, evidence, "power"), 1, HIGHEST_POWER);
    slong precision =
        (slong)read_whole(proof_place(p, "precision"), member_of(p, evidence, "precision"),
                          LEAST_PRECISION, MOST_PRECISION);
    double products = (double)product.length + log2((double)power) + __builtin_popcountl(power) - 2;
    job_charge(job, products * ball_set_product_seconds(block, precision), "a power of a product");
    job_require_memory(job, 8 * pow((double)block->size, 2) * (48 + (double)precision / 8),
                       "a power of a product");
    arb_mat_struct *whole = new_arb_mat(job, block->size, block->size);
    for (size_t t = 0; t < product.length; t++) {
        job_poll(job);
        job_mark_t mark = job_mark(job);
        const arb_mat_struct *factor = ball_set_member(job, block, product.index[t], precision);
        if (t)
            arb_mat_mul(whole, factor, whole, precision);
        else
            arb_mat_set(whole, factor);
        job_release(job, mark);
    }
    arb_mat_pow_ui(result, whole, power, precision);
    return power;
}

void take_root(arb_t x, ulong power, size_t length, slong precision) {
    if (arb_is_zero(x) || (power == 1 && length == 1))
        return;
    arb_log(x, x, precision);
    arb_div_ui(x, x, power, precision);
    arb_div_ui(x, x, length, precision);
    arb_exp(x, x, precision);
}

static void keep_least_magnitude(arb_t x, slong precision) {
    arb_get_abs_lbound_arf(arb_midref(x), x, precision);
    mag_zero(arb_radref(x));
}

/* |trace P^m| <= size radius(P)^m */
static void by_trace(const proof *p, const value *evidence, const ball_set *block, factors product,
                     arb_t lower) {
    arb_mat_struct *raised = new_arb_mat(p->job, block->size, block->size);
    ulong power = product_power(p, evidence, block, product, raised);
    arb_mat_trace(lower, raised, block->precision);
    arb_div_ui(lower, lower, block->size, block->precision);
    keep_least_magnitude(lower, block->precision);
    take_root(lower, power, product.length, block->precision);
}

/* Whether S A S or its negative is nonnegative, where S is diagonal with these signs. */
static bool has_one_sign(const arb_mat_t a, const uint32_t *is_negated) {
    bool may_be_positive = false;
    bool may_be_negative = false;
    for (slong i = 0; i < a->r; i++)
        for (slong j = 0; j < a->c; j++) {
            bool flips = is_negated[i] != is_negated[j];
            *(flips ? &may_be_negative : &may_be_positive) |=
                !arb_is_nonpositive(arb_mat_entry(a, i, j));
            *(flips ? &may_be_positive : &may_be_negative) |=
                !arb_is_nonnegative(arb_mat_entry(a, i, j));
        }
    return !(may_be_positive && may_be_negative);
}

/* S times the absolute values of the evidence's `vector`. */
static arb_ptr signed_vector(const proof *p, const value *evidence, const ball_set *block,
                             factors product) {
    const value *negated = list_of(p, evidence, "negated");
    require(p, rlstab_count(negated) == block->size, "`negated` needs a 0 or a 1 for each row");
    const uint32_t *is_negated = indices_of(p, negated, "negated", 2);
    bool *is_checked = NEW(p->job, bool, block->count);
    for (const uint32_t *k = product.index; k < product.index + product.length; k++) {
        require(p, is_checked[*k] || has_one_sign(block->matrices[*k], is_negated),
                "matrix %u has entries of both signs", *k);
        is_checked[*k] = true;
    }
    algebra balls = {p->job, BALLS, block->precision};
    arb_ptr x =
        matrix_to_arb(evidence_matrix(p, evidence, "vector", balls, 1, block->size))->entries;
    for (size_t i = 0; i < block->size; i++) {
        arb_abs(x + i, x + i);
        if (is_negated[i])
            arb_neg(x + i, x + i);
    }
    return x;
}

/* Collatz and Wielandt: if P and x are nonnegative, x is not 0 and P x >= r x, radius(P) >= r. */
static void by_nonnegative_vector(const proof *p, const value *evidence, const ball_set *block,
                                  factors product, arb_t lower) {
    slong size = (slong)block->size;
    slong precision = block->precision;
    job_charge(p->job, (double)product.length * (3e-8 * (double)(size * size) + 1e-6),
               "a product applied to a vector");
    arb_srcptr start = signed_vector(p, evidence, block, product);
    arb_ptr x = new_arb(p->job, block->size);
    arb_ptr image = new_arb(p->job, block->size);
    _arb_vec_set(x, start, size);
    for (size_t t = 0; t < product.length; t++) {
        job_poll(p->job);
        for (slong i = 0; i < size; i++)
            arb_dot(image + i, nullptr, 0, arb_mat_entry(block->matrices[product.index[t]], i, 0),
                    1, x, 1, size, precision);
        _arb_vec_set(x, image, size);
    }
    require(p, !_arb_vec_is_zero(start, size), "the `vector` is zero");
    arb_pos_inf(lower);
    for (slong i = 0; i < size; i++) {
        if (arb_is_zero(start + i))
            continue;
        arb_div(x + i, x + i, start + i, precision);
        keep_least_magnitude(x + i, precision);
        arf_min(arb_midref(lower), arb_midref(lower), arb_midref(x + i));
    }
    take_root(lower, 1, product.length, precision);
}

void jsr_block_lower(const proof *p, const value *evidence, const ball_set *block, factors product,
                     arb_t lower) {
    static const char *const KINDS[] = {"trace", "nonnegative-vector"};
    (word_of(p, evidence, "kind", KINDS, 2) ? by_nonnegative_vector : by_trace)(p, evidence, block,
                                                                                product, lower);
}
