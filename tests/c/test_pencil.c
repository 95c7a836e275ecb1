/* The bounds on which the region rests, against solves in ball arithmetic. */
#include "support.h"

#include "base/exact.h"
#include "linear/elimination.h"
#include "linear/projection.h"

#include <math.h>

/* A cycle with `chords` more edges a state, whose rates span `decades`. */
static pencil cycle(job *job, size_t n, size_t chords, double decades, double step) {
    algebra doubles = {job, DOUBLES, 0};
    uint64_t seed = n + chords;
    matrix_builder *moves = builder_new(doubles, n, n, n * (chords + 1));
    matrix *left = matrix_zeros(doubles, n, 1), *leak = matrix_zeros(doubles, n, 1);
    for (size_t i = 0; i < n; i++) {
        matrix_doubles(left)[i] = pow(10, -decades * draw_uniform(&seed));
        for (size_t k = 0; k <= chords; k++)
            *(double *)builder_entry(moves, k ? draw_below(&seed, n) : (i + 1) % n) +=
                k ? 0.01 * draw_uniform(&seed) : 0.5;
        builder_end_row(moves);
    }
    pencil p = {job,
                n,
                matrix_scale_rows(left, matrix_laplacian(builder_finish(moves), leak)),
                left->entries,
                leak->entries,
                1,
                NEW(job, uint32_t, n),
                .step = step};
    pencil_prepare(&p);
    return p;
}

/* (sI + L)^-1 u, with L's diagonal the exact sum of the rest of its row. */
static double complex *exact_solution(const pencil *p, double complex s) {
    enum { BITS = 256 };
    acb_mat_struct *a = new_acb_mat(p->job, p->size, p->size), *x = new_acb_mat(p->job, p->size, 1);
    for (size_t i = 0; i < p->size; i++) {
        acb_set_d(acb_mat_entry(x, i, 0), p->left[i]);
        acb_set_d_d(acb_mat_entry(a, i, i), creal(s), cimag(s));
        for (size_t k = matrix_begin(p->base, i); k < matrix_begin(p->base, i + 1); k++) {
            size_t j = matrix_column(p->base, i, k);
            if (j == i)
                continue;
            acb_set_d(acb_mat_entry(a, i, j), matrix_doubles(p->base)[k]);
            acb_sub(acb_mat_entry(a, i, i), acb_mat_entry(a, i, i), acb_mat_entry(a, i, j), BITS);
        }
    }
    assert_true(acb_mat_approx_solve(x, a, x, BITS));
    double complex *solution = NEW(p->job, double complex, p->size);
    for (size_t i = 0; i < p->size; i++)
        solution[i] = arf_get_d(arb_midref(acb_realref(acb_mat_entry(x, i, 0))), ARF_RND_NEAR) +
                      arf_get_d(arb_midref(acb_imagref(acb_mat_entry(x, i, 0))), ARF_RND_NEAR) * I;
    return solution;
}

static double complex exact_transfer(const pencil *p, double frequency) {
    double complex *x = exact_solution(p, boundary_point(p->step, frequency)), sum = 0;
    for (size_t i = 0; i < p->size; i++)
        sum += x[i];
    return sum;
}

JOB_TEST(elimination_keeps_slow_rates) {
    for (size_t chords = 0; chords <= 8; chords = 7 * chords + 1) {
        pencil p = cycle(job, 70, chords, 20, 0);
        elimination *e = elimination_new(job, p.base);
        for (int decades = 0; decades <= 30; decades += 15) {
            double complex shift = pow(10, -decades) * I, *exact = exact_solution(&p, shift);
            double complex *x = NEW(job, double complex, 3 * p.size);
            for (size_t i = 0; i < 3 * p.size; i++)
                x[i] = p.left[i % p.size];
            elimination_factor(e, p.leak, shift);
            elimination_solve(e, x, 1);
            elimination_solve(e, x + p.size, 2);
            for (size_t i = 0; i < 3 * p.size; i++)
                assert_true(cabs(x[i] / exact[i % p.size] - 1) < 1e-12);
        }
    }
}

JOB_TEST(the_resolvent_bound_holds_at_a_cycles_resonances) {
    for (int kind = 0; kind < 4; kind++) {
        pencil p = cycle(job, 40, 0, kind % 2 * 6, kind < 2 ? 0 : 1.5);
        elimination *e = elimination_new(job, p.base);
        for (int k = 0; k < 400; k++) {
            double frequency = 2 * pow(0.95, k);
            double complex *inverse = NEW(job, double complex, p.size *p.size);
            for (size_t i = 0; i < p.size; i++)
                inverse[i * p.size + i] = 1;
            elimination_factor(e, p.leak, boundary_point(p.step, frequency));
            elimination_solve(e, inverse, p.size);
            for (size_t i = 0; i < p.size; i++) {
                double sum = 0;
                for (size_t j = 0; j < p.size; j++)
                    sum += cabs(inverse[j * p.size + i]);
                assert_true(sum <= (1 + 1e-9) * pencil_resolvent_bound(&p, frequency, frequency));
            }
            job_free(job, inverse);
        }
    }
}

JOB_TEST(beyond_the_ends_the_curve_is_below_the_axis) {
    for (size_t n = 2; n < 60; n *= 3) {
        pencil p = cycle(job, n, n % 4, 9, 0);
        assert_close(carg(exact_transfer(&p, pencil_lowest_frequency(&p))), -M_PI / 2, 0.15);
        assert_close(carg(exact_transfer(&p, pencil_highest_frequency(&p))), -M_PI / 2, 0.15);
    }
}

/* Returns whether the expansion is accurate. */
static bool assert_encloses(const pencil *p, projection *space, double centre) {
    expansion e = projection_expand(space, centre, centre / 8);
    double complex value = 0, exact = exact_transfer(p, centre - e.radius);
    for (size_t j = e.terms; j-- > 0;)
        value = value * boundary_point(e.bend, -1) + e.coefficients[j];
    double error = e.truncation + e.remainder + e.rounding;
    assert_true(cabs(value - exact) <= error);
    return error < 1e-9 * cabs(exact);
}

JOB_TEST(expansions_enclose_the_transfer_function) {
    for (int kind = 0; kind < 4; kind++) {
        pencil p = cycle(job, 36, kind % 2 ? 3 : 0, kind < 2 ? 1 : 14, kind % 3 ? 0 : 0.9);
        for (int decades = 0; decades <= 16; decades += 4) {
            double centre = pow(10, -decades);
            projection *space = projection_new(&p);
            assert_encloses(&p, space, centre);
            projection_move(space, 30 * centre > 3 ? centre / 30 : 30 * centre);
            assert_encloses(&p, space, centre);
            projection_move(space, centre);
            while (projection_grow(space))
                continue;
            assert_true(assert_encloses(&p, space, centre));
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elimination_keeps_slow_rates),
        cmocka_unit_test(the_resolvent_bound_holds_at_a_cycles_resonances),
        cmocka_unit_test(beyond_the_ends_the_curve_is_below_the_axis),
        cmocka_unit_test(expansions_enclose_the_transfer_function),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
