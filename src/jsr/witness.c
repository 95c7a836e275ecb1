#include "jsr/witness.h"

#include "jsr/search.h"

#include <flint/ulong_extras.h>
#include <math.h>

enum { LEAST_VECTOR_SIZE = 8, SQUARINGS = 46, FIRST_PRECISION = 256, ATTEMPTS = 4 };
static const double CHEAP_SECONDS = 0.2, LONGEST_SECONDS = 4, ITERATION_SECONDS = 1;
static const double AGREEMENT = 2e-13;

typedef struct trial {
    const block *block;
    const value *evidence;
    factors product; /* empty for the upper bound */
    double bound;
} trial;

static void run_checker(job *job, void *data) {
    trial *t = data;
    const proof p = {job, "the proposed proof"};
    arb_ptr bound = new_arb(job, 1);
    if (t->product.length)
        jsr_block_lower(&p, t->evidence, &t->block->balls, t->product, bound);
    else
        jsr_block_upper(&p, t->evidence, &t->block->balls, bound);
    arb_mul_2exp_si(bound, bound, -t->block->exponent);
    if (!t->product.length)
        arb_get_ubound_arf(arb_midref(bound), bound, t->block->balls.precision);
    if (arb_is_finite(bound))
        t->bound = arf_get_d(arb_midref(bound), ARF_RND_NEAR);
}

static double checked_bound(job *job, trial t) {
    job_mark_t mark = job_mark(job);
    job_try(job, run_checker, &t);
    job_release(job, mark);
    return t.bound;
}

double checked_upper(job *job, const block *b, const value *evidence) {
    return checked_bound(job, (trial){b, evidence, .bound = INFINITY});
}

static void keep_better(job *job, const block *b, product p, value *evidence, witness *best) {
    uint32_t *members = NEW(job, uint32_t, p.length);
    for (size_t t = 0; t < p.length; t++)
        members[t] = b->member[p.factors[t]];
    double rate = checked_bound(job, (trial){b, evidence, {p.length, members}, 0});
    job_free(job, members);
    best->is_sharp = fabs(rate - p.rate) <= AGREEMENT * p.rate ||
                     (rate > 0 && fabs(rate - best->rate) <= AGREEMENT * rate);
    if (best->evidence && rate <= best->rate) {
        value_free(evidence);
        return;
    }
    if (best->evidence)
        value_free(best->evidence);
    *best = (witness){rate, best->is_sharp, evidence};
}

/* Entries below `negligible` become zero: where the product is reducible, they lag behind. */
static value *vector_evidence(job *job, const block *b, const double *x, double negligible) {
    value *evidence = value_new(job);
    put_text(evidence, "kind", "nonnegative-vector");
    double *vector = put_array(evidence, "vector", nullptr, b->set.size);
    value *negated = put_list(evidence, "negated");
    for (size_t i = 0; i < b->set.size; i++) {
        vector[i] = x[i] < negligible ? 0 : ldexp(x[i], (int)b->row_exponent[i]);
        put_number(negated, nullptr, b->is_negated[i]);
    }
    return evidence;
}

static void try_vectors(job *job, const block *b, product p, witness *best) {
    size_t size = b->set.size;
    matrix_family f = set_as_family(&b->set);
    double *x = NEW(job, double, size);
    for (size_t i = 0; i < size; i++)
        x[i] = 1;
    double trace_seconds = SQUARINGS * ball_set_product_seconds(&b->balls, FIRST_PRECISION);
    double images =
        fmin(ITERATION_SECONDS, trace_seconds / 8) / (1e-9 * (double)(size * size + 200));
    cycle c = {p.length, (uint32_t *)p.factors};
    cycle_power_iteration(job, &f, &c, false, x, &images);
    for (int attempt = 0; attempt < 2 && !best->is_sharp; attempt++) {
        keep_better(job, b, p, vector_evidence(job, b, x, attempt ? 1e-13 : 0), best);
        best->is_sharp = best->rate >= p.rate * (1 - AGREEMENT);
    }
    job_free(job, x);
}

/* Eigenvalues that differ by a root of unity cancel in the trace, unless its order divides this. */
static ulong common_order(size_t size) {
    ulong multiple = 1;
    for (ulong order = 2; order <= size && order <= 28; order++)
        multiple *= order / n_gcd(multiple, order);
    return multiple * (size / n_gcd(multiple, size));
}

/* Each attempt has more precision or, where the entries are not exact, a lower power. Gives nullptr
 * for one that would take too long. */
static value *power_evidence(job *job, const block *b, const char *kind, size_t length,
                             int attempt) {
    slong precision = b->balls.exact ? FIRST_PRECISION * (slong)pow(3, attempt) : 64;
    double affordable =
        LONGEST_SECONDS / ball_set_product_seconds(&b->balls, precision) - (double)length;
    double squarings = b->balls.exact ? SQUARINGS : 32 >> attempt;
    if (attempt && affordable < squarings)
        return nullptr;
    double highest = exp2(floor(fmax(0, fmin(squarings, affordable))));
    double power = attempt && b->balls.exact ? (double)common_order(b->set.size) : 1;
    while (b->set.size > 1 && power < highest)
        power *= 2;
    value *evidence = value_new(job);
    put_text(evidence, "kind", "%s", kind);
    put_number(evidence, "power", power);
    put_number(evidence, "precision", (double)precision);
    return evidence;
}

witness witness_of_product(job *job, const block *b, product p) {
    witness best = {};
    if (b->set.is_nonnegative && b->set.size >= LEAST_VECTOR_SIZE)
        try_vectors(job, b, p, &best);
    bool is_final = best.rate > 0 && !b->balls.exact && best.rate > p.rate * (1 - 1e-6);
    for (int attempt = 0; attempt < ATTEMPTS && !best.is_sharp && !is_final; attempt++) {
        value *evidence = power_evidence(job, b, "trace", p.length, attempt);
        if (evidence)
            keep_better(job, b, p, evidence, &best);
        is_final = !b->balls.exact && best.rate > 0;
        /* No precision shows a nilpotent product to grow. */
        best.is_sharp |= attempt == ATTEMPTS - 1 && evidence && b->balls.exact;
    }
    return best;
}

bool witness_is_cheap(const block *b, product p) {
    return b->set.is_nonnegative ||
           (double)(p.length + SQUARINGS) * ball_set_product_seconds(&b->balls, FIRST_PRECISION) <
               CHEAP_SECONDS;
}

double bound_by_power(job *job, const block *b, double target, value *upper) {
    double best = INFINITY;
    for (int attempt = 0; attempt < ATTEMPTS && best > target; attempt++) {
        job_mark_t mark = job_mark(job);
        const value *proposed = power_evidence(job, b, "power", 1, attempt);
        value *evidence = value_new(job);
        put_members(evidence, b->evidence);
        put_null(evidence, "scaling");
        put_copy(evidence, "upper", proposed);
        double bound = proposed ? checked_upper(job, b, evidence) : INFINITY;
        if (bound < best) {
            best = bound;
            put_members(upper, proposed);
        }
        job_release(job, mark);
    }
    return best;
}
