#include "proof/ball_set.h"

#include "algebra/dense.h"

#include <math.h>

enum { PRECISION = 128 };

static ball_set new_ball_set(job *job, size_t size, size_t count) {
    ball_set set = {size, count, NEW(job, arb_mat_struct *, count), PRECISION};
    job_charge(job, 1e-7 * ball_set_entries(&set), "enclosing the matrices");
    for (size_t k = 0; k < count; k++)
        set.matrices[k] = new_arb_mat(job, size, size);
    return set;
}

ball_set ball_set_of_rationals(job *job, fmpq_mat_struct **exact, size_t count) {
    ball_set set = new_ball_set(job, (size_t)exact[0]->r, count);
    set.exact = exact;
    for (size_t k = 0; k < count; k++)
        arb_mat_set_fmpq_mat(set.matrices[k], exact[k], PRECISION);
    return set;
}

/* A number is within half a unit in the last place of its nearest double, and that double is zero
 * only if the number is. A tiny fraction is rounded twice, and gets a whole unit. */
static void enclose(arb_t ball, number entry) {
    arb_set_d(ball, entry.value);
    if (entry.value == 0 || (!entry.text && fabs(entry.value) < 1e15 && arb_is_int(ball)))
        return;
    slong exponent = FLINT_MAX(ilogb(entry.value) - 53, -1074);
    mag_set_ui_2exp_si(arb_radref(ball), 1, exponent);
}

ball_set ball_set_of_tensor(job *job, const tensor *matrices) {
    size_t count = matrices->shape[0];
    size_t size = matrices->shape[1];
    size_t each = size * size;
    if (count * each > MOST_EXACT_ENTRIES) {
        ball_set set = new_ball_set(job, size, count);
        for (size_t k = 0; k < count; k++)
            for (size_t at = 0; at < each; at++)
                enclose(set.matrices[k]->entries + at,
                        numbers_at(&matrices->entries, k * each + at));
        return set;
    }
    fmpq_mat_struct **exact = NEW(job, fmpq_mat_struct *, count);
    for (size_t k = 0; k < count; k++) {
        exact[k] = new_fmpq_mat(job, size, size);
        for (size_t at = 0; at < each; at++)
            rational_from_number(exact[k]->entries + at,
                                 numbers_at(&matrices->entries, k * each + at));
    }
    return ball_set_of_rationals(job, exact, count);
}

static bool is_whole_set(const ball_set *set, const uint32_t *rows, size_t size) {
    size_t in_place = 0;
    while (in_place < size && rows[in_place] == in_place)
        in_place++;
    return in_place == set->size;
}

ball_set ball_set_block(job *job, const ball_set *set, const uint32_t *rows, size_t size) {
    if (is_whole_set(set, rows, size))
        return *set;
    ball_set block = new_ball_set(job, size, set->count);
    block.exact = set->exact ? NEW(job, fmpq_mat_struct *, set->count) : nullptr;
    for (size_t k = 0; k < set->count; k++) {
        if (block.exact)
            block.exact[k] = new_fmpq_mat(job, size, size);
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < size; j++) {
                arb_set(arb_mat_entry(block.matrices[k], i, j),
                        arb_mat_entry(set->matrices[k], rows[i], rows[j]));
                if (block.exact)
                    fmpq_set(fmpq_mat_entry(block.exact[k], (slong)i, (slong)j),
                             fmpq_mat_entry(set->exact[k], rows[i], rows[j]));
            }
    }
    return block;
}

/* The length of the entries over their common denominator, in words; a bound once that is long. */
static double words_of(job *job, const fmpq_mat_t a) {
    fmpz *common = new_fmpz(job, 1);
    fmpz_one(common);
    double longest = 0;
    double unshared = 0;
    for (const fmpq *entry = a->entries; entry < a->entries + a->r * a->c; entry++) {
        longest = fmax(longest, (double)fmpz_bits(fmpq_numref(entry)));
        if (fmpz_bits(common) < 20000)
            fmpz_lcm(common, common, fmpq_denref(entry));
        else
            unshared += (double)fmpz_bits(fmpq_denref(entry));
    }
    return 1 + (longest + unshared + (double)fmpz_bits(common)) / 64;
}

static void multiply_exactly(job *job, fmpq_mat_t ab, const fmpq_mat_t a, const fmpq_mat_t b) {
    job_charge(job, 3e-8 * pow((double)a->r, 3) * pow(words_of(job, a) + words_of(job, b), 1.5),
               "an exact change of basis");
    fmpq_mat_mul(ab, a, b);
}

ball_set ball_set_similar(const proof *p, const ball_set *set, const fmpq_mat_t basis) {
    size_t size = set->size;
    double words = words_of(p->job, basis);
    job_charge(p->job, 1e-8 * pow((double)size, 4) * pow(words, 1.5), "an exact inverse");
    /* Each new entry is a quotient of two numbers as long as the basis's determinant. */
    job_require_memory(p->job, 16 * (double)size * words * ball_set_entries(set),
                       "an exact change of basis");
    fmpq_mat_struct *inverse = new_fmpq_mat(p->job, size, size);
    bool is_regular = fmpq_mat_inv(inverse, basis);
    require(p, is_regular, "the `basis` is singular");
    fmpq_mat_struct **exact = NEW(p->job, fmpq_mat_struct *, set->count);
    fmpq_mat_struct *half = new_fmpq_mat(p->job, size, size);
    for (size_t k = 0; k < set->count; k++) {
        exact[k] = new_fmpq_mat(p->job, size, size);
        multiply_exactly(p->job, half, basis, set->exact[k]);
        multiply_exactly(p->job, exact[k], half, inverse);
    }
    return ball_set_of_rationals(p->job, exact, set->count);
}

bool ball_set_repeats(job *job, const ball_set *set, size_t first, size_t second) {
    if (!set->exact)
        return first == second;
    fmpq_mat_struct *negative = new_fmpq_mat(job, set->size, set->size);
    fmpq_mat_neg(negative, set->exact[second]);
    bool repeats = fmpq_mat_equal(set->exact[first], set->exact[second]) ||
                   fmpq_mat_equal(set->exact[first], negative);
    job_free(job, negative);
    return repeats;
}

const arb_mat_struct *ball_set_member(job *job, const ball_set *set, size_t index,
                                      slong precision) {
    if (!set->exact)
        return set->matrices[index];
    arb_mat_struct *member = new_arb_mat(job, set->size, set->size);
    arb_mat_set_fmpq_mat(member, set->exact[index], precision);
    return member;
}

double ball_set_entries(const ball_set *set) {
    return (double)set->count * (double)set->size * (double)set->size;
}

double ball_set_product_seconds(const ball_set *set, slong precision) {
    double size = (double)set->size;
    /* Past 40 rows Arb multiplies whole blocks as integers. */
    return (size + 4) * size * fmin(size, 30 + size / 4) * ball_product_seconds(precision);
}
