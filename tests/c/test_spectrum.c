#include "support.h"

#include "linear/spectrum.h"

#include <math.h>

static matrix *square(job *job, size_t n) { return matrix_zeros((algebra){job, DOUBLES, 0}, n, n); }

JOB_TEST(vectors_satisfy_their_equations) {
    uint64_t seed = 1;
    for (size_t n = 1; n <= 12; n++) {
        matrix *m = square(job, n);
        double *a = matrix_doubles(m);
        for (size_t k = 0; k < n * n; k++)
            a[k] = draw_uniform(&seed) < 0.4 ? ldexp(draw_normal(&seed), (int)(k / n - k % n)) : 0;
        const spectrum *s = spectrum_of(job, m);
        for (size_t index = 0; index < n; index++) {
            const double complex *x = spectrum_vector(job, s, index, RIGHT_VECTOR);
            const double complex *y = spectrum_vector(job, s, index, LEFT_VECTOR);
            double length = 0;
            for (size_t i = 0; i < n; i++) {
                double complex right = -s->values[index] * x[i], left = -s->values[index] * y[i];
                for (size_t j = 0; j < n; j++) {
                    right += a[i * n + j] * x[j];
                    left += y[j] * a[j * n + i];
                }
                assert_true(cabs(right) + cabs(left) < 1e-9);
                length = hypot(length, cabs(x[i]));
            }
            assert_close(length, 1, 1e-12);
        }
    }
}

/* The eigenvalue 1, n times over with `coupling` above the diagonal, behind a reflection. */
static matrix *hidden_block(job *job, size_t n, double coupling) {
    matrix *block = square(job, n), *reflection = square(job, n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            matrix_doubles(block)[i * n + j] = i == j ? 1 : i + 1 == j ? coupling : 0;
            matrix_doubles(reflection)[i * n + j] = (i == j) - 2.0 / (double)n;
        }
    return matrix_multiply(reflection, matrix_multiply(block, reflection));
}

JOB_TEST(errors_cover_a_jordan_block_and_stop_short_of_zero) {
    for (size_t n = 4; n <= 32; n *= 2) {
        const spectrum *s = spectrum_of(job, hidden_block(job, n, 1));
        for (size_t i = 0; i < n; i++) {
            double error = spectrum_error(job, s, i);
            assert_true(cabs(s->values[i] - 1) <= error);
            assert_true(error <= 10 * pow(1e-15, 1 / (double)n));
            assert_true(spectrum_may_reach(job, s, i, 1));
            assert_false(spectrum_may_reach(job, s, i, 0));
        }
    }
}

JOB_TEST(a_repeated_eigenvalue_with_all_its_vectors_is_accurate) {
    const spectrum *s = spectrum_of(job, hidden_block(job, 22, 0));
    for (size_t i = 0; i < s->count; i++) {
        assert_true(cabs(s->values[i] - 1) <= spectrum_error(job, s, i));
        assert_true(spectrum_error(job, s, i) < 1e-12);
    }
}

static void of_infinity(job *job, void *) {
    matrix *m = square(job, 2);
    matrix_doubles(m)[1] = INFINITY;
    spectrum_of(job, m);
}

static void of_huge(job *job, void *) {
    spectrum_of(job, matrix_identity((algebra){job, DOUBLES, 0}, 100000));
}

JOB_TEST(impossible_matrices_are_refused) {
    assert_int_equal(job_try(job, of_infinity, nullptr), RLSTAB_NUMERICAL_FAILURE);
    assert_int_equal(job_try(job, of_huge, nullptr), RLSTAB_TOO_LARGE);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vectors_satisfy_their_equations),
        cmocka_unit_test(errors_cover_a_jordan_block_and_stop_short_of_zero),
        cmocka_unit_test(a_repeated_eigenvalue_with_all_its_vectors_is_accurate),
        cmocka_unit_test(impossible_matrices_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
