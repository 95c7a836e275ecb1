/* Common forms: what the search finds, the checker must accept, and no less than the truth. */
#include "support.h"

#include "jsr/methods.h"
#include "jsr/quadratic/search.h"
#include "proof/quadratic.h"

#include <math.h>

typedef struct claim {
    const matrix_set *set;
    const common_form *form;
    double step, growth;
} claim;

static ball_set enclose(job *job, const matrix_set *set) {
    size_t n = set->size;
    ball_set balls = {n, set->count, NEW(job, arb_mat_struct *, set->count), 128};
    for (size_t i = 0; i < balls.count; i++) {
        balls.matrices[i] = new_arb_mat(job, n, n);
        for (size_t k = 0; k < n * n; k++)
            arb_set_d(arb_mat_entry(balls.matrices[i], k / n, k % n), set_matrix(set, i)[k]);
    }
    return balls;
}

static void check_claim(job *job, void *data) {
    const claim *c = data;
    ball_set balls = enclose(job, c->set);
    value *evidence = value_new(job);
    put_common_form(evidence, c->form);
    arb_ptr numbers = new_arb(job, 2);
    arb_set_d(numbers, c->step);
    arb_set_d(numbers + 1, c->growth);
    require_common_form(&(proof){job, "test"}, evidence, &balls, numbers, numbers + 1);
}

static const common_form *finished(job *job, form_search *search, double target) {
    while (search_is_open(search, target))
        search_round(job, search, target);
    return search_best(search);
}

/* A quadratic form, and then higher powers until the growth is at most `target`. */
static const common_form *find_common_form(job *job, generators family, size_t most_power,
                                           double target) {
    const common_form *quadratic = finished(job, quadratic_search(job, family, nullptr), target);
    const common_form *last = quadratic;
    for (size_t power = 2; power <= most_power && last->growth > target; power++)
        last = finished(job, sum_of_squares_search(job, family, quadratic, power), target);
    return last;
}

/* The growth that is found and proved. A little less must be rejected. */
static double proved_growth(job *job, const matrix_set *set, double step, size_t power,
                            double target) {
    const common_form *form = find_common_form(job, listed_generators(set, step), power, target);
    claim c = {set, form, step, form->growth + 1e-13};
    assert_int_equal(job_try(job, check_claim, &c), RLSTAB_OK);
    c.growth -= 1e-3 * (1 + fabs(c.growth));
    assert_int_equal(job_try(job, check_claim, &c), PROOF_REJECTED);
    return form->growth;
}

/* Dayawansa and Martin's pair, [-1 -1; 1 -1] and [-1 -k; 1/k -1], has a common quadratic function
 * just for k < 3 + sqrt(8), and is stable well past it. */
static double spiral_growth(job *job, double k, double step, size_t power) {
    matrix_set set = {2, 2, (double[]){-1, -1, 1, -1, -1, -k, 1 / k, -1}};
    return proved_growth(job, &set, step, power, -1e-9);
}

JOB_TEST(a_quartic_form_goes_past_every_quadratic_one) {
    static const double STEPS[] = {0, 1e-18, 1e-6};
    for (size_t i = 0; i < sizeof STEPS / sizeof *STEPS; i++) {
        assert_true(spiral_growth(job, 5.828, STEPS[i], 1) < 0);
        assert_true(spiral_growth(job, 5.829, STEPS[i], 1) > 0);
        assert_true(spiral_growth(job, 7, STEPS[i], 2) < 0);
        assert_true(spiral_growth(job, 20, STEPS[i], 3) > 0);
    }
}

/* The top eigenvalue of a triangular matrix is on its diagonal, and that of V is 2 power times it.
 */
JOB_TEST(one_ode_grows_at_its_abscissa) {
    matrix_set set = {3, 1, (double[]){-1, 5, 2, 0, -0.25, 7, 0, 0, -3}};
    assert_close(proved_growth(job, &set, 0, 1, -0.5 + 1e-8), -0.5, 1e-8);
}

JOB_TEST(seeded_forms_are_proved_at_every_power) {
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 24; trial++) {
        size_t n = 1 + trial % 4, count = 1 + draw_below(&seed, 4);
        double *entries = NEW(job, double, count * n * n), step = trial % 3 * 0.3;
        for (size_t k = 0; k < count * n * n; k++)
            entries[k] = draw_normal(&seed);
        matrix_set set = {n, count, entries};
        double quadratic = proved_growth(job, &set, step, 1, -100);
        size_t power = n < 4 ? 3 : 2;
        double higher = proved_growth(job, &set, step, power, -100);
        double squared = step > 0 ? (pow(1 + step * quadratic, (double)power) - 1) / step
                                  : (double)power * quadratic;
        assert_true(higher <= squared + 1e-6 * (1 + fabs(squared)));
    }
}

/* Turns of growing length pass through longer products and higher powers. */
JOB_TEST(every_bound_of_the_method_is_proved) {
    uint64_t seed = 3;
    size_t with_products = 0, with_powers = 0;
    for (size_t trial = 0; trial < 30; trial++) {
        size_t n = 2 + trial % 3;
        double *entries = NEW(job, double, 2 * n * n);
        for (size_t k = 0; k < 2 * n * n; k++)
            entries[k] = trial % 2 ? draw_normal(&seed) : (double)draw_below(&seed, 4) - 1;
        matrix_set set = {n, 2, entries};
        ball_set balls = enclose(job, &set);
        product known = product_new(job, &set, (uint32_t[]){0, 1}, 2);
        if (known.rate == 0)
            continue;
        method_turn turn = {&known, 1, known.rate * (1 + 1e-8), INFINITY, 1e-4};
        method_report report = {INFINITY};
        void *state = QUADRATIC_METHOD.start(job, &set);
        for (int i = 0; i < 8; i++, turn.work *= 2) {
            QUADRATIC_METHOD.advance(job, state, &turn, &report);
            value *evidence = value_new(job);
            QUADRATIC_METHOD.write_evidence(job, state, evidence);
            arb_ptr upper = new_arb(job, 1);
            by_common_form(&(proof){job, "test"}, evidence, &balls, upper);
            assert_close(arf_get_d(arb_midref(upper), ARF_RND_NEAR), report.upper, 1e-14);
            assert_true(report.upper >= known.rate);
            with_products += rlstab_number(rlstab_get(evidence, "length")) > 1;
            with_powers += rlstab_number(rlstab_get(evidence, "power")) > 2;
        }
    }
    assert_true(with_products > 0 && with_powers > 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quartic_form_goes_past_every_quadratic_one),
        cmocka_unit_test(one_ode_grows_at_its_abscissa),
        cmocka_unit_test(seeded_forms_are_proved_at_every_power),
        cmocka_unit_test(every_bound_of_the_method_is_proved),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
