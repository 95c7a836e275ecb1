/* The simulator's random draws and step sizes, against their definitions. */
#include "support.h"

#include "simulate/poisson.h"
#include "simulate/step_sizes.h"

enum { DRAWS = 400000 };

/* Adds up what the row's slots give to each label. */
static double *implied_probabilities(job *job, const alias_table *table, size_t row,
                                     size_t labels) {
    double *implied = NEW(job, double, labels);
    size_t first = choice_first_slot(table->rows[row]);
    size_t width = (size_t)1 << (64 - table->rows[row] % 64);
    for (size_t i = first; i < first + width; i++) {
        double own = fmin(1, (table->cuts[i] + table->rests[i]) / 65536);
        implied[choice_label(table->slots[i][0])] += own / (double)width;
        implied[choice_label(table->slots[i][1])] += (1 - own) / (double)width;
    }
    return implied;
}

JOB_TEST(alias_rows_keep_tiny_probabilities) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        size_t count = 1 + draw_below(&seed, 70);
        double *weights = NEW(job, double, count), total = 0;
        alias_builder *builder = alias_begin(job, 1, count);
        for (size_t i = 0; i < count; i++) {
            weights[i] = trial % 10 ? pow(10, -(trial % 20) * draw_uniform(&seed)) : 0.1;
            total += weights[i];
            alias_add(builder, weights[i], i, 0);
        }
        alias_end_row(builder, 0);
        alias_table table = alias_finish(builder);
        double *implied = implied_probabilities(job, &table, 0, count);
        for (size_t i = 0; i < count; i++)
            assert_close(implied[i] * total / weights[i], 1, 1e-12);
    }
}

static void assert_frequency(double hits, double draws, double probability) {
    double spread = sqrt(draws * probability * (1 - probability));
    assert_true(fabs(hits - draws * probability) <= 5 * spread + 2);
}

JOB_TEST(a_tie_is_settled_with_more_bits) {
    alias_builder *builder = alias_begin(job, 1, 2);
    alias_add(builder, 1e-6, 1, 0);
    alias_add(builder, 1 - 1e-6, 0, 0);
    alias_end_row(builder, 0);
    alias_table table = alias_finish(builder);
    generator random = generator_of_seed(NEW(job, random_pool, 1), 1);
    double hits = 0;
    for (int i = 0; i < DRAWS; i++)
        hits += choice_label(alias_pick(&table, table.rows[0], 0, 0, &random));
    assert_frequency(hits, DRAWS, 1e-6 * 2 * 65536);
    assert_int_equal(choice_label(alias_pick(&table, table.rows[0], 0, 1, &random)), 0);
}

JOB_TEST(poisson_counts_follow_their_distribution) {
    poisson_table table = poisson_table_new(job);
    generator random = generator_of_seed(NEW(job, random_pool, 1), 2);
    const double means[] = {0, 0.003, 0.06, 0.7, 1.99, 9.3, 96.11, 511.97, 1800.5};
    for (size_t i = 0; i < sizeof means / sizeof *means; i++) {
        enum { LARGEST = 2500 };
        double mean = means[i], *hits = NEW(job, double, LARGEST), below = 0, expected = 0;
        for (int k = 0; k < DRAWS; k++)
            hits[poisson_pick(&table, mean, random_bits(&random), &random)]++;
        for (int k = 0; k < LARGEST; k++) {
            below += hits[k];
            expected += exp((k ? k * log(mean) : 0) - mean - lgamma(k + 1));
            assert_frequency(below, DRAWS, fmin(1, expected));
        }
    }
}

JOB_TEST(quick_poisson_counts_are_those_of_the_whole_draw) {
    poisson_table table = poisson_table_new(job);
    generator random = generator_of_seed(NEW(job, random_pool, 1), 5);
    size_t settled = 0;
    for (int trial = 0; trial < 2000; trial++) {
        uint64_t words[POISSON_BATCH];
        double means[POISSON_BATCH];
        int32_t counts[POISSON_BATCH];
        random_words(&random, words, POISSON_BATCH);
        for (size_t i = 0; i < POISSON_BATCH; i++)
            means[i] = 560 * pow(random_uniform(&random), 4);
        poisson_quick_picks(&table, means, words, counts, POISSON_BATCH);
        for (size_t i = 0; i < POISSON_BATCH; i++)
            if (counts[i] >= 0) {
                assert_int_equal(counts[i], poisson_pick(&table, means[i], words[i], &random));
                settled++;
            }
    }
    assert_true(settled > 1900 * (size_t)POISSON_BATCH);
}

JOB_TEST(waits_are_exponential_and_match_log) {
    enum { BINS = 100 };
    generator random = generator_of_seed(NEW(job, random_pool, 1), 3);
    double *waits = NEW(job, double, DRAWS), *hits = NEW(job, double, BINS + 1);
    random_uniforms(&random, waits, DRAWS);
    for (int k = 0; k < DRAWS; k += 100)
        times_of_products(0, 1, waits + k, 100);
    for (int k = 0; k < DRAWS; k++)
        hits[(int)fmin(BINS, 10 * waits[k])]++;
    for (int k = 0; k < BINS; k++)
        assert_frequency(hits[k], DRAWS, exp(-k / 10.0) - exp(-(k + 1) / 10.0));
    for (int k = 0; k < 4400; k++) {
        double product = exp(-700 * pow(0.99, k)), time = product;
        times_of_products(0, 3, &time, 1);
        assert_true(fabs(time + 3 * log(product)) <= 1e-15 * time);
    }
}

JOB_TEST(step_sizes_match_pow_and_do_not_depend_on_the_batch) {
    const char *texts[] = {"0.3",      "1/n",    "0.45/(10000+n)^0.6", "3/(n-0.999)^2",
                           "n^-0.001", "n^-7.5", "1/(1e30+n)"};
    uint64_t seed = 4;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        schedule s = schedule_parse(job, texts[i]);
        const step_sizes *steps = step_sizes_new(job, &s);
        for (int trial = 0; trial < 500; trial++) {
            uint64_t first = (uint64_t)pow(1e15, draw_uniform(&seed));
            double list[37];
            step_sizes_from(steps, first, list, 37);
            for (uint64_t k = 0; k < 37; k++) {
                double n = (double)(first + k);
                assert_true(list[k] == step_size_at(steps, n));
                assert_close(list[k] * pow(s.offset + n, s.exponent.value) / s.scale.value, 1,
                             2e-15);
            }
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alias_rows_keep_tiny_probabilities),
        cmocka_unit_test(a_tie_is_settled_with_more_bits),
        cmocka_unit_test(poisson_counts_follow_their_distribution),
        cmocka_unit_test(quick_poisson_counts_are_those_of_the_whole_draw),
        cmocka_unit_test(waits_are_exponential_and_match_log),
        cmocka_unit_test(step_sizes_match_pow_and_do_not_depend_on_the_batch),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
