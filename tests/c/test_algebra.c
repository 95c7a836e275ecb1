/* Matrices in the three fields, and stationary distributions. */
#include "algebra/dense.h"
#include "algebra/sparse_solve.h"
#include "algebra/stationary.h"
#include "support.h"

#include <math.h>

static matrix *random_matrix(algebra algebra, size_t rows, size_t columns, uint64_t *seed) {
    numbers entries = numbers_new(algebra.job, rows * columns);
    for (size_t k = 0; k < entries.count; k++)
        entries.value[k] = draw_below(seed, 3) ? 0 : ((double)draw_below(seed, 19) - 9) / 10;
    matrix *dense = matrix_of_numbers(algebra, &entries, rows, columns);
    return draw_below(seed, 2) ? dense : matrix_compress(dense);
}

static matrix *expression(algebra algebra, uint64_t seed) {
    matrix *a = random_matrix(algebra, 5, 7, &seed);
    matrix *b = random_matrix(algebra, 5, 7, &seed);
    matrix *c = random_matrix(algebra, 7, 3, &seed);
    matrix *square =
        matrix_add(matrix_multiply(a, matrix_transpose(a)), matrix_identity(algebra, 5));
    return matrix_solve(square, matrix_multiply(matrix_subtract(a, b), c));
}

JOB_TEST(the_fields_agree_with_flint) {
    algebra exact = {job, RATIONALS, 0};
    for (uint64_t first = 1; first <= 60; first++) {
        uint64_t seed = first;
        fmpq_mat_struct *a = matrix_to_fmpq(random_matrix(exact, 5, 7, &seed));
        fmpq_mat_struct *b = matrix_to_fmpq(random_matrix(exact, 5, 7, &seed));
        fmpq_mat_struct *c = matrix_to_fmpq(random_matrix(exact, 7, 3, &seed));
        fmpq_mat_struct *x = matrix_to_fmpq(expression(exact, first));
        fmpq_mat_struct *turned = new_fmpq_mat(job, 7, 5);
        fmpq_mat_struct *inner = new_fmpq_mat(job, 7, 3);
        fmpq_mat_struct *left = new_fmpq_mat(job, 5, 3);
        fmpq_mat_struct *right = new_fmpq_mat(job, 5, 3);
        fmpq_mat_transpose(turned, a);
        fmpq_mat_mul(inner, turned, x);
        fmpq_mat_mul(left, a, inner);
        fmpq_mat_add(left, left, x);
        fmpq_mat_sub(a, a, b);
        fmpq_mat_mul(right, a, c);
        assert_true(fmpq_mat_equal(left, right));

        matrix *balls = expression((algebra){job, BALLS, 100}, first);
        assert_true(arb_mat_contains_fmpq_mat(matrix_to_arb(balls), x));
        const double *doubles = matrix_doubles(expression((algebra){job, DOUBLES, 0}, first));
        for (slong k = 0; k < 15; k++)
            assert_close(doubles[k], rational_nearest(fmpq_mat_entry(x, k / 3, k % 3)), 1e-14);
    }
}

JOB_TEST(a_singular_system_has_no_solution) {
    for (field f = DOUBLES; f <= RATIONALS; f++) {
        algebra algebra = {job, f, 64};
        assert_null(matrix_solve(matrix_ones(algebra, 3, 3), matrix_ones(algebra, 3, 1)));
    }
}

/* A walk on a weighted graph is at each node in proportion to the weight of its edges. Each node
 * joins the next on a ring and, if `jumps`, another in its half; the halves meet with `bridge`. */
static void check_walk(job *job, size_t n, bool jumps, double bridge, double tolerance) {
    algebra doubles = {job, DOUBLES, 0};
    uint64_t seed = n;
    matrix_builder *edges = builder_new(doubles, n, n, 2 * n);
    for (size_t i = 0; i < n; i++) {
        *(double *)builder_entry(edges, (i + 1) % n) +=
            (i + 1) % (n / 2) ? 0.1 + draw_uniform(&seed) : bridge;
        if (jumps)
            *(double *)builder_entry(edges, i / (n / 2) * (n / 2) + draw_below(&seed, n / 2)) +=
                i < n / 2 ? 1 : 30;
        builder_end_row(edges);
    }
    matrix *one_way = builder_finish(edges);
    matrix *graph = matrix_add(one_way, matrix_transpose(one_way));
    const double *expected = matrix_doubles(matrix_row_sums(graph));
    const double *found = matrix_doubles(stationary_weights(matrix_normalize_rows(graph)));
    for (size_t i = 0; i < n; i++)
        assert_close(found[i] / found[0] * expected[0] / expected[i], 1, tolerance);
}

JOB_TEST(stationary_weights_match_a_reversible_walk) {
    check_walk(job, 2, false, 1, 1e-15);
    check_walk(job, 100, true, 1e-14, 1e-13);
    check_walk(job, 700, true, 1e-14, 1e-12); /* nearly reducible: sweeps must not be trusted */
    check_walk(job, 2000, true, 1, 1e-12);
    check_walk(job, 8000, false, 1, 1e-12); /* slow and periodic */
    check_walk(job, 8000, false, 1e-14, 1e-12);
}

/* I - decay P for a ring, with jumps to anywhere if it `mixes`. */
static matrix *ring_system(algebra doubles, size_t n, bool mixes, double decay) {
    uint64_t seed = n;
    matrix_builder *system = builder_new(doubles, n, n, 5 * n);
    for (size_t i = 0; i < n; i++) {
        *(double *)builder_entry(system, i) += 1;
        for (size_t k = 0; k < 4; k++) {
            size_t next = mixes && k ? draw_below(&seed, n) : (i + (k % 2 ? n - 1 : 1)) % n;
            *(double *)builder_entry(system, next) -= decay / 4;
        }
        builder_end_row(system);
    }
    return builder_finish(system);
}

JOB_TEST(sparse_systems_give_back_a_known_solution) {
    static const struct {
        size_t size, columns;
        bool mixes;
        double decay;
    } CASES[] = {{50, 3, true, 0.9},
                 {700, 1, true, 0.999},
                 {7000, 5, true, 0.9},
                 {7000, 5, false, 0.9},
                 {2000, 1, false, 0.9999}};
    algebra doubles = {job, DOUBLES, 0};
    uint64_t seed = 1;
    for (size_t c = 0; c < sizeof CASES / sizeof *CASES; c++) {
        matrix *a = ring_system(doubles, CASES[c].size, CASES[c].mixes, CASES[c].decay);
        matrix *known = matrix_zeros(doubles, a->rows, CASES[c].columns);
        for (size_t k = 0; k < matrix_stored(known); k++)
            matrix_doubles(known)[k] = draw_normal(&seed);
        const matrix *found = sparse_solve(a, matrix_multiply(a, known));
        assert_non_null(found);
        for (size_t k = 0; k < matrix_stored(known); k++)
            assert_close(matrix_doubles(found)[k], matrix_doubles(known)[k], 1e-11);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fields_agree_with_flint),
        cmocka_unit_test(a_singular_system_has_no_solution),
        cmocka_unit_test(sparse_systems_give_back_a_known_solution),
        cmocka_unit_test(stationary_weights_match_a_reversible_walk)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
