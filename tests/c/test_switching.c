#include "support.h"
#include "switching/fixed_point.h"
#include "switching/growth.h"

#include <lapacke.h>
#include <math.h>

static algebra doubles(job *job) { return (algebra){job, DOUBLES, 0}; }

static uint32_t *even_groups(job *job, size_t groups, size_t choices) {
    uint32_t *first = NEW(job, uint32_t, groups + 1);
    for (size_t g = 0; g <= groups; g++)
        first[g] = (uint32_t)(g * choices);
    return first;
}

static matrix *diagonal_matrix(job *job, const double *diagonal, size_t size) {
    return matrix_scale_rows(column_of(doubles(job), diagonal, size),
                             matrix_identity(doubles(job), size));
}

typedef struct table_shape {
    size_t states, actions, successors;
    size_t reach; /* successors lie this near on a ring */
    double discount;
    double decades; /* that the rates span */
} table_shape;

static family random_table(job *job, table_shape shape, uint64_t *seed) {
    size_t size = shape.states * shape.actions;
    double *rates = NEW(job, double, size);
    matrix_builder *gain = builder_new(doubles(job), size, shape.states, size * shape.successors);
    for (size_t i = 0; i < size; i++) {
        rates[i] = pow(10, -shape.decades * draw_uniform(seed));
        for (size_t k = 0; k < shape.successors; k++) {
            size_t next = i / shape.actions + draw_below(seed, shape.reach) + shape.states;
            *(double *)builder_entry(gain, (next - shape.reach / 2) % shape.states) +=
                rates[i] * shape.discount / (double)shape.successors;
        }
        builder_end_row(gain);
    }
    return (family){size,
                    shape.states,
                    even_groups(job, shape.states, shape.actions),
                    diagonal_matrix(job, rates, size),
                    builder_finish(gain),
                    matrix_identity(doubles(job), size)};
}

static matrix *random_matrix(job *job, size_t rows, size_t columns, double scale, uint64_t *seed) {
    matrix *m = matrix_zeros(doubles(job), rows, columns);
    for (size_t k = 0; k < rows * columns; k++)
        matrix_doubles(m)[k] = scale * draw_normal(seed);
    return m;
}

static family random_dense(job *job, size_t size, size_t groups, size_t choices, uint64_t *seed) {
    matrix *base =
        matrix_add(matrix_identity(doubles(job), size), random_matrix(job, size, size, 0.3, seed));
    return (family){size,
                    groups,
                    even_groups(job, groups, choices),
                    base,
                    random_matrix(job, size, groups, 0.3 * draw_uniform(seed), seed),
                    random_matrix(job, groups * choices, size, 1, seed)};
}

static bool next_policy(const family *f, uint32_t *policy) {
    for (size_t g = 0; g < f->groups; g++) {
        if (++policy[g] < f->first_choice[g + 1])
            return true;
        policy[g] = f->first_choice[g];
    }
    return false;
}

/* The highest growth rate of a listed mode, straight from LAPACK. */
static double listed_rate(job *job, const family *f, double step) {
    int n = (int)f->size;
    double *real = NEW(job, double, n), *imaginary = NEW(job, double, n), rate = -INFINITY;
    uint32_t *policy = family_first_policy(job, f);
    do {
        matrix *g = matrix_dense(family_generator(f, policy));
        LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', n, g->entries, n, real, imaginary, 0, 1, 0, 1);
        for (int i = 0; i < n; i++)
            rate = fmax(rate, step > 0 ? (hypot(1 + step * real[i], step * imaginary[i]) - 1) / step
                                       : real[i]);
    } while (next_policy(f, policy));
    return rate;
}

/* drive - base x + gain max(choices x + offset), where nullptr stands for zeros. */
static double *field_at(job *job, const family *f, const double *x, const double *drive,
                        const double *offset) {
    double *scores = NEW(job, double, f->choices->rows);
    double *sum = drive ? job_copy(job, drive, f->size, sizeof *sum) : NEW(job, double, f->size);
    uint32_t *policy = family_first_policy(job, f);
    family_scores(f, x, offset, scores);
    family_improve(f, scores, 0, policy);
    family_add_gain(job, f, scores, policy, sum);
    matrix_apply(f->base, -1, x, sum);
    return sum;
}

static void assert_tight(const growth_bounds *bounds, double tolerance) {
    assert_true(bounds->lower <= bounds->upper);
    assert_close(bounds->lower / bounds->upper, 1, tolerance);
}

JOB_TEST(small_tables_match_their_listed_modes) {
    const double discounts[] = {0, 0.5, 0.99, 1}, steps[] = {0, 0.7, 1.9, 5};
    for (uint64_t round = 0; round < 400; round++) {
        job_mark_t mark = job_mark(job);
        uint64_t seed = round;
        size_t states = 1 + draw_below(&seed, 4);
        table_shape shape = {states, 1 + draw_below(&seed, 2), 1 + draw_below(&seed, 2),
                             states, discounts[round % 4],     (double)draw_below(&seed, 3)};
        family f = random_table(job, shape, &seed);
        double step = steps[round / 4 % 4], listed = listed_rate(job, &f, step);
        growth_bounds bounds = growth_bounds_of(job, &f, step, nullptr);
        assert_true(bounds.upper >= listed - 1e-7 && bounds.lower <= listed + 1e-7);
        if (step <= 1)
            assert_close(bounds.lower, bounds.upper, 1e-11);
        job_release(job, mark);
    }
}

JOB_TEST(the_vectors_show_the_bounds) {
    uint64_t seed = 1;
    family f = random_table(job, (table_shape){40, 3, 4, 40, 0.9, 3}, &seed);
    perron_bounds bounds = growth_bounds_of(job, &f, 0, nullptr).perron;
    const double *above = field_at(job, &f, bounds.upper_vector, nullptr, nullptr);
    double *below = NEW(job, double, f.size);
    matrix_apply(family_generator(&f, bounds.policy), 1, bounds.lower_vector, below);
    assert_true(largest_magnitude(bounds.lower_vector, f.size) > 0);
    for (size_t i = 0; i < f.size; i++) {
        assert_int_equal(bounds.block[i], bounds.block[0]);
        assert_true(bounds.upper_vector[i] > 0 && bounds.lower_vector[i] >= 0);
        assert_true(above[i] <= bounds.upper * bounds.upper_vector[i]);
        assert_true(below[i] >= bounds.lower * bounds.lower_vector[i]);
    }
}

JOB_TEST(large_and_stiff_tables_keep_their_digits) {
    const table_shape shapes[] = {
        {2000, 2, 3, 2000, 0.99, 2}, /* would fill in */
        {1000, 2, 2, 3, 0.5, 1},     /* the Perron vector underflows */
        {300, 3, 1, 300, 0.99, 0},   /* periodic, with ties */
        {300, 3, 1, 5, 0.99, 4},     /* reducible */
        {100, 2, 3, 100, 0.99, 40},  /* rates far below the rounding of the fastest */
        {60, 5, 200, 60, 0.999, 3},  /* dense */
    };
    for (uint64_t k = 0; k < sizeof shapes / sizeof *shapes; k++) {
        uint64_t seed = k;
        family f = random_table(job, shapes[k], &seed);
        growth_bounds bounds = growth_bounds_of(job, &f, 0, nullptr);
        assert_true(bounds.upper < 0);
        assert_tight(&bounds, 1e-9);

        const matrix *rewards = random_matrix(job, f.size, 1, 1, &seed);
        const double *drive = matrix_dense(matrix_multiply(f.base, rewards))->entries;
        const double *x = family_fixed_point(job, &f, drive, nullptr);
        assert_non_null(x);
        const double *residual = field_at(job, &f, x, drive, nullptr);
        const double *rates = monotone_diagonal(job, &f);
        for (size_t i = 0; i < f.size; i++)
            assert_close(residual[i] / rates[i], 0, 1e-13 * largest_magnitude(x, f.size));
    }
}

JOB_TEST(the_quadratic_norm_bounds_every_listed_mode) {
    for (uint64_t round = 0; round < 40; round++) {
        job_mark_t mark = job_mark(job);
        uint64_t seed = round;
        family f = random_dense(job, 2 + round % 3, 3, 2 + round % 2, &seed);
        double step = 0.1 + draw_uniform(&seed), values[4];
        growth_bounds bounds = growth_bounds_of(job, &f, step, nullptr);
        assert_true(bounds.lower <= listed_rate(job, &f, step));
        const matrix *unit = matrix_identity(doubles(job), f.size), *t = bounds.quadratic.transform;
        uint32_t *policy = family_first_policy(job, &f);
        do {
            const matrix *mode = matrix_add(unit, matrix_scale(column_of(doubles(job), &step, 1),
                                                               family_generator(&f, policy)));
            matrix *seen = matrix_multiply(matrix_multiply(t, mode), matrix_solve(t, unit));
            int n = (int)f.size;
            LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', n, n, seen->entries, n, values, 0, 1, 0, 1);
            assert_true(values[0] <= 1 + step * bounds.upper);
        } while (next_policy(&f, policy));
        job_release(job, mark);
    }
}

JOB_TEST(one_dimension_is_exact) {
    for (uint64_t round = 0; round < 60; round++) {
        uint64_t seed = round;
        family f = random_dense(job, 1, 4, 3, &seed);
        double step = (double)(round % 3), listed = listed_rate(job, &f, step);
        growth_bounds bounds = growth_bounds_of(job, &f, step, nullptr);
        assert_true(bounds.lower <= listed && listed <= bounds.upper);
        assert_close(bounds.lower, bounds.upper, 1e-11);
    }
}

/* A strong skew part leaves every generator stable, and makes plain policy iteration cycle. */
JOB_TEST(fixed_points_are_found_where_policy_iteration_cycles) {
    size_t cycled = 0;
    for (uint64_t round = 0; round < 300; round++) {
        job_mark_t mark = job_mark(job);
        uint64_t seed = round;
        size_t n = 6;
        const matrix *half = random_matrix(job, n, n, 3, &seed),
                     *unit = matrix_identity(doubles(job), n);
        const matrix *p_matrix = matrix_add(unit, matrix_subtract(half, matrix_transpose(half)));
        /* x = drive + (I - p_matrix) max(x, 0) is a complementarity problem with one solution. */
        matrix *choices = matrix_zeros(doubles(job), 2 * n, n);
        for (size_t i = 0; i < n; i++)
            matrix_doubles(choices)[2 * i * n + i] = 1;
        family f = {n, n, even_groups(job, n, 2), unit, matrix_subtract(unit, p_matrix), choices};
        const matrix *drive = random_matrix(job, n, 1, 1, &seed);
        double *offset = NEW(job, double, 2 * n), *scores = NEW(job, double, 2 * n);
        const double *x = family_fixed_point(job, &f, drive->entries, offset);
        assert_non_null(x);
        assert_close(largest_magnitude(field_at(job, &f, x, drive->entries, offset), n), 0, 1e-12);

        uint32_t *policy = family_first_policy(job, &f);
        int steps = 0;
        do {
            matrix *negated = matrix_solve(family_generator(&f, policy), drive);
            family_scores(&f, matrix_subtract(matrix_empty(doubles(job), n, 1), negated)->entries,
                          nullptr, scores);
        } while (family_improve(&f, scores, 0, policy) && ++steps < 64);
        cycled += steps == 64;
        job_release(job, mark);
    }
    assert_true(cycled > 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_tables_match_their_listed_modes),
        cmocka_unit_test(the_vectors_show_the_bounds),
        cmocka_unit_test(large_and_stiff_tables_keep_their_digits),
        cmocka_unit_test(the_quadratic_norm_bounds_every_listed_mode),
        cmocka_unit_test(one_dimension_is_exact),
        cmocka_unit_test(fixed_points_are_found_where_policy_iteration_cycles),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
