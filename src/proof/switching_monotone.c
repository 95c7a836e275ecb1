/* Collatz-Wielandt bounds, in time proportional to the nonzero entries. They are tight for a table,
 * where each state chooses alone. */
#include "proof/switching.h"

#define FOR_ROW(k, m, row)                                                                         \
    for (size_t k = matrix_begin(m, row); (k) < matrix_begin(m, (row) + 1); (k)++)

static void charge_one_pass(const ball_family *f) {
    size_t entries = matrix_stored(f->base) + matrix_stored(f->mean->gain) +
                     matrix_stored(f->mean->choices) + f->mean->size;
    job_charge(f->balls.job, 5e-7 * (double)entries, "a pass over the modes");
}

/* The highest level among the nonzero entries of these rows. */
static double highest_level(const matrix *m, size_t first, size_t end, const double *level) {
    double highest = -INFINITY;
    for (size_t row = first; row < end; row++)
        FOR_ROW (k, m, row)
            if (!arb_is_zero(matrix_entry(m, k)))
                highest = fmax(highest, level[matrix_column(m, row, k)]);
    return highest;
}

/* sum += |m_ij| v_j over the row's columns at the level `own`, except the column `skipped`. */
static void add_sizes(const matrix *m, size_t row, arb_srcptr v, const double *level, double own,
                      size_t skipped, arb_t sum) {
    arb_t size;
    arb_init(size);
    FOR_ROW (k, m, row) {
        size_t j = matrix_column(m, row, k);
        arb_abs(size, matrix_entry(m, k));
        if (level[j] == own && j != skipped)
            arb_addmul(sum, size, v + j, m->algebra.precision);
    }
    arb_clear(size);
}

/* From a number g to its rate: (|1 + step g| - 1) / step = max(g, -g - 2 / step). */
static void take_rate(const ball_family *f, arb_t rate) {
    if (arb_is_zero(f->step))
        return;
    arb_t overshoot;
    arb_init(overshoot);
    arb_set_si(overshoot, -2);
    arb_div(overshoot, overshoot, f->step, f->balls.precision);
    arb_sub(overshoot, overshoot, rate, f->balls.precision);
    arb_max(rate, rate, overshoot, f->balls.precision);
    arb_clear(overshoot);
}

static void set_own_entry(const ball_family *f, size_t i, arb_t entry) {
    arb_zero(entry);
    FOR_ROW (k, f->base, i)
        if (matrix_column(f->base, i, k) == i)
            arb_neg(entry, matrix_entry(f->base, k));
}

/* Numbers commute, so the worst product repeats the lowest or the highest mode. */
double by_extreme_modes(const proof *p, const ball_family *f, const value *) {
    const dynamics *mean = f->mean;
    slong precision = f->balls.precision;
    require(p, mean->size == 1, "`extreme-modes` is for one coordinate");
    arb_srcptr gain = matrix_dense(mean->gain)->entries;
    arb_srcptr choices = matrix_dense(mean->choices)->entries;
    arb_ptr sum = new_arb(p->job, 3), extreme = sum + 1, term = sum + 2;
    double upper = -INFINITY;
    for (int highest = 0; highest < 2; highest++) {
        set_own_entry(f, 0, sum);
        for (size_t g = 0; g < mean->groups; g++) {
            arb_mul(extreme, gain + g, choices + mean->first_choice[g], precision);
            for (size_t row = mean->first_choice[g] + 1; row < mean->first_choice[g + 1]; row++) {
                arb_mul(term, gain + g, choices + row, precision);
                (highest ? arb_max : arb_min)(extreme, extreme, term, precision);
            }
            arb_add(sum, sum, extreme, precision);
        }
        take_rate(f, sum);
        upper = fmax(upper, ball_top(sum));
    }
    return upper;
}

/* Each diagonal block of each mode stretches the norm max |x_i| / v_i by at most 1 + step rate. */
double by_positive_vector(const proof *p, const ball_family *f, const value *part) {
    const dynamics *mean = f->mean;
    slong precision = f->balls.precision;
    charge_one_pass(f);
    arb_srcptr v = evidence_matrix(p, part, "vector", f->balls, mean->size, 1)->entries;
    tensor blocks = read_tensor(proof_place(p, "blocks"), member_of(p, part, "blocks"));
    require(p, blocks.entries.count == mean->size, "`blocks` needs a number for each coordinate");
    const double *level = blocks.entries.value;
    double *group_level = NEW(p->job, double, mean->groups), upper = -INFINITY;
    arb_ptr maxima = new_arb(p->job, mean->groups), sum = new_arb(p->job, 2), rate = sum + 1;
    for (size_t g = 0; g < mean->groups; g++) {
        size_t first = mean->first_choice[g], end = mean->first_choice[g + 1];
        group_level[g] = highest_level(mean->choices, first, end, level);
        for (size_t row = first; row < end; row++) {
            arb_zero(sum);
            add_sizes(mean->choices, row, v, level, group_level[g], SIZE_MAX, sum);
            arb_max(maxima + g, maxima + g, sum, precision);
        }
    }
    for (size_t i = 0; i < mean->size; i++) {
        require(p, arb_is_positive(v + i), "entry %zu of the vector is not positive", i);
        require(p,
                fmax(highest_level(f->base, i, i + 1, level),
                     highest_level(mean->gain, i, i + 1, group_level)) <= level[i],
                "coordinate %zu depends on a higher block", i);
        arb_zero(sum);
        add_sizes(f->base, i, v, level, level[i], i, sum);
        add_sizes(mean->gain, i, maxima, group_level, level[i], SIZE_MAX, sum);
        arb_div(sum, sum, v + i, precision);
        set_own_entry(f, i, rate);
        take_rate(f, rate);
        arb_add(rate, rate, sum, precision);
        upper = fmax(upper, ball_top(rate));
    }
    return upper;
}

static bool is_nonnegative(const matrix *m) {
    for (size_t k = 0; k < matrix_stored(m); k++)
        if (!arb_is_nonnegative(matrix_entry(m, k)))
            return false;
    return true;
}

static void require_monotone(const proof *p, const ball_family *f) {
    charge_one_pass(f);
    bool is_diagonal = true;
    for (size_t i = 0; i < f->mean->size; i++)
        FOR_ROW (k, f->base, i)
            is_diagonal &=
                matrix_column(f->base, i, k) == i || arb_is_zero(matrix_entry(f->base, k));
    require(p, is_diagonal && is_nonnegative(f->mean->gain) && is_nonnegative(f->mean->choices),
            "the modes are not monotone");
}

/* The greedy policy has G v >= rate v, so its Metzler matrix G has a real eigenvalue that high. */
double by_nonnegative_vector(const proof *p, const ball_family *f, const value *part) {
    const dynamics *mean = f->mean;
    require_monotone(p, f);
    const matrix *v = evidence_matrix(p, part, "vector", f->balls, mean->size, 1);
    require(p, is_nonnegative(v), "the vector has a negative entry");
    arb_srcptr scores = matrix_multiply(mean->choices, v)->entries;
    matrix *maxima = matrix_zeros(f->balls, mean->groups, 1);
    for (size_t g = 0; g < mean->groups; g++)
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            arb_max(matrix_entry(maxima, g), matrix_entry(maxima, g), scores + row,
                    f->balls.precision);
    const matrix *image = matrix_dense(
        matrix_subtract(matrix_multiply(mean->gain, maxima), matrix_multiply(f->base, v)));
    double lower = INFINITY;
    for (size_t i = 0; i < mean->size; i++) {
        if (arb_is_zero(matrix_entry(v, i)))
            continue;
        arb_ptr ratio = matrix_entry(image, i);
        arb_div(ratio, ratio, matrix_entry(v, i), f->balls.precision);
        lower = fmin(lower, ball_bottom(ratio));
    }
    require(p, lower < INFINITY, "the vector is zero");
    return lower;
}

/* Under a policy that never chooses coordinate i, its unit vector is an eigenvector. */
double by_avoided_coordinate(const proof *p, const ball_family *f, const value *part) {
    const dynamics *mean = f->mean;
    require_monotone(p, f);
    uint32_t i = (uint32_t)read_whole(proof_place(p, "coordinate"),
                                      member_of(p, part, "coordinate"), 0, UINT32_MAX);
    require(p, i < mean->size, "there is no coordinate %u", i);
    arb_srcptr uses = matrix_dense(matrix_pick_columns(mean->choices, &i, 1))->entries;
    for (size_t g = 0; g < mean->groups; g++) {
        bool avoids = false;
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            avoids |= arb_is_zero(uses + row);
        require(p, avoids, "no policy avoids coordinate %u", i);
    }
    arb_ptr rate = new_arb(p->job, 1);
    set_own_entry(f, i, rate);
    take_rate(f, rate);
    return ball_bottom(rate);
}
