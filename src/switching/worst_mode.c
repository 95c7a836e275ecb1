#include "switching/worst_mode.h"

#include "linear/spectrum.h"
#include "switching/orbit.h"

#include <math.h>
#include <string.h>

enum { MAX_ROUNDS = 20, SETBACKS = 2 };
static const double OPERATIONS = 2e9; /* about as many as the search may take */

static double rate_of(double complex value, double step) {
    /* (|1 + step value| - 1) / step, without its cancellation */
    double size = cabs(value), divisor = cabs(1 + step * value) + 1;
    return 2 * creal(value) / divisor + size * (step * size / divisor);
}

static size_t leading_mode(const spectrum *modes, double step) {
    size_t leading = 0;
    for (size_t i = 1; i < modes->count; i++)
        if (rate_of(modes->values[i], step) > rate_of(modes->values[leading], step))
            leading = i;
    return leading;
}

/* An error in a cluster is dear to estimate, and a lower bound needs only the leading ones. */
static mode_growth growth_of(job *job, const family *f, double step, uint32_t *policy,
                             bool needs_upper) {
    job_mark_t mark = job_mark(job);
    spectrum *modes = spectrum_of(job, family_generator(f, policy));
    modes->backward_error += matrix_norm(family_rounding(job, f));
    size_t leading = leading_mode(modes, step);
    mode_growth growth = {policy,
                          rate_of(modes->values[leading], step) -
                              spectrum_error(job, modes, leading),
                          needs_upper ? -INFINITY : INFINITY,
                          modes->values[leading],
                          modes->backward_error,
                          1};
    double trace = 0;
    for (size_t i = 0; i < modes->count; i++) {
        double rate = rate_of(modes->values[i], step);
        double error = needs_upper || rate > growth.lower ? spectrum_error(job, modes, i) : 0;
        growth.lower = fmax(growth.lower, rate - error);
        growth.upper = fmax(growth.upper, rate + error);
        trace += creal(modes->values[i]);
    }
    /* The eigenvalues' mean is accurate even where none of them is. */
    double mean_rate = rate_of(trace / (double)modes->count, step);
    growth.lower = fmax(growth.lower, mean_rate - modes->backward_error);
    job_release(job, mark);
    return growth;
}

mode_growth mode_growth_of(job *job, const family *f, double step, uint32_t *policy) {
    return growth_of(job, f, step, policy, true);
}

mode_growth product_growth_of(job *job, const family *f, double step, uint32_t *policies,
                              size_t length) {
    job_mark_t mark = job_mark(job);
    const spectrum *modes = spectrum_of(job, cycle_generator(f, step, policies, length));
    mode_growth growth = {policies,
                          -INFINITY,
                          INFINITY,
                          modes->values[leading_mode(modes, step)],
                          modes->backward_error,
                          length};
    job_release(job, mark);
    return growth;
}

/* Returns the policy's rate, and scores each choice by its first-order effect on that rate: with
 * the leading left and right vectors y and x, the eigenvalue is y' G x / y' x. */
static double rate_gradient(job *job, const family *f, double step, const uint32_t *policy,
                            double *scores) {
    const spectrum *modes = spectrum_of(job, family_generator(f, policy));
    size_t leading = leading_mode(modes, step);
    const double complex *x = spectrum_vector(job, modes, leading, RIGHT_VECTOR);
    const double complex *y = spectrum_vector(job, modes, leading, LEFT_VECTOR);
    double complex overlap = 0, *felt = NEW(job, double complex, f->groups);
    for (size_t i = 0; i < f->size; i++) {
        overlap += y[i] * x[i];
        for (size_t k = matrix_begin(f->gain, i); k < matrix_begin(f->gain, i + 1); k++)
            felt[matrix_column(f->gain, i, k)] += y[i] * matrix_doubles(f->gain)[k];
    }
    double complex outward = conj((1 + step * modes->values[leading]) * overlap);
    for (size_t g = 0; g < f->groups; g++)
        for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++) {
            double complex seen = 0;
            for (size_t k = matrix_begin(f->choices, row); k < matrix_begin(f->choices, row + 1);
                 k++)
                seen += matrix_doubles(f->choices)[k] * x[matrix_column(f->choices, row, k)];
            scores[row] = creal(outward * felt[g] * seen);
        }
    return rate_of(modes->values[leading], step);
}

/* In turn, the greedy policy of a scattered vector, and a scattered policy. */
static uint32_t *starting_policy(job *job, const family *f, size_t start, double *scores) {
    size_t count = start % 2 ? f->choices->rows : f->size;
    double *draws = NEW(job, double, count);
    for (size_t i = 0; i < count; i++)
        draws[i] = scattered(1 + start + MAX_STARTS * i);
    if (start % 2 == 0)
        family_scores(f, draws, nullptr, scores);
    uint32_t *policy = family_first_policy(job, f);
    family_improve(f, start % 2 ? draws : scores, 0, policy);
    return policy;
}

mode_growth worst_mode(job *job, const family *f, double step, size_t starts) {
    uint32_t *worst = family_first_policy(job, f);
    double *scores = NEW(job, double, f->choices->rows), highest = -INFINITY;
    double size = (double)f->size;
    double rounds_left = 3 + OPERATIONS / (size * size * (25 * size + 2 * (double)f->groups));
    for (size_t start = 0; start < starts; start++) {
        uint32_t *policy = starting_policy(job, f, start, scores);
        double previous = -INFINITY;
        for (int round = 0, setbacks = 0; round < MAX_ROUNDS && setbacks < SETBACKS; round++) {
            if (--rounds_left < 0 || job_time_left(job) == 0)
                break;
            job_mark_t mark = job_mark(job);
            double rate = rate_gradient(job, f, step, policy, scores);
            job_release(job, mark);
            if (rate > highest) {
                highest = rate;
                memcpy(worst, policy, f->groups * sizeof *policy);
            }
            setbacks += rate <= previous;
            previous = rate;
            if (!family_improve(f, scores, 1e-12, policy))
                break;
        }
    }
    return growth_of(job, f, step, worst, false);
}
