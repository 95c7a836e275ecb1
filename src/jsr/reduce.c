#include "jsr/reduce.h"

#include "base/graph.h"

#include <math.h>

static const double SUBSPACE_SECONDS = 2; /* for all blocks together */
enum { MOST_COMPARED = 2048 };

typedef struct reduction {
    job *job;
    block_list blocks;
    double subspace_seconds;
} reduction;

static components components_of(job *job, const ball_set *set) {
    size_t size = set->size;
    graph g = {size, NEW(job, size_t, size + 1), NEW(job, uint32_t, size *size)};
    size_t edges = 0;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            size_t k = 0;
            while (k < set->count && arb_is_zero(arb_mat_entry(set->matrices[k], i, j)))
                k++;
            if (k < set->count)
                g.target[edges++] = (uint32_t)j;
        }
        g.first[i + 1] = edges;
    }
    components found = graph_components(job, &g);
    job_free(job, g.target);
    return found;
}

/* Equal for matrices that are equal but for their sign. */
static double fingerprint(const arb_mat_t a) {
    double sum = 0;
    for (slong at = 0; at < a->r * a->c; at++)
        sum = 0.7390851332151607 * sum + arf_get_d(arb_midref(a->entries + at), ARF_RND_NEAR);
    return fabs(sum);
}

/* Lists the members that repeat no earlier one, and returns their number. */
static size_t drop_repeats(job *job, block *b) {
    const ball_set *set = &b->balls;
    b->member = NEW(job, uint32_t, set->count);
    uint32_t *stand_in = NEW(job, uint32_t, set->count);
    double *prints = NEW(job, double, set->count);
    size_t kept = 0;
    for (uint32_t k = 0; k < set->count; k++) {
        prints[k] = set->exact ? fingerprint(set->matrices[k]) : NAN;
        stand_in[k] = k;
        for (size_t i = 0; i < kept && i < MOST_COMPARED && stand_in[k] == k; i++)
            if (prints[b->member[i]] == prints[k] && ball_set_repeats(job, set, k, b->member[i]))
                stand_in[k] = b->member[i];
        if (stand_in[k] == k)
            b->member[kept++] = k;
    }
    value *listed = kept < set->count ? put_list(b->evidence, "stand_ins") : nullptr;
    for (size_t k = 0; listed && k < set->count; k++)
        put_number(listed, nullptr, stand_in[k]);
    return kept;
}

typedef struct change_of_basis {
    const ball_set *set;
    tensor written; /* of rank 0 if there is none */
    ball_set similar;
} change_of_basis;

static void change_basis(job *job, void *data) {
    change_of_basis *change = data;
    const fmpq_mat_struct *basis = triangular_basis(job, change->set);
    if (!basis)
        return;
    size_t size = change->set->size;
    numbers entries = numbers_new(job, size * size);
    for (size_t at = 0; at < size * size; at++) {
        number entry = number_from_rational(job, basis->entries + at);
        if (!isfinite(entry.value) || (entry.value == 0 && entry.text))
            return;
        numbers_set(job, &entries, at, entry);
    }
    change->similar = ball_set_similar(&(proof){job}, change->set, basis);
    change->written = (tensor){2, {size, size}, entries};
}

static void split(reduction *r, const ball_set *set, value *evidence, bool may_change_basis);

static bool split_in_new_basis(reduction *r, const ball_set *set, value *evidence) {
    change_of_basis change = {set};
    double outer_budget = job_budget(r->job);
    job_set_budget(r->job, r->subspace_seconds);
    job_try(r->job, change_basis, &change);
    r->subspace_seconds = job_budget(r->job);
    job_set_budget(r->job, outer_budget);
    if (!change.written.rank)
        return false;
    put_tensor(evidence, "basis", &change.written);
    split(r, &change.similar, evidence, false);
    return true;
}

static void split(reduction *r, const ball_set *set, value *evidence, bool may_change_basis) {
    components parts = components_of(r->job, set);
    value *listed = put_list(evidence, "blocks");
    for (size_t c = 0; c < parts.count; c++) {
        const uint32_t *rows = parts.members + parts.first[c];
        size_t size = parts.first[c + 1] - parts.first[c];
        block b = {ball_set_block(r->job, set, rows, size), put_object(listed, nullptr)};
        value *listed_rows = put_list(b.evidence, "rows");
        for (size_t i = 0; i < size; i++)
            put_number(listed_rows, nullptr, rows[i]);
        if (may_change_basis && set->exact && size > 1 &&
            split_in_new_basis(r, &b.balls, b.evidence))
            continue;
        block_balance(r->job, &b, drop_repeats(r->job, &b));
        r->blocks.items[r->blocks.count++] = b;
    }
}

block_list reduce_to_blocks(job *job, const ball_set *set, value *evidence) {
    reduction r = {job, {0, NEW(job, block, set->size)}, SUBSPACE_SECONDS};
    split(&r, set, evidence, true);
    return r.blocks;
}
