#include "search/sensitivity.h"

#include <lapacke.h>
#include <math.h>

double angle_in_degrees(double complex value, double) { return carg(value) * 180 / M_PI; }

/* LAPACK keeps a complex vector's parts in two neighbouring columns. */
static double complex *unpack(job *job, const double *column, size_t n, double imaginary_sign) {
    double complex *vector = NEW(job, double complex, n);
    for (size_t i = 0; i < n; i++)
        vector[i] = column[i] + I * (imaginary_sign ? imaginary_sign * column[n + i] : 0);
    return vector;
}

/* LAPACK sees the transpose, so its left vectors are our right ones, conjugated. */
sensitivity leading_sensitivity(job *job, double *a, size_t n, eigenvalue_score *score,
                                double step) {
    int size = (int)n, room = 70 * size;
    double *real = NEW(job, double, 2 * n + 2 * n * n + (size_t)room);
    double *imaginary = real + n, *rights = imaginary + n, *lefts = rights + n * n;
    bool is_finite = n > 0;
    for (size_t k = 0; k < n * n; k++)
        is_finite &= isfinite(a[k]);
    if (!is_finite || LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'V', 'V', size, a, size, real, imaginary,
                                         rights, size, lefts, size, lefts + n * n, room))
        return (sensitivity){NAN, NEW(job, double complex, n), NEW(job, double complex, n)};
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        if (imaginary[i] >= 0 &&
            score(real[i] + I * imaginary[i], step) > score(real[best] + I * imaginary[best], step))
            best = i;
    double is_complex = imaginary[best] > 0;
    sensitivity s = {real[best] + I * imaginary[best], unpack(job, lefts + best * n, n, is_complex),
                     unpack(job, rights + best * n, n, -is_complex)};
    double complex overlap = 0;
    for (size_t i = 0; i < n; i++)
        overlap += s.left[i] * s.right[i];
    for (size_t i = 0; i < n; i++)
        s.left[i] /= overlap;
    return s;
}
