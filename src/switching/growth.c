#include "switching/growth.h"

#include "linear/spectrum.h"

#include <float.h>
#include <math.h>

enum { FEW_STARTS = 4 };

static void narrow(growth_bounds *bounds, double lower, double upper) {
    bounds->lower = fmax(bounds->lower, lower);
    bounds->upper = fmin(bounds->upper, upper);
}

/* Numbers commute, so the worst product repeats the lowest or the highest mode. */
static void bound_scalar(job *job, const family *f, double step, growth_bounds *bounds) {
    const double *gain = matrix_doubles(matrix_dense(f->gain));
    const double *choices = matrix_doubles(matrix_dense(f->choices));
    double *scores = NEW(job, double, f->choices->rows), upper = -INFINITY;
    for (int side = -1; side <= 1; side += 2) {
        for (size_t g = 0; g < f->groups; g++)
            for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++)
                scores[row] = side * gain[g] * choices[row];
        uint32_t *policy = family_first_policy(job, f);
        family_improve(f, scores, 0, policy);
        mode_growth mode = mode_growth_of(job, f, step, policy);
        if (mode.upper > upper)
            bounds->worst = mode;
        upper = fmax(upper, mode.upper);
    }
    narrow(bounds, bounds->worst.lower, upper);
}

/* A few starts tell whether stability is worth seeking, and are enough once it is shown. */
static void bound_switching(job *job, const family *f, double step, const matrix *embedding,
                            bool is_tight, growth_bounds *bounds) {
    bounds->worst = worst_mode(job, f, step, is_tight ? MAX_STARTS : FEW_STARTS);
    narrow(bounds, bounds->worst.lower, INFINITY);
    quadratic_goal goal = {is_tight ? FOR_TIGHT_RATE : FOR_ROUGH_RATE, bounds->lower,
                           is_tight ? -INFINITY : 0};
    bounds->quadratic = quadratic_bound_for(job, f, step, embedding, goal);
    narrow(bounds, -INFINITY, bounds->quadratic.upper);
    if (is_tight || bounds->upper < 0 || job_time_left(job) == 0)
        return;
    mode_growth worse = worst_mode(job, f, step, MAX_STARTS);
    if (worse.lower > bounds->worst.lower)
        bounds->worst = worse;
    narrow(bounds, worse.lower, INFINITY);
}

static void bound_dense(job *job, const family *f, double step, const matrix *embedding,
                        bool is_tight, growth_bounds *bounds) {
    spectrum_require_size(job, f->size);
    if (!bounds->switches) {
        bounds->worst = mode_growth_of(job, f, step, family_first_policy(job, f));
        narrow(bounds, bounds->worst.lower, bounds->worst.upper);
    } else if (f->size == 1) {
        bound_scalar(job, f, step, bounds);
    } else {
        bound_switching(job, f, step, embedding, is_tight, bounds);
    }
}

/* Marks the coordinates that every row of some group uses. */
static bool *unavoidable_coordinates(job *job, const family *f) {
    bool *unavoidable = NEW(job, bool, f->size);
    size_t *streak = NEW(job, size_t, f->size); /* the row after the last of an unbroken run */
    for (size_t g = 0; g < f->groups; g++)
        for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++)
            for (size_t k = matrix_begin(f->choices, row); k < matrix_begin(f->choices, row + 1);
                 k++) {
                size_t i = matrix_column(f->choices, row, k);
                bool unbroken = row == f->first_choice[g] || streak[i] == row;
                if (unbroken && matrix_doubles(f->choices)[k] != 0) {
                    streak[i] = row + 1;
                    unavoidable[i] |= row + 1 == f->first_choice[g + 1];
                }
            }
    return unavoidable;
}

/* At a long step some 1 - step d is negative. Its size gives nonnegative modes that dominate the
 * true ones, and it is an eigenvalue under any policy that avoids its coordinate. */
static void bound_long_step(job *job, const family *f, const double *diagonal, double step,
                            growth_bounds *bounds) {
    const bool *unavoidable = unavoidable_coordinates(job, f);
    double *reflected = NEW(job, double, f->size), rounding = monotone_rounding(f);
    for (size_t i = 0; i < f->size; i++) {
        double overshoot = diagonal[i] - 2 / step, error = rounding * (diagonal[i] + 2 / step);
        reflected[i] = fmin(diagonal[i], -overshoot - error);
        if (!unavoidable[i] && overshoot - error > bounds->lower) {
            bounds->lower = overshoot - error;
            bounds->overshoots = true;
            bounds->avoided = i;
        }
    }
    bounds->majorant = perron_bounds_of(job, f, reflected);
    narrow(bounds, -INFINITY, bounds->majorant.upper);
}

static void bound_monotone(job *job, const family *f, const double *diagonal, double step,
                           growth_bounds *bounds) {
    bounds->perron = perron_bounds_of(job, f, diagonal);
    bounds->nonnegative = step * largest_magnitude(diagonal, f->size) <= 1;
    narrow(bounds, bounds->perron.lower, bounds->nonnegative ? bounds->perron.upper : INFINITY);
    if (!bounds->nonnegative)
        bound_long_step(job, f, diagonal, step, bounds);
}

static growth_bounds find_bounds(job *job, const family *f, double step, const matrix *embedding,
                                 bool is_tight) {
    double least = step > 0 ? -(1 + 2 * DBL_EPSILON) / step : -INFINITY;
    if (f->size == 0)
        return (growth_bounds){.lower = least, .upper = least};
    growth_bounds bounds = {.lower = least, .upper = INFINITY, .switches = family_switches(job, f)};
    const double *diagonal = monotone_diagonal(job, f);
    if (diagonal) {
        bound_monotone(job, f, diagonal, step, &bounds);
        bool is_done = bounds.upper - bounds.lower <= 1e-9 * fabs(bounds.lower) ||
                       (bounds.upper < 0 && !is_tight);
        size_t limit = bounds.switches ? DENSE_SWITCHING_SIZE : DENSE_SINGLE_SIZE;
        if (bounds.nonnegative || is_done || f->size > limit)
            return bounds;
    }
    bound_dense(job, f, step, embedding, is_tight, &bounds);
    return bounds;
}

growth_bounds growth_bounds_of(job *job, const family *f, double step, const matrix *embedding) {
    return find_bounds(job, f, step, embedding, true);
}

growth_bounds deciding_bounds_of(job *job, const family *f, double step, const matrix *embedding) {
    return find_bounds(job, f, step, embedding, false);
}
