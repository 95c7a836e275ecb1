/* The JSR of a block triangular set is the largest of its diagonal blocks', and so is the spectral
 * radius of each product. */
#include "proof/jsr.h"

#include <math.h>

uint32_t *indices_of(const proof *p, const value *list, const char *key, size_t limit) {
    uint32_t *indices = NEW(p->job, uint32_t, rlstab_count(list));
    for (size_t i = 0; i < rlstab_count(list); i++)
        indices[i] = (uint32_t)read_whole(proof_place(p, key), rlstab_item(list, i), 0, limit - 1);
    return indices;
}

typedef struct extremes {
    const proof *proof;
    factors product;
    arb_ptr lower, upper; /* the largest so far, as exact numbers */
} extremes;

static void bound_blocks(const extremes *e, const ball_set *set, const value *evidence);

ball_set ball_set_in_basis(const proof *p, const ball_set *block, const value *evidence) {
    tensor written = read_tensor(proof_place(p, "basis"), member_of(p, evidence, "basis"));
    require(p, block->exact, "a `basis` needs exact matrices, and these are too large for that");
    require(p, tensor_has_shape(&written, 2, block->size, block->size),
            "the `basis` is not %zu x %zu", block->size, block->size);
    fmpq_mat_struct *basis = new_fmpq_mat(p->job, block->size, block->size);
    for (size_t at = 0; at < written.entries.count; at++)
        rational_from_number(basis->entries + at, numbers_at(&written.entries, at));
    return ball_set_similar(p, block, basis);
}

static void bound_in_basis(const extremes *e, const ball_set *block, const value *evidence) {
    ball_set similar = ball_set_in_basis(e->proof, block, evidence);
    bound_blocks(e, &similar, evidence);
}

static void bound_block(const extremes *e, const ball_set *block, const value *evidence) {
    const proof *p = e->proof;
    arb_ptr bound = new_arb(p->job, 1);
    jsr_block_upper(p, evidence, block, bound);
    arb_get_ubound_arf(arb_midref(bound), bound, block->precision);
    /* What is not finite bounds nothing. */
    if (!arb_is_finite(bound))
        arf_pos_inf(arb_midref(bound));
    arf_max(arb_midref(e->upper), arb_midref(e->upper), arb_midref(bound));
    if (!rlstab_count(rlstab_get(evidence, "lower")))
        return;
    jsr_block_lower(p, rlstab_get(evidence, "lower"), block, e->product, bound);
    arb_get_lbound_arf(arb_midref(bound), bound, block->precision);
    if (arb_is_finite(bound))
        arf_max(arb_midref(e->lower), arb_midref(e->lower), arb_midref(bound));
}

/* `block_of` counts from 1. */
static void require_triangular(const proof *p, const ball_set *set, const size_t *block_of) {
    for (size_t i = 0; i < set->size; i++) {
        require(p, block_of[i], "row %zu is in no block", i);
        for (size_t k = 0; k < set->count; k++)
            for (size_t j = 0; j < set->size; j++)
                require(p,
                        block_of[j] <= block_of[i] ||
                            arb_is_zero(arb_mat_entry(set->matrices[k], i, j)),
                        "matrix %zu is not block triangular: entry [%zu][%zu] is not zero", k, i,
                        j);
    }
}

static void bound_blocks(const extremes *e, const ball_set *set, const value *evidence) {
    const proof *p = e->proof;
    const value *blocks = list_of(p, evidence, "blocks");
    size_t *block_of = NEW(p->job, size_t, set->size);
    for (size_t b = 0; b < rlstab_count(blocks); b++) {
        job_mark_t mark = job_mark(p->job);
        const value *part = rlstab_item(blocks, b);
        const value *listed = list_of(p, part, "rows");
        size_t size = rlstab_count(listed);
        const uint32_t *rows = indices_of(p, listed, "rows", set->size);
        require(p, size, "a block has no rows");
        for (size_t i = 0; i < size; i++) {
            require(p, !block_of[rows[i]], "row %u is listed twice", rows[i]);
            block_of[rows[i]] = b + 1;
        }
        ball_set block = ball_set_block(p->job, set, rows, size);
        (rlstab_get(part, "basis") ? bound_in_basis : bound_block)(e, &block, part);
        job_release(p->job, mark);
    }
    require_triangular(p, set, block_of);
}

/* `bound` is exact and not negative. */
static double printable(job *job, const arb_t bound, arf_rnd_t side) {
    if (arf_cmp_2exp_si(arb_midref(bound), 1024) > 0)
        return side == ARF_RND_CEIL ? INFINITY : 1e308;
    if (!arb_is_zero(bound) && arf_cmp_2exp_si(arb_midref(bound), -1080) < 0)
        return side == ARF_RND_CEIL ? 0x1p-1074 : 0;
    fmpq *rational = new_fmpq(job, 1);
    arf_get_fmpq(rational, arb_midref(bound));
    return rational_bound(rational, side);
}

jsr_bounds jsr_proved_bounds(const proof *p, const ball_set *set, const value *product,
                             const value *evidence) {
    size_t length = rlstab_count(product);
    if (length > LONGEST_PRODUCT)
        job_fail(p->job, RLSTAB_TOO_LARGE, "the `product` has more than %d factors",
                 LONGEST_PRODUCT);
    require(p, length >= 1, "the `product` must have a factor");
    extremes e = {p,
                  {length, indices_of(p, product, "product", set->count)},
                  new_arb(p->job, 1),
                  new_arb(p->job, 1)};
    bound_blocks(&e, set, evidence);
    return (jsr_bounds){printable(p->job, e.lower, ARF_RND_FLOOR),
                        printable(p->job, e.upper, ARF_RND_CEIL)};
}
