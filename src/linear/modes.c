/* One spectrum is accurate only against its largest eigenvalue. So that of A gives the fast modes,
 * and those of (A + shift I)^-1, for ever smaller shifts, give the rest, a band at a time. */
#include "linear/modes.h"

#include "linear/elimination.h"
#include "linear/spectrum.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A's own band reaches this far below its norm, and each other band this far round its shift. */
static const double FIRST_BAND = 1e-6, HALF_BAND = 1e-3;
static const double SHARP = 1e-7; /* relative: how near the longest step a sure one confirms it */

typedef struct band {
    double shift;  /* 0 for A itself */
    double centre; /* the size of eigenvalue that it finds best */
    spectrum *spectrum;
} band;

static band direct_band(const pencil *p, double eta) {
    matrix *a = matrix_dense(p->base);
    for (size_t i = 0; i < p->size; i++)
        for (size_t j = 0; j < p->size; j++)
            matrix_doubles(a)[i * p->size + j] += eta * p->left[i];
    double norm = 2 * p->fastest_rate + eta * cblas_dasum((int)p->size, p->left, 1);
    band b = {0, norm, spectrum_of(p->job, a)};
    /* Entries of L and eta u e' may have cancelled. */
    b.spectrum->backward_error += 4 * DBL_EPSILON * norm;
    return b;
}

/* Fills in the transpose of shift (shift I + L)^-1, whose entries are at most 1. */
static void fill_resolvent(const pencil *p, double shift, double *transposed) {
    enum { BLOCK = 128 };
    size_t n = p->size;
    job_mark_t mark = job_mark(p->job);
    elimination *e = elimination_new(p->job, p->base);
    elimination_factor(e, p->leak, shift);
    double complex *columns = NEW(p->job, double complex, BLOCK *n);
    for (size_t first = 0; first < n; first += BLOCK) {
        size_t count = n - first < BLOCK ? n - first : BLOCK;
        memset(columns, 0, count * n * sizeof *columns);
        for (size_t j = 0; j < count; j++)
            columns[j * n + first + j] = shift;
        elimination_solve(e, columns, count);
        for (size_t k = 0; k < count * n; k++)
            transposed[first * n + k] = creal(columns[k]);
        job_poll(p->job);
    }
    job_release(p->job, mark);
}

/* By the formula of Sherman and Morrison: K - K u e' K / (shift / eta + e' K u). */
static band inverted_band(const pencil *p, double eta, double shift) {
    int n = (int)p->size;
    matrix *inverse = matrix_zeros(p->base->algebra, p->size, p->size);
    double *k = matrix_doubles(inverse), *column = NEW(p->job, double, 2 * p->size);
    double *row = column + n;
    fill_resolvent(p, shift, k);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, k, n, p->left, 1, 0, column, 1);
    for (size_t j = 0; j < p->size; j++)
        row[j] = cblas_dasum(n, k + j * p->size, 1);
    cblas_dscal(n, 1 / (shift / eta + cblas_dasum(n, column, 1)), column, 1);
    cblas_dger(CblasColMajor, n, n, -1, column, 1, row, 1, k, n);
    cblas_dimatcopy(CblasColMajor, CblasTrans, n, n, 1, k, n, n);
    band b = {shift, shift, spectrum_of(p->job, inverse)};
    b.spectrum->backward_error += 16 * DBL_EPSILON * sqrt(n);
    return b;
}

typedef struct mode {
    double complex value; /* an eigenvalue of A */
    size_t index;         /* in its band's spectrum */
} mode;

static int by_falling_size(const void *a, const void *b) {
    double first = cabs(((const mode *)a)->value), second = cabs(((const mode *)b)->value);
    return (first < second) - (first > second);
}

static mode *sorted_modes(job *job, const band *b) {
    mode *list = NEW(job, mode, b->spectrum->count);
    for (size_t i = 0; i < b->spectrum->count; i++) {
        double complex value = b->spectrum->values[i];
        list[i] = (mode){b->shift > 0 ? b->shift / value - b->shift : value, i};
    }
    qsort(list, b->spectrum->count, sizeof *list, by_falling_size);
    return list;
}

static double margin_of(const pencil *p, double complex value) {
    return creal(value) - p->step * cabs(value) * cabs(value) / 2;
}

/* In terms of the band's own spectrum. */
static double complex nearest_on_boundary(const pencil *p, const band *b, mode m) {
    double complex factor = 1 - p->step * m.value;
    double complex nearest =
        m.value - 2 * margin_of(p, m.value) / (1 + cabs(factor)) * (factor / cabs(factor));
    return b->shift > 0 ? b->shift / (nearest + b->shift) : nearest;
}

static bool may_be_on_boundary(const pencil *p, const band *b, mode m) {
    double margin = margin_of(p, m.value);
    if (margin > cabs(m.value) / 100 && (b->shift > 0 || cabs(m.value) > FIRST_BAND * b->centre))
        return false;
    return spectrum_may_reach(p->job, b->spectrum, m.index, nearest_on_boundary(p, b, m));
}

/* The first unstable mode decides the verdict alone, so it gets the dearer test too. */
static bool is_doubtful(const pencil *p, const band *b, mode m, const modes *so_far) {
    return may_be_on_boundary(p, b, m) ||
           (!so_far->unstable && margin_of(p, m.value) < 0 &&
            spectrum_may_be_carried(p->job, b->spectrum, m.index, nearest_on_boundary(p, b, m)));
}

/* The sign of an eigenvalue that rounding could have moved off the axis says nothing. */
static bool surely_decays(const pencil *p, const band *b, mode m) {
    pencil ode = *p;
    ode.step = 0;
    return creal(m.value) > 1e-7 * cabs(m.value) && !may_be_on_boundary(&ode, b, m);
}

/* A step short of `end`, and at most `most`, at which rounding cannot hide the mode's growth. */
static double sure_step(const pencil *p, const band *b, mode m, double end, double most) {
    pencil shorter = *p;
    for (double gap = SHARP / 2; gap < 1; gap *= 10) {
        shorter.step = fmin(most, end * (1 - gap));
        if (!may_be_on_boundary(&shorter, b, m))
            return shorter.step;
    }
    return 0;
}

static void limit_steps(const pencil *p, const band *b, mode m, bool is_stable, modes *all) {
    double size = cabs(m.value);
    double end = surely_decays(p, b, m) ? 2 * (creal(m.value) / size) / size : 0;
    all->longest_step = fmin(all->longest_step, end);
    if (end == 0)
        all->sure_step = 0;
    else if (all->sure_step > 0 && !is_stable)
        all->sure_step = sure_step(p, b, m, end, all->sure_step);
}

bool longest_step_is_sharp(const modes *all) {
    return all->sure_step >= (1 - SHARP) * all->longest_step;
}

/* Returns whether the mode is the least stable so far. */
static bool count_mode(const pencil *p, const band *b, mode m, bool doubtful, modes *all) {
    double complex value = m.value;
    double margin = margin_of(p, value);
    all->doubtful += doubtful;
    all->unstable += !doubtful && margin < 0;
    if (all->longest_step > 0)
        limit_steps(p, b, m, !doubtful && margin > 0, all);
    if (margin >= all->margin)
        return false;
    all->margin = margin;
    all->leading = value;
    return true;
}

/* Judges the band's modes after the `done` fastest, and returns the next band's shift. A band ends
 * only in a gap, so that the next one ranks the same modes first. It ends early at a doubtful mode
 * far from its centre, and the next is centred there. */
static double judge_band(const pencil *p, const band *b, size_t *done, size_t wanted, modes *all) {
    const mode *list = sorted_modes(p->job, b), *leading = nullptr;
    double floor = b->centre * (b->shift > 0 ? HALF_BAND : FIRST_BAND), next = HALF_BAND * floor;
    for (double previous = INFINITY; *done < wanted; ++*done) {
        mode m = list[*done];
        double size = cabs(m.value);
        bool after_gap = size < (1 - 1e-5) * previous;
        if (after_gap && size < floor)
            break;
        bool doubtful = is_doubtful(p, b, m, all);
        if (after_gap && doubtful && fabs(log10(size / b->centre)) > 2) {
            next = size;
            break;
        }
        if (count_mode(p, b, m, doubtful, all))
            leading = &list[*done];
        previous = size;
    }
    if (leading)
        memcpy(all->vector, spectrum_vector(p->job, b->spectrum, leading->index, RIGHT_VECTOR),
               p->size * sizeof *all->vector);
    return next;
}

modes modes_of(const pencil *p, double eta) {
    pencil_require_weights(p);
    spectrum_require_size(p->job, p->size);
    job_require_memory(p->job, 3.0 * sizeof(double) * (double)(p->size * p->size),
                       "finding eigenvalues");
    modes all = {.margin = INFINITY, .longest_step = INFINITY, .sure_step = p->step};
    all.vector = NEW(p->job, double complex, p->size);
    size_t done = 0, wanted = p->size - (p->classes > 1 ? p->classes - 1 : 0);
    for (double shift = 0; done < wanted;) {
        job_mark_t mark = job_mark(p->job);
        band b = shift > 0 ? inverted_band(p, eta, shift) : direct_band(p, eta);
        shift = judge_band(p, &b, &done, wanted, &all);
        job_release(p->job, mark);
        if (done < wanted && !(shift > 1e-307 && isfinite(shift)))
            job_fail(p->job, RLSTAB_NUMERICAL_FAILURE, "a mode is too slow for double precision");
    }
    all.verdict = all.unstable ? UNSTABLE : all.doubtful ? UNDECIDED : STABLE;
    if (all.verdict == STABLE && p->classes > 1)
        all.verdict = MARGINAL;
    return all;
}

modes modes_of_matrix(const matrix *a, double step, double entry_size) {
    pencil p = {a->algebra.job, a->rows, .step = step};
    modes all = {STABLE, .margin = INFINITY, .longest_step = INFINITY, .sure_step = step};
    if (!a->rows)
        return all;
    band b = {0, entry_size, spectrum_of(p.job, a)};
    b.spectrum->backward_error += 32 * DBL_EPSILON * entry_size;
    size_t leading = 0;
    for (size_t i = 0; i < a->rows; i++) {
        mode m = {b.spectrum->values[i], i};
        if (count_mode(&p, &b, m, is_doubtful(&p, &b, m, &all), &all))
            leading = i;
    }
    all.vector = spectrum_vector(p.job, b.spectrum, leading, RIGHT_VECTOR);
    all.verdict = all.unstable ? UNSTABLE : all.doubtful ? UNDECIDED : STABLE;
    return all;
}
