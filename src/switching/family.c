#include "switching/family.h"

#include "base/inlining.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

uint32_t *family_first_policy(job *job, const family *f) {
    uint32_t *policy = NEW(job, uint32_t, f->groups);
    for (size_t g = 0; g < f->groups; g++)
        policy[g] = f->first_choice[g];
    return policy;
}

bool family_improve(const family *f, const double *scores, double tolerance, uint32_t *policy) {
    bool moved = false;
    for (size_t g = 0; g < f->groups; g++) {
        double best = scores[policy[g]] + tolerance * fabs(scores[policy[g]]);
        for (uint32_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++)
            if (scores[row] > best) {
                best = scores[row];
                policy[g] = row;
                moved = true;
            }
    }
    return moved;
}

void family_scores(const family *f, const double *x, const double *offset, double *scores) {
    for (size_t row = 0; row < f->choices->rows; row++)
        scores[row] = offset ? offset[row] : 0;
    matrix_apply(f->choices, 1, x, scores);
}

void family_add_gain(job *job, const family *f, const double *scores, const uint32_t *policy,
                     double *sum) {
    double *taken = NEW(job, double, f->groups);
    for (size_t g = 0; g < f->groups; g++)
        taken[g] = scores[policy[g]];
    matrix_apply(f->gain, 1, taken, sum);
    job_free(job, taken);
}

matrix *family_generator(const family *f, const uint32_t *policy) {
    const matrix *taken = matrix_pick_rows(f->choices, policy, f->groups);
    return matrix_subtract(matrix_multiply(f->gain, taken), f->base);
}

/* Whether every nonzero entry of row a is also in row b. */
static bool row_within(const matrix *m, size_t a, size_t b) {
    const double *entry = matrix_doubles(m);
    size_t other = matrix_begin(m, b), end = matrix_begin(m, b + 1);
    for (size_t k = matrix_begin(m, a); k < matrix_begin(m, a + 1); k++) {
        size_t column = matrix_column(m, a, k);
        while (other < end && matrix_column(m, b, other) < column)
            other++;
        bool shared = other < end && matrix_column(m, b, other) == column;
        if (entry[k] != (shared ? entry[other] : 0))
            return false;
    }
    return true;
}

bool family_same_choice(const family *f, size_t row, size_t other_row) {
    return row_within(f->choices, row, other_row) && row_within(f->choices, other_row, row);
}

bool *family_groups_with_gain(job *job, const family *f) {
    bool *has_gain = NEW(job, bool, f->groups);
    for (size_t i = 0; i < f->size; i++)
        for (size_t k = matrix_begin(f->gain, i); k < matrix_begin(f->gain, i + 1); k++)
            has_gain[matrix_column(f->gain, i, k)] |= matrix_doubles(f->gain)[k] != 0;
    return has_gain;
}

bool family_switches(job *job, const family *f) {
    const bool *has_gain = family_groups_with_gain(job, f);
    for (size_t g = 0; g < f->groups; g++)
        for (size_t row = f->first_choice[g] + 1; has_gain[g] && row < f->first_choice[g + 1];
             row++)
            if (!family_same_choice(f, row, row - 1))
                return true;
    return false;
}

matrix *family_rounding(job *job, const family *f) {
    matrix *widest = matrix_zeros(family_algebra(f), f->groups, f->size);
    const matrix *choices = f->choices;
    for (size_t g = 0; g < f->groups; g++)
        for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++)
            for (size_t k = matrix_begin(choices, row); k < matrix_begin(choices, row + 1); k++) {
                double *entry =
                    matrix_doubles(widest) + g * f->size + matrix_column(choices, row, k);
                *entry = fmax(*entry, fabs(matrix_doubles(choices)[k]));
            }
    job_poll(job);
    matrix *terms = matrix_multiply(absolute_entries(f->gain), widest);
    matrix *rounding = matrix_dense(matrix_add(absolute_entries(f->base), terms));
    double roundings = (double)(ENTRY_ROUNDINGS + f->size + choices->rows);
    for (size_t k = 0; k < matrix_stored(rounding); k++)
        matrix_doubles(rounding)[k] *= roundings * DBL_EPSILON;
    return rounding;
}

EVERY_WIDTH double largest_magnitude(const double *x, size_t count) {
    /* Without their signs, doubles rise as their bits do, and NaN is the highest. */
    int64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t size = (int64_t)(bits_of(x[i]) & INT64_MAX);
        largest = size > largest ? size : largest;
    }
    return real_with_bits((uint64_t)largest);
}

double scattered(size_t k) {
    return 2 * fmod((double)k * (double)k * M_SQRT2 + (double)k * M_PI, 1) - 1;
}

matrix *absolute_entries(const matrix *m) {
    matrix *absolute = matrix_dense(m);
    for (size_t k = 0; k < matrix_stored(absolute); k++)
        matrix_doubles(absolute)[k] = fabs(matrix_doubles(absolute)[k]);
    return absolute;
}

matrix *column_of(algebra algebra, const double *x, size_t count) {
    matrix *column = matrix_zeros(algebra, count, 1);
    memcpy(column->entries, x, count * sizeof *x);
    return column;
}
