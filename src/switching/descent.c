#include "switching/descent.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MEMORY = 12 };
static const double FIRST_MOVE = 0.1, SUFFICIENT_DECREASE = 1e-4, BACKTRACK = 0.3;

/* The latest moves and the changes of gradient along them, in a ring. */
typedef struct history {
    int size, count;
    double *moves, *changes;
} history;

static double *slot(const history *past, double *ring, int age) {
    return ring + (size_t)((past->count - 1 - age) % MEMORY) * past->size;
}

/* The two-loop recursion: direction = -(estimated inverse Hessian) gradient. */
static void find_direction(const history *past, const double *gradient, double *direction) {
    int n = past->size, kept = past->count < MEMORY ? past->count : MEMORY;
    double weight[MEMORY], curvature[MEMORY], scale = FIRST_MOVE / cblas_dnrm2(n, gradient, 1);
    for (int i = 0; i < n; i++)
        direction[i] = -gradient[i];
    for (int age = 0; age < kept; age++) {
        const double *move = slot(past, past->moves, age), *change = slot(past, past->changes, age);
        curvature[age] = cblas_ddot(n, move, 1, change, 1);
        weight[age] = cblas_ddot(n, move, 1, direction, 1) / curvature[age];
        cblas_daxpy(n, -weight[age], change, 1, direction, 1);
        if (age == 0)
            scale = curvature[0] / cblas_ddot(n, change, 1, change, 1);
    }
    cblas_dscal(n, scale, direction, 1);
    for (int age = kept - 1; age >= 0; age--) {
        double back = cblas_ddot(n, slot(past, past->changes, age), 1, direction, 1);
        cblas_daxpy(n, weight[age] - back / curvature[age], slot(past, past->moves, age), 1,
                    direction, 1);
    }
}

static void remember(history *past, const double *move, const double *change) {
    if (!(cblas_ddot(past->size, move, 1, change, 1) > 0))
        return;
    past->count++;
    memcpy(slot(past, past->moves, 0), move, past->size * sizeof *move);
    memcpy(slot(past, past->changes, 0), change, past->size * sizeof *change);
}

void descend(job *job, objective *function, void *data, size_t count, int evaluations,
             double *point) {
    int n = (int)count;
    history past = {n, 0, NEW(job, double, MEMORY *count), NEW(job, double, MEMORY *count)};
    double *gradient = NEW(job, double, count), *move = NEW(job, double, count);
    double *trial = NEW(job, double, count), *trial_gradient = NEW(job, double, count);
    double value = function(data, point, gradient);
    find_direction(&past, gradient, move);
    while (--evaluations > 0 && job_time_left(job) > 0) {
        double slope = cblas_ddot(n, gradient, 1, move, 1);
        if (!(value + slope < value))
            break;
        for (int i = 0; i < n; i++)
            trial[i] = point[i] + move[i];
        double trial_value = function(data, trial, trial_gradient);
        if (!(trial_value <= value + SUFFICIENT_DECREASE * slope)) {
            cblas_dscal(n, BACKTRACK, move, 1);
            continue;
        }
        cblas_daxpby(n, 1, trial_gradient, 1, -1, gradient, 1);
        remember(&past, move, gradient);
        value = trial_value;
        memcpy(point, trial, count * sizeof *point);
        memcpy(gradient, trial_gradient, count * sizeof *gradient);
        find_direction(&past, gradient, move);
    }
}
