#include "jsr/search.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { LEAST_ITERATIONS = 12, PLAIN_ITERATIONS = 24, CLIMB_ITERATIONS = 200, MOST_SWEEPS = 30 };

/* Sets `image` to a factor times x, scaled to norm 1, and returns the norm that it had. */
static double step(job *job, const matrix_family *f, const uint32_t *label, bool transposed,
                   const double *x, double *image) {
    f->apply(job, f->data, label, transposed, x, image);
    double norm = cblas_dnrm2((int)f->size, image, 1);
    if (isnormal(norm))
        cblas_dscal((int)f->size, 1 / norm, image, 1);
    return isnormal(norm) ? norm : 0;
}

/* Once around the cycle; returns the logarithm of the growth. */
static double go_around(job *job, const matrix_family *f, const cycle *c, bool transposed,
                        double *x, double *spare) {
    double growth = 0;
    for (size_t t = 0; t < c->length; t++) {
        size_t at = transposed ? c->length - 1 - t : t;
        growth += log(step(job, f, c->labels + at * f->label_length, transposed, x, spare));
        memcpy(x, spare, f->size * sizeof *x);
    }
    return growth;
}

static bool is_nonnegative(const double *x, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (x[i] < 0)
            return false;
    return true;
}

double cycle_power_iteration(job *job, const matrix_family *f, const cycle *c, bool transposed,
                             double *x, double *images) {
    int size = (int)f->size;
    double *last = NEW(job, double, 2 * f->size);
    double growth = 0;
    double mean = 0; /* weighted towards late iterations, for an iterate that keeps turning */
    double change = 1;
    for (size_t k = 0; change > 1e-15 && isfinite(growth) && (k < LEAST_ITERATIONS || *images > 0);
         k++) {
        cblas_dscal(size, 1 / cblas_dnrm2(size, x, 1), x, 1);
        memcpy(last, x, f->size * sizeof *x);
        growth = go_around(job, f, c, transposed, x, last + size);
        *images -= (double)c->length;
        mean += (growth - mean) * 3 / (double)(k + 3);
        cblas_daxpy(size, cblas_ddot(size, x, 1, last, 1) < 0 ? 1 : -1, x, 1, last, 1);
        change = cblas_dnrm2(size, last, 1);
        /* The mean of two iterates settles where a periodic nonnegative matrix would cycle. */
        if (k >= PLAIN_ITERATIONS && is_nonnegative(x, f->size) &&
            cblas_ddot(size, x, 1, last, 1) > -1)
            cblas_daxpy(size, 0.5, last, 1, x, 1);
    }
    job_free(job, last);
    return isfinite(growth) ? exp((change < 1e-9 ? growth : mean) / (double)c->length) : 0;
}

static void fill_seeded(double *x, size_t size, uint64_t *state, double least) {
    for (size_t i = 0; i < size; i++) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        x[i] = least + (1 - least) * (double)((*state >> 11) + 1) * 0x1p-53;
    }
}

static double leading_vector(job *job, const matrix_family *f, const cycle *c, bool transposed,
                             double *x, double *images) {
    uint64_t state = 1;
    fill_seeded(x, f->size, &state, 0.5);
    double allowed = CLIMB_ITERATIONS * (double)c->length;
    double left = allowed;
    double rate = cycle_power_iteration(job, f, c, transposed, x, &left);
    *images -= allowed - left;
    return rate;
}

/* `right` holds the right eigenvector, and has room for a second vector. */
static void improve_factors(job *job, const matrix_family *f, cycle *c, double *right,
                            double *images) {
    size_t size = f->size;
    /* Row t is the left eigenvector carried back to just after factor t - 1. */
    double *left = NEW(job, double, (c->length + 1) * size);
    leading_vector(job, f, c, true, left + c->length * size, images);
    for (size_t t = c->length; t-- > 0;)
        step(job, f, c->labels + t * f->label_length, true, left + (t + 1) * size, left + t * size);
    if (cblas_ddot((int)size, left, 1, right, 1) < 0)
        cblas_dscal((int)size, -1, right, 1);
    for (size_t t = 0; t < c->length; t++) {
        uint32_t *label = c->labels + t * f->label_length;
        f->worst(job, f->data, left + (t + 1) * size, right, label);
        step(job, f, label, false, right, right + size);
        memcpy(right, right + size, size * sizeof *right);
    }
    *images -= 4 * (double)c->length;
    job_free(job, left);
}

cycle family_climb(job *job, const matrix_family *f, size_t length, uint64_t seed, double *images) {
    size_t numbers = length * f->label_length;
    cycle best = {length, NEW(job, uint32_t, numbers), -1};
    job_mark_t mark = job_mark(job);
    cycle trial = {length, NEW(job, uint32_t, numbers)};
    double *x = NEW(job, double, 2 * f->size);
    for (size_t t = 0; t < length; t++) {
        fill_seeded(x, 2 * f->size, &seed, -1);
        f->worst(job, f->data, x + f->size, x, trial.labels + t * f->label_length);
    }
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        trial.rate = leading_vector(job, f, &trial, false, x, images);
        if (!rate_beats(trial.rate, best.rate))
            break;
        best.rate = trial.rate;
        memcpy(best.labels, trial.labels, numbers * sizeof *best.labels);
        if (job_time_left(job) == 0)
            break;
        improve_factors(job, f, &trial, x, images);
        if (memcmp(best.labels, trial.labels, numbers * sizeof *best.labels) == 0)
            break;
    }
    job_release(job, mark);
    return best;
}
