#include "figure/eigenvalues.h"

#include "linear/spectrum.h"

#include <math.h>

eigenvalues eigenvalues_of(job *job, const problem *p) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    const matrix *a = dynamics_matrix(mean, p->settings.eta);
    size_t n = a->rows;
    double step = problem_constant_step(p), *room = NEW(job, double, 4 * n);
    eigenvalues e = {n, 0, step, room, room + n, room + 2 * n, room + 3 * n, true};
    if (!n)
        return e;
    const spectrum *of_a = spectrum_of(job, a);
    for (size_t i = 0; i < n; i++) {
        double complex z = of_a->values[i], shown = step > 0 ? 1 - step * z : -z;
        e.real[i] = creal(shown);
        e.imaginary[i] = cimag(shown);
        /* |1 - step z| - 1, without the cancellation */
        e.growth[i] = step > 0
                          ? step * (step * cabs(z) * cabs(z) - 2 * creal(z)) / (cabs(shown) + 1)
                          : creal(shown);
        e.frequency[i] = step > 0 ? carg(shown) : cimag(shown);
        if (e.growth[i] > e.growth[e.leading])
            e.leading = i;
    }
    e.is_faint =
        fabs(e.growth[e.leading]) <= (step > 0 ? step : 1) * spectrum_error(job, of_a, e.leading);
    return e;
}
