#include "switching/of_dynamics.h"

#include <math.h>

const double *finite_entries(job *job, const matrix *m) {
    if (!isfinite(largest_magnitude(m->entries, matrix_stored(m))))
        job_fail(job, RLSTAB_BAD_INPUT,
                 "the mean update overflows double precision: rescale the features or rewards");
    return m->entries;
}

family family_of_dynamics(job *job, const problem *p, const dynamics *mean) {
    if (mean->left)
        job_require_memory(job, 40.0 * (double)mean->size * (double)mean->size,
                           "the matrix of the mean update");
    const matrix *base = mean->left ? dynamics_matrix(mean, p->settings.eta) : mean->base;
    finite_entries(job, base);
    finite_entries(job, mean->gain);
    finite_entries(job, mean->choices);
    return (family){mean->size, mean->groups, mean->first_choice, base, mean->gain, mean->choices};
}

double *diverging_coordinates(job *job, const problem *p, const dynamics *mean, const witness *w) {
    family f = family_of_dynamics(job, p, mean);
    double norm = matrix_norm(
        matrix_multiply(mean->basis, column_of(family_algebra(&f), w->direction, f.size)));
    return witness_start(
        job, &f, problem_constant_step(p), w, finite_entries(job, matrix_dense(mean->drive)),
        finite_entries(job, matrix_dense(mean->choice_offset)), norm > 0 ? 1 / norm : 1);
}
