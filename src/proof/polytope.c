/* Invariant polytopes. The evidence writes each matrix's image of each vertex as a combination of
 * vertices; the weights' moduli and the residual bound its norm. docs/jsr-polytopes.md has more. */
#include "algebra/dense.h"
#include "proof/jsr_bounds.h"

#include <math.h>

typedef struct polytope {
    const proof *proof;
    slong precision;
    bool is_monotone;
    size_t size, parts; /* a vertex is `parts` rows of `size` numbers: real, then imaginary */
    size_t count;
    arb_ptr vertices;
    numbers lengths, indices, weights;
    size_t *first_term; /* of each image, and of one more */
} polytope;

static numbers list_at(const proof *p, const value *evidence, const char *key) {
    const value *list = member_of(p, evidence, key);
    if (rlstab_kind_of(list) == RLSTAB_LIST && rlstab_count(list) == 0)
        return (numbers){};
    return read_tensor(proof_place(p, key), list).entries;
}

static bool is_whole_below(double number, size_t limit) {
    return number >= 0 && number < (double)limit && number == floor(number);
}

/* The frame comes first and is not listed: the unit vectors, or one vector of ones. */
static void read_vertices(polytope *t, const value *evidence) {
    const proof *p = t->proof;
    numbers listed = list_at(p, evidence, "vertices");
    size_t width = t->parts * t->size, frame = t->is_monotone ? 1 : t->size;
    require(p, listed.count % width == 0, "`vertices` must have %zu numbers for each vertex",
            width);
    t->count = frame + listed.count / width;
    t->vertices = new_arb(p->job, t->count * width);
    for (size_t i = 0; i < t->size; i++)
        arb_one(t->vertices + (t->is_monotone ? i : i * width + i));
    for (size_t k = 0; k < listed.count; k++) {
        require(p, !t->is_monotone || listed.value[k] >= 0,
                "a vertex of a monotone polytope has a negative entry");
        arb_set_d(t->vertices + frame * width + k, listed.value[k]);
    }
}

static void read_combinations(polytope *t, const value *evidence, size_t matrices) {
    const proof *p = t->proof;
    t->lengths = list_at(p, evidence, "lengths");
    t->indices = list_at(p, evidence, "indices");
    t->weights = list_at(p, evidence, "weights");
    require(p, t->lengths.count == t->count * matrices,
            "`lengths` must have an entry for each vertex and matrix");
    t->first_term = NEW(p->job, size_t, t->lengths.count + 1);
    for (size_t k = 0; k < t->lengths.count; k++) {
        require(p, is_whole_below(t->lengths.value[k], t->parts * t->size + 1),
                "each of `lengths` must be a whole number from 0 to %zu", t->parts * t->size);
        t->first_term[k + 1] = t->first_term[k] + (size_t)t->lengths.value[k];
    }
    require(p, t->indices.count == t->first_term[t->lengths.count],
            "`indices` must have as many entries as `lengths` adds up to");
    require(p, t->weights.count == t->parts * t->indices.count,
            "`weights` must have a weight for each of `indices`");
    for (size_t k = 0; k < t->indices.count; k++)
        require(p, is_whole_below(t->indices.value[k], t->parts * t->count),
                "one of `indices` names no vertex");
}

/* Scratch for one combination. Its terms are rows of vertices, with a factor for each part. */
typedef struct sum {
    size_t rows;
    arb_ptr entries; /* borrowed from the vertices, and never cleared */
    arb_ptr factors[2];
    arb_ptr norm, scratch, deficit;
} sum;

/* (c + is)(a + ib) = (ca - sb) + i(sa + cb); a conjugate has -b. Adds up the weights' moduli. */
static void gather_terms(const polytope *t, size_t image, sum *s) {
    s->rows = 0;
    arb_zero(s->norm);
    for (size_t k = t->first_term[image]; k < t->first_term[image + 1]; k++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a term has an index */
        size_t index = (size_t)t->indices.value[k], width = t->parts * t->size;
        for (size_t i = 0; i < width; i++)
            s->entries[s->rows * t->size + i] = t->vertices[index / t->parts * width + i];
        const double *weight = t->weights.value + k * t->parts;
        arb_ptr real = s->factors[0] + s->rows, imaginary = s->factors[1] + s->rows;
        arb_set_d(real, weight[0]);
        if (t->parts == 1) {
            arb_abs(s->scratch, real);
        } else {
            bool is_conjugate = index % 2;
            arb_set_d(imaginary, weight[1]);
            arb_set_d(real + 1, is_conjugate ? weight[1] : -weight[1]);
            arb_set_d(imaginary + 1, is_conjugate ? -weight[0] : weight[0]);
            arb_hypot(s->scratch, real, imaginary, t->precision);
        }
        arb_add(s->norm, s->norm, s->scratch, t->precision);
        s->rows += t->parts;
    }
}

/* A residual's norm is at most the sum of its parts' sizes or, if monotone, its largest entry. */
static void add_residual(const polytope *t, arb_srcptr point, sum *s) {
    arb_zero(s->deficit);
    for (size_t i = 0; i < t->parts * t->size; i++) {
        arb_dot(s->scratch, point + i, 1, s->factors[i / t->size], 1, s->entries + i % t->size,
                (slong)t->size, (slong)s->rows, t->precision);
        if (t->is_monotone) {
            arb_max(s->deficit, s->deficit, s->scratch, t->precision);
        } else {
            arb_abs(s->scratch, s->scratch);
            arb_add(s->deficit, s->deficit, s->scratch, t->precision);
        }
    }
    arb_add(s->norm, s->norm, s->deficit, t->precision);
}

/* Applies the matrix, or if monotone its entries' absolute values, to each row of each vertex. */
static void find_images(const polytope *t, const arb_mat_t m, arb_ptr row, arb_ptr images) {
    for (size_t i = 0; i < t->size; i++) {
        job_poll(t->proof->job);
        for (size_t j = 0; j < t->size; j++)
            (t->is_monotone ? arb_abs : arb_set)(row + j, arb_mat_entry(m, i, j));
        for (size_t k = 0; k < t->count * t->parts; k++)
            arb_dot(images + k * t->size + i, nullptr, 0, row, 1, t->vertices + k * t->size, 1,
                    (slong)t->size, t->precision);
    }
}

static void bound_images(const polytope *t, const ball_set *block, arb_t upper) {
    job *job = t->proof->job;
    size_t width = t->parts * t->size,
           most_rows = t->parts * (width < t->indices.count ? width : t->indices.count);
    double products =
        (double)width * ((double)t->lengths.count * (double)t->size + (double)t->weights.count);
    job_charge(job, products * ball_product_seconds(t->precision), "checking a polytope");
    arb_ptr images = new_arb(job, t->count * width), row = new_arb(job, t->size);
    sum s = {0,
             NEW(job, arb_struct, (most_rows + 1) * t->size),
             {new_arb(job, most_rows), new_arb(job, most_rows)},
             new_arb(job, 1),
             new_arb(job, 1),
             new_arb(job, 1)};
    arb_zero(upper);
    for (size_t a = 0; a < block->count; a++) {
        find_images(t, block->matrices[a], row, images);
        for (size_t v = 0; v < t->count; v++) {
            job_poll(job);
            gather_terms(t, v * block->count + a, &s);
            add_residual(t, images + v * width, &s);
            /* Only the top matters, and a maximum of balls would widen at each step. */
            arb_get_ubound_arf(arb_midref(s.scratch), s.norm, t->precision);
            if (!(arf_is_finite(arb_midref(s.scratch))))
                arf_pos_inf(arb_midref(s.scratch));
            arf_max(arb_midref(upper), arb_midref(upper), arb_midref(s.scratch));
        }
    }
}

/* Each T^-1 A T, for the evidence's basis T. */
static ball_set in_basis(const proof *p, const value *evidence, const ball_set *block) {
    size_t size = block->size;
    slong precision = block->precision + 64; /* a flat basis loses digits */
    job_charge(p->job,
               pow((double)size, 3) * (double)(2 * block->count + 3) *
                   ball_product_seconds(precision),
               "changing to a polytope's basis");
    algebra balls = {p->job, BALLS, precision};
    arb_mat_struct *basis = matrix_to_arb(evidence_matrix(p, evidence, "basis", balls, size, size));
    arb_mat_struct *inverse = new_arb_mat(p->job, size, size);
    bool is_regular = arb_mat_inv(inverse, basis, precision);
    require(p, is_regular, "the polytope's `basis` is not shown to be invertible");
    ball_set changed = *block;
    changed.matrices = NEW(p->job, arb_mat_struct *, block->count);
    for (size_t a = 0; a < block->count; a++) {
        arb_mat_struct *m = changed.matrices[a] = new_arb_mat(p->job, size, size);
        arb_mat_mul(m, block->matrices[a], basis, precision);
        arb_mat_mul(m, inverse, m, precision);
    }
    return changed;
}

static void check(polytope t, const value *evidence, const ball_set *block, arb_t upper) {
    job_mark_t mark = job_mark(t.proof->job);
    t.size = block->size;
    t.precision = block->precision;
    read_vertices(&t, evidence);
    read_combinations(&t, evidence, block->count);
    ball_set set = t.is_monotone ? *block : in_basis(t.proof, evidence, block);
    bound_images(&t, &set, upper);
    job_release(t.proof->job, mark);
}

void by_polytope(const proof *p, const value *evidence, const ball_set *block, arb_t upper) {
    check((polytope){p, .parts = 1}, evidence, block, upper);
}

void by_elliptic_polytope(const proof *p, const value *evidence, const ball_set *block,
                          arb_t upper) {
    check((polytope){p, .parts = 2}, evidence, block, upper);
}

void by_monotone_polytope(const proof *p, const value *evidence, const ball_set *block,
                          arb_t upper) {
    check((polytope){p, .parts = 1, .is_monotone = true}, evidence, block, upper);
}
