#include "algebra/enclosure.h"
#include "algebra/scalar.h"
#include "support.h"

#include <math.h>

/* A walk on a ring and on random links, with symmetric whole weights. It spends its time in each
 * state in proportion to that state's total, which `totals` gets. */
static matrix *reversible_chain(algebra balls, size_t size, size_t links, uint64_t seed,
                                double *totals) {
    matrix_builder *one_way = builder_new(balls, size, size, size * (links + 1));
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k <= links; k++) {
            size_t j = k ? draw_below(&seed, size) : (i + 1) % size;
            size_t weight = 1 + draw_below(&seed, 1000);
            arb_ptr entry = builder_entry(one_way, j);
            arb_add_ui(entry, entry, weight, balls.precision);
            totals[i] += (double)weight;
            totals[j] += (double)weight;
        }
        builder_end_row(one_way);
    }
    const matrix *weights = builder_finish(one_way);
    return matrix_normalize_rows(matrix_add(weights, matrix_transpose(weights)));
}

JOB_TEST(the_balls_hold_the_known_distribution) {
    const struct {
        size_t size, links;
        long precision;
    } cases[] = {{500, 0, 128}, {60, 40, 1000}, {3000, 4, 128} /* its factors would fill in */};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        algebra balls = {job, BALLS, cases[c].precision};
        size_t n = cases[c].size;
        double *totals = NEW(job, double, n), *near = NEW(job, double, n);
        const matrix *chain = reversible_chain(balls, n, cases[c].links, c, totals);
        for (size_t i = 0; i < n; i++)
            near[i] = totals[i] * (1 + 1e-10 * sin((double)i));
        const matrix *x = enclose_stationary(
            matrix_transpose(matrix_laplacian(chain, matrix_empty(balls, n, 1))), near);
        assert_non_null(x);
        arb_ptr total = new_arb(job, 1);
        for (size_t i = 0; i < n; i++) {
            arb_mul_ui(total, matrix_entry(x, i), (ulong)totals[0], 2 * balls.precision);
            arb_div(total, total, matrix_entry(x, 0), 2 * balls.precision);
            assert_true(arb_contains_si(total, (slong)totals[i]));
            assert_true(arb_rel_accuracy_bits(total) > balls.precision - 40);
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_balls_hold_the_known_distribution)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
