/* Exact numbers and schedules. */
#include "base/decimal.h"
#include "base/exact.h"
#include "rules/schedule.h"
#include "support.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *as_fraction(job *job, number exact) {
    fmpq *rational = new_fmpq(job, 1);
    rational_from_number(rational, exact);
    return rational_text(job, rational);
}

JOB_TEST(text_is_read_exactly) {
    static const char *const CASES[][2] = {
        {"0.1", "1/10"},
        {"-2.50e1", "-25"},
        {" 2 / 1100 ", "1/550"},
        {"1e-3/0.5", "1/500"},
        {"3/-6", "-1/2"},
        {".5", "1/2"},
        {"0e999999999", "0"},
        {"0.10000000000000001", "10000000000000001/100000000000000000"},
        {"123456789012345678901234567890", "123456789012345678901234567890"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        number parsed;
        assert_null(number_parse(CASES[i][0], &parsed));
        assert_string_equal(as_fraction(job, parsed), CASES[i][1]);
    }
}

static void malformed_text_is_refused(void **) {
    static const char *const CASES[] = {"",    "nan",  "inf",   "1/0",         "0x10",
                                        "1e",  "1//2", "1,5",   "1e999999999", "1e-999999999",
                                        "--1", ".",    "1e309", "1e-200/1e200"};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_non_null(number_parse(CASES[i], &(number){}));
}

static void shortest_decimals_are_pythons(void **) {
    char buffer[SHORTEST_SIZE];
    assert_string_equal(shortest_decimal(0.1 + 0.2, buffer), "0.30000000000000004");
    assert_string_equal(shortest_decimal(1.0 / 3, buffer), "0.3333333333333333");
    assert_string_equal(shortest_decimal(0x1p-44, buffer), "5.684341886080802e-14");
    assert_string_equal(shortest_decimal(0x1p-1074, buffer), "5e-324");
    assert_string_equal(shortest_decimal(1e23, buffer), "1e+23");
}

static void subnormals_are_read_like_other_numbers(void **) {
    number found;
    assert_null(number_parse("-20000000000000005e-324/1", &found));
    assert_true(found.value == strtod("-20000000000000005e-324", nullptr));
    assert_null(number_parse("5e-324", &found));
    assert_null(found.text);
    assert_null(number_parse("4e-324", &found));
    assert_non_null(found.text);
}

JOB_TEST(a_double_means_its_shortest_decimal) {
    uint64_t seed = 1;
    char buffer[SHORTEST_SIZE];
    for (int i = 0; i < 20000; i++) {
        double scale = pow(10, (double)draw_below(&seed, 18));
        double real = draw_normal(&seed) * pow(10, 6 * draw_normal(&seed));
        real = i % 2 ? real : rint(real * scale) / scale;
        number written = {real, shortest_decimal(real, buffer)};
        assert_true(strtod(buffer, nullptr) == real);
        assert_string_equal(as_fraction(job, (number){real, nullptr}), as_fraction(job, written));
    }
}

static double draw_double(uint64_t *seed, int kind) {
    int exponent = kind % 2 ? (int)draw_below(seed, 2097) - 1074 : (int)draw_below(seed, 110) - 50;
    double fraction = kind % 3 ? fabs(fmod(draw_normal(seed) * M_PI, 1)) : 0;
    return ldexp(1 + fraction, exponent);
}

/* Whether either decimal of that many digits beside `real` reads back as it. */
static bool some_decimal_reads_back(double real, int digits) {
    char text[40];
    bool found = false;
    for (int side = FE_DOWNWARD, tried = 0; tried < 2; side = FE_UPWARD, tried++) {
        fesetround(side);
        snprintf(text, sizeof text, "%.*e", digits - 1, real);
        fesetround(FE_TONEAREST);
        found |= strtod(text, nullptr) == real;
    }
    return found;
}

static void printing_agrees_with_the_c_library(void **) {
    uint64_t seed = 2;
    for (int i = 0; i < 30000; i++) {
        double real = draw_double(&seed, i);
        int digits = DBL_DECIMAL_DIG;
        while (digits > 1 && some_decimal_reads_back(real, digits - 1))
            digits--;
        char ours[SHORTEST_SIZE], nearest[DBL_MAX_10_EXP + 8];
        assert_true(strtod(shortest_decimal(real, ours), nullptr) == real);
        assert_true((double)decimal_of_double(real).digits <= pow(10, digits));
        snprintf(nearest, sizeof nearest, "%.*g",
                 digits < DBL_DIG && isnormal(real) ? DBL_DIG : digits, real);
        if (strtod(nearest, nullptr) == real)
            assert_string_equal(ours, nearest);
    }
}

JOB_TEST(reading_agrees_with_the_c_library) {
    uint64_t seed = 3;
    for (int i = 0; i < 30000; i++) {
        double real = draw_double(&seed, i);
        /* Halfway to the next double is where rounding is hardest. */
        long double written = i % 5 ? real : ((long double)real + nextafter(real, INFINITY)) / 2;
        char text[40];
        snprintf(text, sizeof text, "%.*Lg", 12 + (int)draw_below(&seed, 10), -written);
        number parsed;
        assert_null(number_parse(text, &parsed));
        assert_true(parsed.value == strtod(text, nullptr));
        assert_string_equal(as_fraction(job, parsed), as_fraction(job, (number){0, text}));
    }
}

static void comparison_sees_past_doubles(void **) {
    number above;
    assert_null(number_parse("1.00000000000000000001", &above));
    assert_true(above.value == 1 && number_compare(above, (number){1, nullptr}) > 0);
}

JOB_TEST(schedules_come_to_one_form) {
    static const struct {
        const char *text, *exponent;
        double scale, offset;
    } CASES[] = {{"1/10", "0", 0.1, 0},
                 {"0.45/(10000+n)^0.6", "3/5", 0.45, 10000},
                 {"2 * N ** -(2/3)", "2/3", 2, 0},
                 {"1/sqrt(n+3)", "1/2", 1, 3},
                 {"1/(1+n/100)", "1", 100, 100},
                 {"1e-2/(n-0.5)", "1", 0.01, -0.5}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        schedule s = schedule_parse(job, CASES[i].text);
        assert_string_equal(as_fraction(job, s.exponent), CASES[i].exponent);
        assert_close(s.scale.value, CASES[i].scale, 1e-13);
        assert_close(s.offset, CASES[i].offset, 1e-13);
    }
    assert_string_equal(as_fraction(job, schedule_parse(job, "1/3").scale), "1/3");
    assert_string_equal(as_fraction(job, schedule_parse(job, "0.1^(1/49*49)").scale), "1/10");
}

static void parse_schedule(job *job, void *text) { schedule_parse(job, text); }

JOB_TEST(other_schedules_are_refused) {
    static const char *const CASES[] = {"",     "0",       "-1",        "n",       "1/0",
                                        "1/(n", "1/(n-1)", "1/(1+n^2)", "0.5^n",   "1/log(n)",
                                        "1/n)", "0^-1",    "9^9^9",     "(-1)^0.5"};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        assert_int_equal(job_try(job, parse_schedule, (void *)CASES[i]), RLSTAB_BAD_INPUT);
        assert_non_null(strstr(job_message(job), "--step-size"));
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(text_is_read_exactly),
                                       cmocka_unit_test(malformed_text_is_refused),
                                       cmocka_unit_test(shortest_decimals_are_pythons),
                                       cmocka_unit_test(subnormals_are_read_like_other_numbers),
                                       cmocka_unit_test(a_double_means_its_shortest_decimal),
                                       cmocka_unit_test(printing_agrees_with_the_c_library),
                                       cmocka_unit_test(reading_agrees_with_the_c_library),
                                       cmocka_unit_test(comparison_sees_past_doubles),
                                       cmocka_unit_test(schedules_come_to_one_form),
                                       cmocka_unit_test(other_schedules_are_refused)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
