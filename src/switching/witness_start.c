/* With its policies held fixed, the update is affine. A solution of that, plus a large multiple of
 * the growing direction, keeps them greedy. */
#include "switching/orbit.h"
#include "switching/witness.h"

#include <lapacke.h>
#include <math.h>

static const double SINGULAR = 1e-13; /* a singular value, over the largest */
static const double TIE = 1e-12;      /* a lead, over the largest score */
static const double SAFETY = 2, DRIFT_SAFETY = 100;

/* How far one round of the policies moves x, over the step. */
static double *movement(job *job, const family *f, double step, const witness *w, const double *x,
                        const double *drive, const double *offset) {
    walker at = walker_at(job, f, x);
    double *sum = NEW(job, double, f->size);
    for (size_t t = 0; t < w->length; t++) {
        family_scores(f, at.x, offset, at.scores);
        walker_move(&at, w->policies + t * f->groups, drive, step);
        for (size_t i = 0; i < f->size; i++)
            sum[i] += at.change[i];
    }
    return sum;
}

/* The point that a round moves least: its fixed point, if it has one. */
static double *resting_point(job *job, const family *f, double step, const witness *w,
                             const double *drive, const double *offset) {
    int size = (int)f->size, rank = 0;
    double *x = movement(job, f, step, w, NEW(job, double, f->size), drive, offset);
    matrix *columns = matrix_transpose(cycle_generator(f, step, w->policies, w->length));
    if (!isfinite(largest_magnitude(x, f->size)) ||
        LAPACKE_dgelsy(LAPACK_COL_MAJOR, size, size, 1, columns->entries, size, x, size,
                       NEW(job, int, f->size), SINGULAR, &rank))
        return NEW(job, double, f->size);
    for (size_t i = 0; i < f->size; i++)
        x[i] = -x[i];
    return x;
}

double *witness_start(job *job, const family *f, double step, const witness *w, const double *drive,
                      const double *offset, double least) {
    double *x = resting_point(job, f, step, w, drive, offset), multiple = least;
    walker rest = walker_at(job, f, x), ray = walker_at(job, f, w->direction);
    walker drift = walker_at(job, f, movement(job, f, step, w, x, drive, offset));
    for (size_t t = 0; t < w->length; t++) {
        const uint32_t *policy = w->policies + t * f->groups;
        family_scores(f, rest.x, offset, rest.scores);
        family_scores(f, ray.x, nullptr, ray.scores);
        family_scores(f, drift.x, nullptr, drift.scores);
        double tie = TIE * largest_magnitude(ray.scores, f->choices->rows);
        for (size_t g = 0; g < f->groups; g++)
            for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++) {
                double lead = ray.scores[policy[g]] - ray.scores[row];
                double deficit = rest.scores[row] - rest.scores[policy[g]] +
                                 DRIFT_SAFETY * fabs(drift.scores[row] - drift.scores[policy[g]]) /
                                     w->eigenvalue;
                if (lead > tie)
                    multiple = fmax(multiple, SAFETY * deficit / lead);
            }
        walker_move(&rest, policy, drive, step);
        walker_move(&ray, policy, nullptr, step);
        walker_move(&drift, policy, nullptr, step);
    }
    for (size_t i = 0; i < f->size; i++)
        x[i] += multiple * w->direction[i];
    return x;
}
