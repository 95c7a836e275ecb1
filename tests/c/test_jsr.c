/* What `jsr` offers other code: its public functions, goals, and families that are not listed. */
#include "jsr/engine.h"
#include "jsr/search.h"
#include "proof/ball_set.h"
#include "support.h"

#include <math.h>
#include <string.h>

static const double GOLDEN[] = {1, 1, 0, 1, 1, 0, 1, 1};
static const double PHI = 1.618033988749895;

static void arrays_and_text_give_the_same_bounds(void **) {
    rlstab_context *context = rlstab_context_new();
    rlstab_value *results[2];
    assert_int_equal(rlstab_jsr_of_array(context, GOLDEN, 2, 2, nullptr, results), RLSTAB_OK);
    assert_int_equal(rlstab_jsr_of_json(context, "{\"matrices\": [[[1,1],[0,1]], [[1,0],[1,1]]]}",
                                        nullptr, results + 1),
                     RLSTAB_OK);
    assert_true(value_equal(results[0], results[1]));
    assert_close(rlstab_number(rlstab_get(results[0], "lower")), PHI, 1e-13);
    rlstab_result_free(results[0]);
    rlstab_result_free(results[1]);
    assert_int_equal(rlstab_jsr_of_array(context, GOLDEN, 0, 2, nullptr, results),
                     RLSTAB_BAD_INPUT);
    assert_int_equal(rlstab_jsr_of_array(context, nullptr, 2, 2, nullptr, results),
                     RLSTAB_BAD_INPUT);
    assert_int_equal(rlstab_jsr_of_array(context, GOLDEN, 2, SIZE_MAX / 3, nullptr, results),
                     RLSTAB_TOO_LARGE);
    rlstab_context_free(context);
}

static ball_set golden_balls(job *job, slong radius_exponent) {
    ball_set set = {2, 2, NEW(job, arb_mat_struct *, 2), 128};
    for (size_t k = 0; k < 2; k++) {
        set.matrices[k] = new_arb_mat(job, 2, 2);
        for (size_t at = 0; at < 4; at++) {
            arb_set_d(set.matrices[k]->entries + at, GOLDEN[4 * k + at]);
            arb_add_error_2exp_si(set.matrices[k]->entries + at, radius_exponent);
        }
    }
    return set;
}

JOB_TEST(a_threshold_ends_the_search_on_either_side) {
    ball_set set = golden_balls(job, -100);
    jsr_answer below = jsr_solve(job, &set, (jsr_goal){{1e-8}, .upper_below = 1.7});
    assert_true(below.ending == JSR_DONE && below.bounds.upper < 1.7 && below.bounds.upper > PHI);
    jsr_answer above = jsr_solve(job, &set, (jsr_goal){{1e-8}, .lower_above = 1.5});
    assert_true(above.ending == JSR_DONE && above.bounds.lower > 1.5 && above.bounds.lower < PHI);
    assert_int_equal(above.linear_programs, 0);
    jsr_answer tight = jsr_solve(job, &set, (jsr_goal){{1e-8}});
    assert_int_equal(tight.ending, JSR_DONE);
    assert_close(tight.bounds.upper, PHI, 1e-8 * PHI);
}

JOB_TEST(wide_balls_get_bounds_for_every_set_within_them) {
    ball_set set = golden_balls(job, -20);
    jsr_answer found = jsr_solve(job, &set, (jsr_goal){{1e-8}, .work = 0.05});
    assert_int_not_equal(found.ending, JSR_DONE);
    assert_true(found.bounds.lower <= PHI * (1 - 0x1p-20) && found.bounds.lower > 1.6);
    assert_true(found.bounds.upper >= PHI * (1 + 0x1p-20) && found.bounds.upper < 1.63);
}

/* Each row comes from one of two matrices, which makes 2^SIZE members. */
enum { SIZE = 8 };

static double row_times(const double *rows, size_t choice, size_t i, const double *x) {
    double sum = 0;
    for (size_t j = 0; j < SIZE; j++)
        sum += rows[(choice * SIZE + i) * SIZE + j] * x[j];
    return sum;
}

static void worst_rows(job *, const void *rows, const double *y, const double *x, uint32_t *label) {
    for (size_t i = 0; i < SIZE; i++)
        label[i] = y[i] * row_times(rows, 1, i, x) > y[i] * row_times(rows, 0, i, x);
}

static void member_of_rows(const double *rows, const uint32_t *label, double *member) {
    for (size_t i = 0; i < SIZE; i++)
        memcpy(member + i * SIZE, rows + ((size_t)label[i] * SIZE + i) * SIZE, SIZE * sizeof *rows);
}

static void apply_rows(job *, const void *rows, const uint32_t *label, bool transposed,
                       const double *x, double *image) {
    double member[SIZE * SIZE];
    member_of_rows(rows, label, member);
    (transposed ? square_apply_transposed : square_apply)(SIZE, member, x, image);
}

JOB_TEST(climbing_finds_the_worst_of_a_nonnegative_family) {
    for (uint64_t trial = 1, seed = 1; trial <= 5; trial++) {
        double rows[2 * SIZE * SIZE];
        for (size_t at = 0; at < sizeof rows / sizeof *rows; at++)
            rows[at] = draw_uniform(&seed);
        double worst = 0;
        for (uint32_t bits = 0; bits < 1U << SIZE; bits++) {
            uint32_t label[SIZE];
            double member[SIZE * SIZE];
            for (size_t i = 0; i < SIZE; i++)
                label[i] = (bits >> i) & 1;
            member_of_rows(rows, label, member);
            worst = fmax(worst, square_spectral_radius(job, SIZE, member));
        }
        matrix_family f = {SIZE, SIZE, rows, worst_rows, apply_rows};
        assert_close(family_climb(job, &f, trial, trial, &(double){}).rate, worst, 1e-12);
    }
}

static void rotations_and_powers_have_one_form(void **) {
    static const uint32_t ROOT[] = {0, 0, 1, 0, 1, 2, 0, 1};
    for (size_t start = 0; start < 8; start++) {
        uint32_t factors[24];
        for (size_t t = 0; t < 24; t++)
            factors[t] = ROOT[(start + t) % 8];
        assert_int_equal(canonical_factors(factors, 24), 8);
        assert_memory_equal(factors, ROOT, sizeof ROOT);
    }
}

/* Just above 2.5 times the least double: rounded to 53 bits it is a tie, which goes down. */
JOB_TEST(a_large_set_encloses_a_tiny_fraction) {
    fmpq *exact = new_fmpq(job, 1);
    fmpq_set_si(exact, (WORD(5) << 60) + 1, 1);
    fmpq_div_2exp(exact, exact, 1075 + 60);
    number entry;
    assert_null(number_parse(rational_text(job, exact), &entry));
    tensor matrices = {3, {MOST_EXACT_ENTRIES + 1, 1, 1}, numbers_new(job, MOST_EXACT_ENTRIES + 1)};
    numbers_set(job, &matrices.entries, 0, entry);
    assert_true(arb_contains_fmpq(ball_set_of_tensor(job, &matrices).matrices[0]->entries, exact));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_and_text_give_the_same_bounds),
        cmocka_unit_test(a_threshold_ends_the_search_on_either_side),
        cmocka_unit_test(wide_balls_get_bounds_for_every_set_within_them),
        cmocka_unit_test(a_large_set_encloses_a_tiny_fraction),
        cmocka_unit_test(climbing_finds_the_worst_of_a_nonnegative_family),
        cmocka_unit_test(rotations_and_powers_have_one_form)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
