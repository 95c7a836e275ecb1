/* Common invariant subspaces over the rationals, by Parker's Meat-Axe with Norton's test. Take an
 * element T of the algebra that the matrices generate, and an irreducible factor f of its
 * characteristic polynomial. An invariant subspace then meets the kernel of f(T), or its
 * annihilator meets that of the transpose. */
#include "jsr/reduce.h"

#include <flint/fmpz_poly_factor.h>
#include <flint/fmpz_vec.h>
#include <flint/nmod_mat.h>
#include <math.h>

enum { ELEMENTS_TRIED = 4, MOST_TERMS = 64 };
static const ulong PRIME = 2147483629;

/* The matrices without their denominators, which have the same invariant subspaces. */
typedef struct generators {
    job *job;
    size_t size, count;
    fmpz_mat_struct **matrices;
} generators;

static double words_of(const fmpz_mat_t a) { return 1 + fabs((double)fmpz_mat_max_bits(a)) / 64; }

static void charge(job *job, const fmpz_mat_t a, double steps) {
    job_charge(job, 1e-8 * steps * pow(words_of(a), 1.5), "the search for invariant subspaces");
}

static generators generators_of(job *job, const ball_set *set) {
    generators g = {job, set->size, set->count, NEW(job, fmpz_mat_struct *, set->count)};
    fmpz *denominator = new_fmpz(job, 1);
    for (size_t k = 0; k < set->count; k++) {
        const fmpq_mat_struct *a = set->exact[k];
        fmpz_one(denominator);
        for (slong at = 0; at < a->r * a->c; at++) {
            fmpz_lcm(denominator, denominator, fmpq_denref(a->entries + at));
            job_charge(job, 1e-8 * pow((double)fmpz_size(denominator), 2), "a common denominator");
        }
        g.matrices[k] = new_fmpz_mat(job, set->size, set->size);
        fmpq_mat_get_fmpz_mat_matwise(g.matrices[k], denominator, a);
    }
    return g;
}

/* First one that is likely to be generic, and then the matrices themselves. */
static fmpz_mat_struct *element(const generators *g, size_t attempt) {
    if (attempt || g->count == 1)
        return g->matrices[attempt % g->count];
    fmpz_mat_struct *sum = new_fmpz_mat(g->job, g->size, g->size);
    for (size_t k = 0; k < g->count && k < MOST_TERMS; k++)
        fmpz_mat_scalar_addmul_ui(sum, g->matrices[k], 3 + 4 * k * k + 13 * k);
    return sum;
}

static void clear_factors(void *block, size_t) { fmpz_poly_factor_clear(block); }

static fmpz_poly_factor_struct *characteristic_factors(job *job, const fmpz_mat_t a) {
    charge(job, a, pow((double)a->r, 4));
    fmpz_poly_struct *characteristic = new_fmpz_poly(job, 1);
    fmpz_mat_charpoly(characteristic, a);
    fmpz_poly_factor_struct *found = job_alloc_cleared_by(job, 1, sizeof *found, clear_factors);
    fmpz_poly_factor_init(found);
    fmpz_poly_factor(found, characteristic);
    return found;
}

static fmpz_mat_struct *evaluated(job *job, const fmpz_poly_t f, const fmpz_mat_t a) {
    fmpz_mat_struct *sum = new_fmpz_mat(job, (size_t)a->r, (size_t)a->r);
    for (slong degree = f->length - 1; degree >= 0; degree--) {
        charge(job, sum, pow((double)a->r, 3));
        fmpz_mat_mul(sum, sum, a);
        for (slong i = 0; i < a->r; i++)
            fmpz_add(fmpz_mat_entry(sum, i, i), fmpz_mat_entry(sum, i, i), f->coeffs + degree);
    }
    return sum;
}

/* Its rows are a basis of the vectors x with A x = 0, and then zeros. */
static fmpz_mat_struct *kernel(job *job, const fmpz_mat_t a) {
    charge(job, a, pow((double)a->r, 4));
    fmpz_mat_struct *basis = new_fmpz_mat(job, (size_t)a->c, (size_t)a->c);
    fmpz_mat_nullspace(basis, a);
    fmpz_mat_transpose(basis, basis);
    return basis;
}

/* Modulo a prime, which is fast and can only be too low. */
static slong likely_rank(const fmpz_mat_t a) {
    nmod_mat_t residues;
    nmod_mat_init(residues, a->r, a->c, PRIME);
    fmpz_mat_get_nmod_mat(residues, a);
    slong rank = nmod_mat_rank(residues);
    nmod_mat_clear(residues);
    return rank;
}

/* Rows that span the images of `start` under all products, or nullptr if that is everything. The
 * matrices act on rows from the right, or on columns from the left. */
static fmpz_mat_struct *spin(const generators *g, const fmpz *start, bool on_columns) {
    slong size = (slong)g->size;
    fmpz_mat_struct *span = new_fmpz_mat(g->job, g->size, g->size);
    fmpz *content = new_fmpz(g->job, 1);
    _fmpz_vec_content(content, start, size);
    _fmpz_vec_scalar_divexact_fmpz(fmpz_mat_entry(span, 0, 0), start, size, content);
    slong found = 1;
    for (slong next = 0; next < found; next++)
        for (size_t k = 0; k < g->count; k++) {
            charge(g->job, span, 4 * (double)(size * size));
            fmpz *image = fmpz_mat_entry(span, found, 0);
            for (slong i = 0; i < size; i++)
                for (slong j = 0; j < size; j++)
                    fmpz_addmul(
                        image + i, fmpz_mat_entry(span, next, j),
                        fmpz_mat_entry(g->matrices[k], on_columns ? i : j, on_columns ? j : i));
            if (likely_rank(span) <= found)
                _fmpz_vec_zero(image, size);
            else if (++found == size)
                return nullptr;
        }
    return span;
}

/* Rows W, and zeros, with W A within their span for each A; or nullptr. `singular` is f(T). */
static fmpz_mat_struct *spin_kernels(const generators *g, fmpz_mat_t singular) {
    const fmpz_mat_struct *columns = spin(g, kernel(g->job, singular)->entries, true);
    if (columns)
        return kernel(g->job, columns);
    fmpz_mat_transpose(singular, singular);
    return spin(g, kernel(g->job, singular)->entries, false);
}

static fmpz_mat_struct *invariant_rows(const generators *g) {
    for (size_t attempt = 0; attempt < ELEMENTS_TRIED && attempt <= g->count; attempt++) {
        const fmpz_mat_struct *t = element(g, attempt);
        const fmpz_poly_factor_struct *f = characteristic_factors(g->job, t);
        if (f->p[0].length > (slong)g->size)
            return nullptr;
        /* A factor that is not repeated decides the matter. */
        slong simple = -1;
        for (slong i = 0; i < f->num; i++)
            if (f->exp[i] == 1 && (simple < 0 || f->p[i].length < f->p[simple].length))
                simple = i;
        for (slong i = simple < 0 ? 0 : simple; i < f->num; i++) {
            fmpz_mat_struct *rows = spin_kernels(g, evaluated(g->job, f->p + i, t));
            if (rows || simple >= 0)
                return rows;
        }
    }
    return nullptr;
}

/* Brings the rows to echelon form, adds unit rows to make a basis, and returns their rank. */
static size_t complete_basis(job *job, const fmpz_mat_t rows, fmpq_mat_t basis) {
    charge(job, rows, pow((double)rows->r, 4));
    fmpq_mat_set_fmpz_mat(basis, rows);
    slong rank = fmpq_mat_rref(basis, basis);
    slong pivots = 0;
    for (slong j = 0; j < rows->c; j++)
        if (pivots < rank && !fmpq_is_zero(fmpq_mat_entry(basis, pivots, j)))
            pivots++;
        else
            fmpq_one(fmpq_mat_entry(basis, rank + j - pivots, j));
    return (size_t)rank;
}

fmpq_mat_struct *triangular_basis(job *job, const ball_set *exact) {
    size_t size = exact->size;
    generators g = generators_of(job, exact);
    const fmpz_mat_struct *rows = size > 1 ? invariant_rows(&g) : nullptr;
    if (!rows)
        return nullptr;
    fmpq_mat_struct *basis = new_fmpq_mat(job, size, size);
    size_t ends[] = {0, complete_basis(job, rows, basis), size};
    ball_set similar = ball_set_similar(&(proof){job}, exact, basis);
    uint32_t *in_order = NEW(job, uint32_t, size);
    for (uint32_t i = 0; i < size; i++)
        in_order[i] = i;
    fmpq_mat_struct *finer = new_fmpq_mat(job, size, size);
    fmpq_mat_one(finer);
    for (size_t half = 0; half < 2; half++) {
        slong first = (slong)ends[half];
        ball_set part =
            ball_set_block(job, &similar, in_order + first, ends[half + 1] - ends[half]);
        const fmpq_mat_struct *inner = triangular_basis(job, &part);
        for (slong i = 0; inner && i < inner->r; i++)
            for (slong j = 0; j < inner->c; j++)
                fmpq_set(fmpq_mat_entry(finer, first + i, first + j), fmpq_mat_entry(inner, i, j));
    }
    fmpq_mat_struct *whole = new_fmpq_mat(job, size, size);
    fmpq_mat_mul(whole, finer, basis);
    return whole;
}
