#include "switching/orbit.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

walker walker_at(job *job, const family *f, const double *x) {
    return (walker){f, job_copy(job, x, f->size, sizeof *x), NEW(job, double, f->choices->rows),
                    NEW(job, double, f->groups), NEW(job, double, f->size)};
}

void walker_choose(walker *w, const double *offset, uint32_t *policy) {
    const family *f = w->family;
    family_scores(f, w->x, offset, w->scores);
    for (size_t g = 0; g < f->groups; g++)
        policy[g] = f->first_choice[g];
    family_improve(f, w->scores, 0, policy);
}

void walker_move(walker *w, const uint32_t *policy, const double *drive, double step) {
    const family *f = w->family;
    for (size_t i = 0; i < f->size; i++)
        w->change[i] = drive ? drive[i] : 0;
    for (size_t g = 0; g < f->groups; g++)
        w->taken[g] = w->scores[policy[g]];
    matrix_apply(f->base, -1, w->x, w->change);
    matrix_apply(f->gain, 1, w->taken, w->change);
    for (size_t i = 0; i < f->size; i++)
        w->x[i] += step * w->change[i];
}

double walker_normalize(walker *w) {
    double length = cblas_dnrm2((int)w->family->size, w->x, 1);
    if (!(length >= DBL_MIN && isfinite(length)))
        return 0;
    for (size_t i = 0; i < w->family->size; i++)
        w->x[i] /= length;
    return length;
}

matrix *cycle_generator(const family *f, double step, const uint32_t *policies, size_t length) {
    matrix *sum = matrix_dense(family_generator(f, policies));
    for (size_t t = 1; t < length; t++) {
        job_mark_t mark = job_mark(sum->algebra.job);
        matrix *next = matrix_dense(family_generator(f, policies + t * f->groups));
        const double *product = matrix_multiply(next, sum)->entries;
        for (size_t k = 0; k < matrix_stored(sum); k++)
            matrix_doubles(sum)[k] += matrix_doubles(next)[k] + step * product[k];
        job_release(sum->algebra.job, mark);
    }
    return sum;
}
