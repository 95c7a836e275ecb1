#include "jsr/quadratic/probe.h"

#include "algebra/arrays.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

probe *probe_new(job *job, size_t size, double step, const double *factor, size_t capacity) {
    size_t entries = size * size;
    probe *p = NEW(job, probe, 1);
    *p = (probe){.size = size,
                 .step = step,
                 .factor = job_copy(job, factor, entries, sizeof *factor),
                 .inverse = job_copy(job, factor, entries, sizeof *factor),
                 .capacity = capacity,
                 .threshold = -INFINITY,
                 .growths = NEW(job, double, capacity + 1),
                 .generators = NEW(job, double, (capacity + 1) * entries),
                 .values = NEW(job, double, size),
                 .work = NEW(job, double, EIGEN_WORK *size)};
    for (size_t i = 0; i < sizeof p->scratch / sizeof *p->scratch; i++)
        p->scratch[i] = NEW(job, double, entries);
    bool is_regular =
        all_finite(entries, factor) &&
        !LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', (int)size, p->inverse, (int)size) &&
        all_finite(entries, p->inverse);
    return is_regular ? p : nullptr;
}

static double norm_of(const probe *p, const double *square) {
    return cblas_dnrm2((int)(p->size * p->size), square, 1);
}

void probe_rebase(probe *p, const double *generator, double *rebased) {
    size_t n = p->size;
    product_nn(n, n, n, 1, p->factor, generator, 0, p->scratch[0]);
    product_nn(n, n, n, 1, p->scratch[0], p->inverse, 0, rebased);
}

/* G + G' + step G'G, where the form is the identity. */
static double *rise_matrix(probe *p, const double *generator) {
    size_t n = p->size;
    double *rebased = p->scratch[1], *rise = p->scratch[2];
    p->largest_norm = fmax(p->largest_norm, norm_of(p, generator));
    probe_rebase(p, generator, rebased);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            rise[i * n + j] = rebased[i * n + j] + rebased[j * n + i];
    product_tn(n, n, n, p->step, rebased, rebased, 1, rise);
    return rise;
}

static double top_eigenvalue(probe *p, double *symmetric) {
    return symmetric_eigen(p->size, symmetric, false, p->values, p->work) ? p->values[p->size - 1]
                                                                          : INFINITY;
}

double probe_measure(probe *p, const double *generator, const double *correction) {
    size_t n = p->size;
    double *rise = rise_matrix(p, generator);
    if (correction) {
        product_nn(n, n, n, 1, correction, p->inverse, 0, p->scratch[0]);
        product_tn(n, n, n, -1, p->inverse, p->scratch[0], 1, rise);
    }
    return top_eigenvalue(p, rise);
}

/* Much cheaper than an eigenvalue. */
static bool is_below_threshold(probe *p, const double *rise) {
    size_t n = p->size;
    double *room = p->scratch[0];
    for (size_t k = 0; k < n * n; k++)
        room[k] = -rise[k];
    for (size_t i = 0; i < n; i++)
        room[i * n + i] += p->threshold;
    return isfinite(p->threshold) && cholesky_lower(n, room);
}

void probe_offer(probe *p, const double *generator) {
    double *rise = rise_matrix(p, generator);
    if (is_below_threshold(p, rise))
        return;
    double growth = top_eigenvalue(p, rise);
    if (growth <= p->threshold)
        return;
    size_t entries = p->size * p->size, place = 0;
    while (place < p->kept && p->growths[place] > growth)
        place++;
    double *slot = p->generators + place * entries;
    if (place < p->kept && memcmp(slot, generator, entries * sizeof *slot) == 0)
        return;
    memmove(p->growths + place + 1, p->growths + place, (p->kept - place) * sizeof *p->growths);
    memmove(slot + entries, slot, (p->kept - place) * entries * sizeof *slot);
    p->growths[place] = growth;
    memcpy(slot, generator, entries * sizeof *slot);
    p->kept += p->kept < p->capacity;
    if (p->kept == p->capacity)
        p->threshold = p->growths[p->kept - 1];
}

double probe_rounding(const probe *p, double growth, double uncertainty, double correction_norm) {
    double inverse_norm = norm_of(p, p->inverse);
    double in_generator =
        (DBL_EPSILON * p->largest_norm + uncertainty) * norm_of(p, p->factor) * inverse_norm;
    return 4 * in_generator * sqrt(1 + p->step * fmax(0, growth)) +
           4 * DBL_EPSILON * (fabs(growth) + correction_norm * inverse_norm * inverse_norm);
}
