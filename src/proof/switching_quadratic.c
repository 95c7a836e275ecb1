/* One quadratic norm for all modes, from a multiplier for each group, in feature-sized matrices. */
#include "proof/switching.h"

/* Every generator has 2 y'Gx <= 2 y' centre x + x' spread x + y' gain y. */
typedef struct envelope {
    matrix *centre, *spread, *gain;
} envelope;

static matrix *transposed_times(const matrix *a, const matrix *b) {
    return matrix_multiply(matrix_transpose(a), b);
}

static matrix *plus_transposed(const matrix *m) { return matrix_add(m, matrix_transpose(m)); }

static matrix *scaled(const arb_t factor, const matrix *m) {
    matrix *one_by_one = matrix_zeros(m->algebra, 1, 1);
    arb_set(one_by_one->entries, factor);
    return matrix_scale(one_by_one, m);
}

/* Sets `centre` to the mean of a column of `count` entries, and leaves their offsets from it. */
static void split_off_mean(arb_ptr entries, size_t count, size_t stride, arb_t centre,
                           slong precision) {
    for (size_t a = 0; a < count; a++)
        arb_add(centre, centre, entries + a * stride, precision);
    arb_div_ui(centre, centre, count, precision);
    for (size_t a = 0; a < count; a++)
        arb_sub(entries + a * stride, entries + a * stride, centre, precision);
}

static void enclose_all(arb_srcptr entries, size_t count, size_t stride, arb_t hull,
                        slong precision) {
    arb_set(hull, entries);
    for (size_t a = 1; a < count; a++)
        arb_union(hull, hull, entries + a * stride, precision);
}

/* A group's k offsets sum to zero, so each has e e' <= (1 - 1/k) sum e e'. A group without a
 * positive multiplier has a centre whose balls hold all its rows, and so needs none. */
static envelope envelope_of(const ball_family *f, arb_srcptr multipliers) {
    const dynamics *mean = f->mean;
    size_t n = mean->size;
    slong precision = f->balls.precision;
    matrix *offsets = matrix_dense(mean->choices),
           *centres = matrix_zeros(f->balls, mean->groups, n);
    matrix *row_weights = matrix_zeros(f->balls, offsets->rows, 1);
    matrix *reciprocals = matrix_zeros(f->balls, mean->groups, 1);
    for (size_t g = 0; g < mean->groups; g++) {
        size_t first = mean->first_choice[g], count = mean->first_choice[g + 1] - first;
        bool is_weighted = arb_is_positive(multipliers + g);
        for (size_t j = 0; j < n; j++) {
            arb_ptr column = matrix_entry(offsets, first * n + j);
            if (is_weighted)
                split_off_mean(column, count, n, matrix_entry(centres, g * n + j), precision);
            else
                enclose_all(column, count, n, matrix_entry(centres, g * n + j), precision);
        }
        if (!is_weighted)
            continue;
        arb_inv(matrix_entry(reciprocals, g), multipliers + g, precision);
        for (size_t row = first; row < first + count; row++) {
            arb_ptr weight = matrix_entry(row_weights, row);
            arb_mul_ui(weight, multipliers + g, count - 1, precision);
            arb_div_ui(weight, weight, count, precision);
        }
    }
    const matrix *gains = matrix_dense(matrix_transpose(mean->gain));
    return (envelope){matrix_subtract(transposed_times(gains, centres), f->base),
                      transposed_times(offsets, matrix_scale_rows(row_weights, offsets)),
                      transposed_times(gains, matrix_scale_rows(reciprocals, gains))};
}

/* With S = T'T, shows 2 y'S(I + step G)x < (1 + step rate)(x'Sx + y'Sy). It is written in x and z,
 * with y = x + sqrt(step) z, and divided by the step, so that step 0 gives the ODE's inequality. */
double by_quadratic_norm(const proof *p, const ball_family *f, const value *part) {
    const dynamics *mean = f->mean;
    size_t n = mean->size;
    job_charge(p->job, 1e-6 * (double)n * (double)(mean->choices->rows + 10 * n),
               "the inequality of a quadratic norm");
    const matrix *transform = evidence_matrix(p, part, "transform", f->balls, n, n);
    arb_srcptr rate = evidence_matrix(p, part, "rate", f->balls, 1, 1)->entries;
    envelope e =
        envelope_of(f, evidence_matrix(p, part, "multipliers", f->balls, mean->groups, 1)->entries);
    const matrix *form = transposed_times(transform, transform), *allowed = scaled(rate, form);
    const matrix *gain = matrix_multiply(form, matrix_multiply(e.gain, form));
    const matrix *slack_y = matrix_subtract(allowed, gain);
    const matrix *cross = matrix_multiply(form, e.centre);
    const matrix *slack_x =
        matrix_subtract(matrix_subtract(allowed, e.spread), plus_transposed(cross));
    arb_ptr root = new_arb(p->job, 1);
    arb_sqrtpos(root, f->step, f->balls.precision);
    const matrix *zx = scaled(root, matrix_subtract(slack_y, cross));
    const matrix *whole = matrix_add(slack_x, slack_y);
    if (!arb_is_zero(f->step))
        whole = matrix_blocks(whole, matrix_transpose(zx), zx,
                              matrix_add(form, scaled(f->step, slack_y)));
    require(p, surely_positive_definite(whole), "the norm does not keep to the given rate");
    return ball_top(rate);
}
