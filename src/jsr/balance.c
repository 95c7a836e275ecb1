/* Scaling by signs and powers of two, which is exact. It works on exponents, so that no entry
 * overflows on the way. */
#include "jsr/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SWEEPS = 200, LEAST_IMBALANCE = 3 };
static const long ABSENT = -((long)1 << 30); /* the exponent of zero */

static long larger(long a, long b) { return a > b ? a : b; }

/* For each place, the largest exponent that a member has there. */
static long *largest_exponents(job *job, const block *b, size_t count) {
    size_t each = b->balls.size * b->balls.size;
    long *largest = NEW(job, long, each);
    for (size_t at = 0; at < each; at++) {
        largest[at] = ABSENT;
        for (size_t k = 0; k < count; k++)
            largest[at] = larger(largest[at], arf_abs_bound_lt_2exp_si(arb_midref(
                                                  b->balls.matrices[b->member[k]]->entries + at)));
    }
    return largest;
}

/* Osborne's iteration: evens out the largest entries of each row and its column. */
static bool balance_once(size_t size, const long *largest, long *shift) {
    bool moved = false;
    for (size_t i = 0; i < size; i++) {
        long row = ABSENT;
        long column = ABSENT;
        for (size_t j = 0; j < size; j++) {
            if (j == i)
                continue;
            row = larger(row, largest[i * size + j] + shift[j] - shift[i]);
            column = larger(column, largest[j * size + i] + shift[i] - shift[j]);
        }
        if (row > ABSENT / 2 && column > ABSENT / 2 && labs(row - column) >= LEAST_IMBALANCE) {
            shift[i] += (row - column) / 2;
            moved = true;
        }
    }
    return moved;
}

static void choose_exponents(job *job, block *b, size_t count) {
    size_t size = b->balls.size;
    long *largest = largest_exponents(job, b, count);
    long *shift = b->row_exponent = NEW(job, long, size);
    for (int sweep = 0; sweep < MOST_SWEEPS && balance_once(size, largest, shift);)
        sweep++;
    b->exponent = ABSENT;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            b->exponent = larger(b->exponent, largest[i * size + j] + shift[j] - shift[i]);
    b->exponent = b->exponent > ABSENT / 2 ? b->exponent : 0;
    job_free(job, largest);
}

static double *rounded_entries(job *job, block *b, size_t count) {
    size_t size = b->balls.size;
    double *entries = NEW(job, double, count * size * size);
    arb_ptr scaled = new_arb(job, 1);
    double largest_sum = 0;
    for (size_t row = 0; row < count * size; row++) {
        size_t i = row % size;
        double sum = 0;
        for (size_t j = 0; j < size; j++) {
            arb_mul_2exp_si(scaled, arb_mat_entry(b->balls.matrices[b->member[row / size]], i, j),
                            b->row_exponent[j] - b->row_exponent[i] - b->exponent);
            entries[row * size + j] = arf_get_d(arb_midref(scaled), ARF_RND_NEAR);
            sum += fabs(entries[row * size + j]);
        }
        largest_sum = fmax(largest_sum, sum);
    }
    int excess = largest_sum > 0 ? ilogb(largest_sum) : 0;
    double factor = ldexp(1, -excess);
    for (size_t at = 0; at < count * size * size; at++)
        entries[at] *= factor;
    b->exponent += excess;
    return entries;
}

/* A diagonal entry tells whether a matrix has to be negated. */
static double diagonal_sign(size_t size, const double *a) {
    for (size_t i = 0; i < size; i++)
        if (a[i * size + i] != 0)
            return copysign(1, a[i * size + i]);
    return 1;
}

/* Gives the rows signs along a search of the entries, and says if no entry then is negative. */
static bool choose_signs(job *job, const matrix_set *set, bool *is_negated) {
    size_t size = set->size;
    uint32_t *queue = NEW(job, uint32_t, size);
    bool *is_queued = NEW(job, bool, size);
    double *signs = NEW(job, double, set->count);
    for (size_t k = 0; k < set->count; k++)
        signs[k] = diagonal_sign(size, set_matrix(set, k));
    is_queued[0] = true;
    size_t queued = 1;
    for (size_t next = 0; next < queued; next++)
        for (size_t k = 0; k < set->count; k++)
            for (uint32_t j = 0; j < size; j++) {
                double entry = signs[k] * set_matrix(set, k)[queue[next] * size + j];
                bool needed = is_negated[queue[next]] != (entry < 0);
                if (entry != 0 && !is_queued[j]) {
                    is_queued[j] = true;
                    is_negated[j] = needed;
                    queue[queued++] = j;
                }
                if (entry != 0 && is_negated[j] != needed)
                    return false;
            }
    return queued == size;
}

void block_balance(job *job, block *b, size_t count) {
    size_t size = b->balls.size;
    choose_exponents(job, b, count);
    double *entries = rounded_entries(job, b, count);
    b->set = (matrix_set){size, count, entries};
    b->is_negated = NEW(job, bool, size);
    b->set.is_nonnegative = choose_signs(job, &b->set, b->is_negated);
    for (size_t at = 0; b->set.is_nonnegative && at < count * size * size; at++)
        entries[at] = fabs(entries[at]);
}

void block_put_scaling(const block *b, bool transposed, value *evidence) {
    value *scaling = put_object(evidence, "scaling");
    put_number(scaling, "exponent", (double)b->exponent);
    double *rows = put_array(scaling, "rows", nullptr, b->set.size);
    for (size_t i = 0; i < b->set.size; i++)
        rows[i] = (double)b->row_exponent[i];
    put_boolean(scaling, "transposed", transposed);
}
