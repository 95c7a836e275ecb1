#include "switching/fixed_point.h"

#include "switching/monotone.h"

#include <float.h>
#include <math.h>

enum { NEWTON_STEPS = 30, KINKS_PER_CHOICE = 50, FEW_KINKS = 200 };
/* A policy is greedy if it loses no more than this part of the largest score. */
static const double TIE = 64 * DBL_EPSILON;
static const double LEAST_SHARE = 1e-11; /* of the constant, among the equation's terms */

static double *solve_monotone(job *job, const family *f, const double *diagonal,
                              const double *drive, const double *offset, uint32_t *policy) {
    double *x = NEW(job, double, f->size), *scores = NEW(job, double, f->choices->rows);
    for (size_t i = 0; i < f->size; i++)
        x[i] = drive[i] / diagonal[i];
    family_scores(f, x, offset, scores);
    if (!policy) {
        policy = family_first_policy(job, f);
        family_improve(f, scores, 0, policy);
    }
    /* Values may span many orders, so only what is below the least reward counts as noise. */
    double *scale = NEW(job, double, f->groups), least = INFINITY;
    for (size_t row = 0; row < f->choices->rows; row++)
        least = scores[row] != 0 ? fmin(least, fabs(scores[row])) : least;
    least = fmax(least, DBL_EPSILON * largest_magnitude(scores, f->choices->rows));
    for (size_t g = 0; g < f->groups; g++)
        scale[g] = isfinite(least) ? least : 1;
    monotone_equation equation = {.family = f,
                                  .diagonal = diagonal,
                                  .source = drive,
                                  .offset = offset,
                                  .scale = scale,
                                  .tolerance = monotone_rounding(f) / 8};
    return monotone_solve(job, &equation, policy, x) ? x : nullptr;
}

typedef struct newton {
    job *job;
    const family *family;
    const double *drive, *offset;
    uint32_t *policy;
    double *x, *scores; /* the policy's own fixed point, and the scores there */
} newton;

static bool evaluate(newton *n) {
    const family *f = n->family;
    job_poll(n->job);
    job_mark_t mark = job_mark(n->job);
    matrix *constant = column_of(family_algebra(f), n->drive, f->size);
    family_add_gain(n->job, f, n->offset, n->policy, matrix_doubles(constant));
    const matrix *negated = matrix_solve(family_generator(f, n->policy), constant);
    for (size_t i = 0; negated && i < f->size; i++)
        n->x[i] = -matrix_doubles(negated)[i];
    job_release(n->job, mark);
    family_scores(f, n->x, n->offset, n->scores);
    return negated && job_time_left(n->job) > 0;
}

/* Moves the scores `along` towards those of the policy's fixed point, up to the first tie, and
 * switches the policy there. False if there is no tie on the way. */
static bool cross_kink(newton *n, double *along) {
    const family *f = n->family;
    double tie = TIE * largest_magnitude(n->scores, f->choices->rows), nearest = INFINITY;
    size_t group = 0;
    uint32_t choice = 0;
    for (size_t g = 0; g < f->groups; g++)
        for (uint32_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++) {
            double lead = fmax(along[n->policy[g]] - along[row], 0);
            double deficit = n->scores[row] - n->scores[n->policy[g]];
            if (deficit > tie && lead / (lead + deficit) < nearest) {
                nearest = lead / (lead + deficit);
                group = g;
                choice = row;
            }
        }
    if (nearest > 1)
        return false;
    for (size_t row = 0; row < f->choices->rows; row++)
        along[row] += nearest * (n->scores[row] - along[row]);
    n->policy[group] = choice;
    return true;
}

/* Newton's method, which is policy iteration, can cycle here. Then Katzenelson's method takes over:
 * it changes one choice at a time, along the path on which the residual shrinks in a straight line.
 * That path ends, because the determinants of a stable family all have one sign. */
static double *solve_dense(job *job, const family *f, const double *drive, const double *offset,
                           size_t most_kinks) {
    size_t rows = f->choices->rows;
    newton n = {job,
                f,
                drive,
                offset,
                family_first_policy(job, f),
                NEW(job, double, f->size),
                NEW(job, double, rows)};
    for (int step = 0; step < NEWTON_STEPS; step++) {
        if (!evaluate(&n))
            return nullptr;
        if (!family_improve(f, n.scores, TIE, n.policy))
            return n.x;
    }
    double *along = job_copy(job, n.scores, rows, sizeof *along);
    for (size_t kinks = 0; kinks < most_kinks && evaluate(&n); kinks++)
        if (!cross_kink(&n, along))
            return n.x;
    return nullptr;
}

double *family_fixed_point_from(job *job, const family *f, const double *drive,
                                const double *offset, uint32_t *policy) {
    if (f->size == 0)
        return NEW(job, double, 0);
    const double *diagonal = monotone_diagonal(job, f);
    double *x = diagonal ? solve_monotone(job, f, diagonal, drive, offset, policy)
                         : solve_dense(job, f, drive, offset, KINKS_PER_CHOICE * f->choices->rows);
    return x && isfinite(largest_magnitude(x, f->size)) ? x : nullptr;
}

double *family_fixed_point(job *job, const family *f, const double *drive, const double *offset) {
    return family_fixed_point_from(job, f, drive, offset, nullptr);
}

/* A singular mode can pass off rounding as a huge solution, beside which the constant is lost. */
double *family_some_fixed_point(job *job, const family *f, const double *drive,
                                const double *offset) {
    double constant = largest_magnitude(drive, f->size) +
                      matrix_norm(f->gain) * largest_magnitude(offset, f->choices->rows);
    if (f->size == 0 || constant == 0)
        return NEW(job, double, f->size);
    double *x = solve_dense(job, f, drive, offset, FEW_KINKS);
    if (!x)
        return nullptr;
    double *terms = NEW(job, double, f->size);
    matrix_apply(f->base, 1, x, terms);
    return largest_magnitude(terms, f->size) * LEAST_SHARE < constant ? x : nullptr;
}
