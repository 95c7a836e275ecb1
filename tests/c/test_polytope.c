/* Invariant polytopes from a poor first product, against the checker and against brute force. */
#include "jsr/methods.h"
#include "proof/jsr_bounds.h"
#include "support.h"

#include <math.h>
#include <string.h>

static const double GAP = 5e-9;

typedef struct outcome {
    product best;
    method_report report;
    value *evidence;
} outcome;

static outcome run_method(job *job, const matrix_set *set, double work) {
    outcome o = {product_new(job, set, (uint32_t[]){0}, 1), {INFINITY}, value_new(job)};
    void *state = POLYTOPE_METHOD.start(job, set);
    for (int turns = 0; turns < 50 && o.report.upper > o.best.rate * (1 + 1.01 * GAP); turns++) {
        method_turn turn = {&o.best, 1, o.best.rate * (1 + GAP), o.report.upper, work / 50};
        POLYTOPE_METHOD.advance(job, state, &turn, &o.report);
        if (o.report.better.length > 0)
            o.best = o.report.better;
    }
    POLYTOPE_METHOD.write_evidence(job, state, o.evidence);
    return o;
}

static double checked_bound(job *job, const matrix_set *set, const value *evidence) {
    ball_set balls = {set->size, set->count, NEW(job, arb_mat_struct *, set->count), 64};
    for (size_t a = 0; a < set->count; a++) {
        balls.matrices[a] = new_arb_mat(job, set->size, set->size);
        for (size_t k = 0; k < set->size * set->size; k++)
            arb_set_d(balls.matrices[a]->entries + k, set_matrix(set, a)[k]);
    }
    char kind = rlstab_text(rlstab_get(evidence, "kind"))[0];
    jsr_upper_bound *check = kind == 'm'   ? by_monotone_polytope
                             : kind == 'e' ? by_elliptic_polytope
                                           : by_polytope;
    arb_ptr upper = new_arb(job, 1);
    check(&(proof){job, "evidence"}, evidence, &balls, upper);
    return arf_get_d(arb_midref(upper), ARF_RND_UP);
}

static double best_short_rate(job *job, const matrix_set *set) {
    double best = 0;
    uint32_t factors[8];
    for (size_t length = 1; length <= 8; length++)
        for (uint32_t code = 0; code < 1U << length; code++) {
            for (size_t k = 0; k < length; k++)
                factors[k] = code >> k & 1;
            best = fmax(best, product_new(job, set, factors, length).rate);
        }
    return best;
}

static matrix_set draw_pair(job *job, size_t size, bool is_nonnegative, uint64_t *seed) {
    double *entries = NEW(job, double, 2 * size * size);
    for (size_t k = 0; k < 2 * size * size; k++)
        entries[k] = is_nonnegative ? pow(draw_uniform(seed), 4) : draw_normal(seed);
    return (matrix_set){size, 2, entries, is_nonnegative};
}

JOB_TEST(random_pairs_close_and_the_checker_agrees) {
    uint64_t seed = 1;
    size_t closed = 0, elliptic = 0;
    for (size_t trial = 0; trial < 45; trial++) {
        job_mark_t mark = job_mark(job);
        matrix_set set = draw_pair(job, 2 + trial % 4, trial % 3 == 0, &seed);
        outcome o = run_method(job, &set, 0.1);
        double bound = checked_bound(job, &set, o.evidence);
        assert_true(bound <= o.report.upper * (1 + 1e-11));
        assert_true(bound >= best_short_rate(job, &set) * (1 - 1e-13));
        closed += bound <= o.best.rate * (1 + 2 * GAP);
        elliptic += strcmp(rlstab_text(rlstab_get(o.evidence, "kind")), "elliptic-polytope") == 0;
        job_release(job, mark);
    }
    assert_in_range(closed, 42, 45);
    assert_in_range(elliptic, 3, 30);
}

/* The products' norms grow like their length, so no polytope closes at the radius 1. */
JOB_TEST(a_defective_set_gets_a_looser_bound) {
    matrix_set set = {2, 2, (double[]){1, 1, 0, 1, 0.5, 0, 0, -0.5}};
    outcome o = run_method(job, &set, 0.2);
    double bound = checked_bound(job, &set, o.evidence);
    assert_true(bound > 1 && bound < 1.001);
}

/* Two rotations fill a sphere, which no polytope does. */
JOB_TEST(threads_do_not_change_a_large_polytope) {
    const double rotations[] = {0.6, -0.8, 0, 0.8, 0.6, 0,    0, 0,   1,
                                1,   0,    0, 0,   0.6, -0.8, 0, 0.8, 0.6};
    matrix_set set = {3, 2, rotations};
    job_set_threads(job, 1);
    outcome alone = run_method(job, &set, 0.1);
    job_set_threads(job, 3);
    outcome together = run_method(job, &set, 0.1);
    assert_in_range(alone.report.linear_programs, 4000, 1000000);
    assert_int_equal(alone.report.linear_programs, together.report.linear_programs);
    assert_true(value_equal(alone.evidence, together.evidence));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_pairs_close_and_the_checker_agrees),
        cmocka_unit_test(a_defective_set_gets_a_looser_bound),
        cmocka_unit_test(threads_do_not_change_a_large_polytope),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
