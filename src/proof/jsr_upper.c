/* From a diagonal block to the kind of evidence that bounds it from above. */
#include "algebra/dense.h"
#include "proof/jsr.h"

#include <math.h>

enum { LARGEST_EXPONENT = 100000000 };

/* The largest of (|A| w)_i / w_i, where no weights stand for ones. */
static void raise_to_row_sums(job *job, const arb_mat_t a, arb_srcptr weights, slong precision,
                              arb_t upper) {
    job_charge(job, 6e-8 * (double)(a->r * a->c), "row sums");
    job_mark_t mark = job_mark(job);
    arb_ptr sum = new_arb(job, 2);
    arb_ptr term = sum + 1;
    for (slong i = 0; i < a->r; i++) {
        arb_zero(sum);
        for (slong j = 0; j < a->c; j++) {
            arb_abs(term, arb_mat_entry(a, i, j));
            if (weights)
                arb_addmul(sum, term, weights + j, precision);
            else
                arb_add(sum, sum, term, precision);
        }
        if (weights)
            arb_div(sum, sum, weights + i, precision);
        arb_get_abs_ubound_arf(arb_midref(term), sum, precision);
        arf_max(arb_midref(upper), arb_midref(upper), arb_midref(term));
    }
    job_release(job, mark);
}

void by_row_sums(const proof *p, const value *evidence, const ball_set *block, arb_t upper) {
    algebra balls = {p->job, BALLS, block->precision};
    arb_srcptr weights =
        matrix_to_arb(evidence_matrix(p, evidence, "weights", balls, 1, block->size))->entries;
    for (size_t i = 0; i < block->size; i++)
        require(p, arb_is_positive(weights + i), "weight %zu is not positive", i);
    arb_zero(upper);
    for (size_t k = 0; k < block->count; k++)
        raise_to_row_sums(p->job, block->matrices[k], weights, block->precision, upper);
}

/* radius(A)^m <= |A^m| */
static void by_power(const proof *p, const value *evidence, const ball_set *block, arb_t upper) {
    require(p, block->count == 1, "a `power` bounds one matrix, and there are %zu", block->count);
    arb_mat_struct *raised = new_arb_mat(p->job, block->size, block->size);
    ulong power = product_power(p, evidence, block, (factors){1, (uint32_t[]){0}}, raised);
    arb_zero(upper);
    raise_to_row_sums(p->job, raised, nullptr, block->precision, upper);
    take_root(upper, power, 1, block->precision);
}

static const struct {
    const char *name;
    jsr_upper_bound *bound;
} KINDS[] = {
    {"row-sums", by_row_sums},
    {"power", by_power},
    {"polytope", by_polytope},
    {"elliptic-polytope", by_elliptic_polytope},
    {"monotone-polytope", by_monotone_polytope},
    {"common-form", by_common_form},
};

/* Keeps the matrices that stand in for themselves. */
static ball_set without_repeats(const proof *p, const value *evidence, const ball_set *block) {
    const value *listed = list_of(p, evidence, "stand_ins");
    require(p, rlstab_count(listed) == block->count, "`stand_ins` needs one for each matrix");
    const uint32_t *stand_in = indices_of(p, listed, "stand_ins", block->count);
    ball_set kept = {block->size, 0, NEW(p->job, arb_mat_struct *, block->count), block->precision,
                     block->exact ? NEW(p->job, fmpq_mat_struct *, block->count) : nullptr};
    for (size_t k = 0; k < block->count; k++) {
        require(p,
                stand_in[stand_in[k]] == stand_in[k] &&
                    ball_set_repeats(p->job, block, k, stand_in[k]),
                "matrix %u cannot stand in for matrix %zu", stand_in[k], k);
        if (stand_in[k] != k)
            continue;
        if (kept.exact)
            kept.exact[kept.count] = block->exact[k];
        kept.matrices[kept.count++] = block->matrices[k];
    }
    return kept;
}

static slong exponent_of(const proof *p, double written) {
    require(p, fabs(written) <= LARGEST_EXPONENT, "an exponent is past %d", LARGEST_EXPONENT);
    return (slong)written;
}

/* Entry [i][j] times 2^(rows[j] - rows[i] - exponent), and then perhaps transposed. */
static ball_set scaled(const proof *p, const value *scaling, const ball_set *block,
                       slong exponent) {
    tensor written = read_tensor(proof_place(p, "rows"), member_of(p, scaling, "rows"));
    require(p, written.entries.count == block->size, "`scaling` needs an exponent for each row");
    slong *rows = NEW(p->job, slong, block->size);
    for (size_t i = 0; i < block->size; i++)
        rows[i] = exponent_of(p, written.entries.value[i]);
    bool transposed = rlstab_boolean(rlstab_get(scaling, "transposed"));
    job_charge(p->job, 1e-7 * ball_set_entries(block), "scaling the matrices");
    ball_set set = {block->size, block->count, NEW(p->job, arb_mat_struct *, block->count),
                    block->precision};
    for (size_t k = 0; k < set.count; k++) {
        set.matrices[k] = new_arb_mat(p->job, set.size, set.size);
        for (size_t i = 0; i < set.size; i++)
            for (size_t j = 0; j < set.size; j++)
                arb_mul_2exp_si(arb_mat_entry(set.matrices[k], i, j),
                                arb_mat_entry(block->matrices[k], i, j),
                                rows[j] - rows[i] - exponent);
        if (transposed)
            arb_mat_transpose(set.matrices[k], set.matrices[k]);
    }
    return set;
}

void jsr_block_upper(const proof *p, const value *evidence, const ball_set *block, arb_t upper) {
    ball_set set = rlstab_get(evidence, "stand_ins") ? without_repeats(p, evidence, block) : *block;
    const value *scaling = rlstab_get(evidence, "scaling");
    slong exponent = 0;
    if (rlstab_count(scaling)) {
        exponent = exponent_of(p, rlstab_number(member_of(p, scaling, "exponent")));
        set = scaled(p, scaling, &set, exponent);
    }
    const value *bound = member_of(p, evidence, "upper");
    KIND_OF(p, bound, KINDS)->bound(p, bound, &set, upper);
    arb_mul_2exp_si(upper, upper, exponent);
}
