#include "linear/real_roots.h"

#include <math.h>
#include <stdlib.h>

/* Every cut is a multiple of this prime, so that none falls on a root that a person would write. */
static const slong CUT_FACTOR = 1048573;

typedef struct bisection {
    job *job;
    const fmpz_poly_struct *q;
    slong bits;
    real_roots found;
} bisection;

static void append(job *job, fmpq ***list, size_t *count, fmpq *point) {
    if ((*count & (*count - 1)) == 0)
        *list = job_resize(job, *list, 2 * *count + 1, sizeof(fmpq *));
    (*list)[(*count)++] = point;
}

/* At least the number of roots in the cell. A zero coefficient counts as two changes. */
static size_t sign_changes(const bisection *b, const fmpq_t low, const fmpq_t high) {
    double n = (double)b->q->length;
    job_charge(
        b->job,
        2e-6 + 3e-11 * n * n *
                   ((double)labs(fmpz_poly_max_bits(b->q)) + n * (double)fmpq_height_bits(high)),
        "isolating roots");
    job_mark_t mark = job_mark(b->job);
    fmpq_poly_struct *moved = new_fmpq_poly(b->job, 1);
    fmpq *scale = new_fmpq(b->job, 2);
    fmpq *one = scale + 1;
    /* x = low (1 + u), and u = (high / low - 1) / (1 + y). */
    fmpq_poly_set_fmpz_poly(moved, b->q);
    fmpq_poly_rescale(moved, moved, low);
    fmpq_one(one);
    _fmpz_poly_taylor_shift(moved->coeffs, fmpq_numref(one), moved->length);
    fmpq_div(scale, high, low);
    fmpq_sub(scale, scale, one);
    fmpq_poly_rescale(moved, moved, scale);
    _fmpz_poly_reverse(moved->coeffs, moved->coeffs, moved->length, moved->length);
    _fmpz_poly_taylor_shift(moved->coeffs, fmpq_numref(one), moved->length);
    size_t changes = 0;
    for (slong k = 1; k < moved->length; k++)
        changes += fmpz_sgn(moved->coeffs + k) * fmpz_sgn(moved->coeffs + k - 1) <= 0;
    job_release(b->job, mark);
    return changes;
}

static slong magnitude(const fmpq_t x) {
    return (slong)fmpz_bits(fmpq_numref(x)) - (slong)fmpz_bits(fmpq_denref(x));
}

/* Roots may lie orders of magnitude apart, so a wide cell is halved on a logarithmic scale. */
static fmpq *middle_of(job *job, const fmpq_t low, const fmpq_t high) {
    fmpq *middle = new_fmpq(job, 1);
    slong octaves = magnitude(high) - magnitude(low);
    if (octaves >= 4) {
        fmpq_mul_2exp(middle, low, (ulong)octaves / 2);
    } else {
        fmpq_add(middle, low, high);
        fmpq_div_2exp(middle, middle, 1);
    }
    return middle;
}

static bool is_narrow(const bisection *b, const fmpq_t low, const fmpq_t high) {
    fmpq *width = new_fmpq(b->job, 1);
    fmpq_sub(width, high, low);
    return magnitude(width) < magnitude(low) - b->bits;
}

static int sign_at(const bisection *b, const fmpq_t x) {
    slong precision = 8 * b->bits;
    arb_ptr point = new_arb(b->job, 2);
    arb_set_fmpq(point, x, precision);
    arb_fmpz_poly_evaluate_arb(point + 1, b->q, point, precision);
    return arf_sgn(arb_midref(point + 1));
}

/* Splitting a cell never adds changes of sign, so the parts beside a lone root show none. */
static void close_in(bisection *b, fmpq *low, fmpq *high) {
    fmpq *ends[2] = {low, high};
    for (int low_sign = sign_at(b, low); !is_narrow(b, ends[0], ends[1]);) {
        fmpq *middle = middle_of(b->job, ends[0], ends[1]);
        ends[sign_at(b, middle) != low_sign] = middle;
    }
    if (ends[0] != low)
        append(b->job, &b->found.cuts, &b->found.cut_count, ends[0]);
    if (ends[1] != high)
        append(b->job, &b->found.cuts, &b->found.cut_count, ends[1]);
    append(b->job, &b->found.roots, &b->found.root_count, ends[0]);
}

/* Adds the cuts strictly inside the cell. */
static void subdivide(bisection *b, fmpq *low, fmpq *high) {
    size_t changes = sign_changes(b, low, high);
    if (changes == 0)
        return;
    if (changes == 1 || is_narrow(b, low, high)) {
        close_in(b, low, high);
        return;
    }
    fmpq *middle = middle_of(b->job, low, high);
    subdivide(b, low, middle);
    append(b->job, &b->found.cuts, &b->found.cut_count, middle);
    subdivide(b, middle, high);
}

/* A cut so far beyond every root, or with `side` -1 so far below, that no sign changes past it. */
static fmpq *outer_cut(job *job, const fmpz_poly_t q, slong side) {
    slong degree = fmpz_poly_degree(q);
    const fmpz *outermost = q->coeffs + (side > 0 ? degree : 0);
    slong octaves = degree ? WORD_MIN / 2 : 0; /* Fujiwara's bound, in bits */
    for (slong k = 1; k <= degree; k++)
        if (!fmpz_is_zero(outermost - side * k))
            octaves = FLINT_MAX(
                octaves,
                ((slong)fmpz_bits(outermost - side * k) - (slong)fmpz_bits(outermost)) / k);
    octaves = side * (octaves + 4) - 20;
    fmpq *cut = new_fmpq(job, 1);
    fmpq_set_si(cut, CUT_FACTOR, 1);
    (octaves > 0 ? fmpq_mul_2exp : fmpq_div_2exp)(cut, cut, (ulong)labs(octaves));
    return cut;
}

real_roots positive_roots(job *job, const fmpz_poly_t q, fmpq *low, fmpq *high, slong bits) {
    bisection b = {job, q, bits, {0}};
    bool keeps_sign = true;
    for (slong k = 1; k < q->length; k++)
        keeps_sign &= fmpz_sgn(q->coeffs + k) == fmpz_sgn(q->coeffs);
    if (keeps_sign && !low && !high)
        return b.found;
    high = high ? high : outer_cut(job, q, 1);
    low = low ? low : outer_cut(job, q, -1);
    if (fmpq_cmp(low, high) >= 0)
        fmpq_div_2exp(low, high, 1);
    append(job, &b.found.cuts, &b.found.cut_count, low);
    subdivide(&b, low, high);
    append(job, &b.found.cuts, &b.found.cut_count, high);
    return b.found;
}
