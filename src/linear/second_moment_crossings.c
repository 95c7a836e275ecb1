/* K = step L is quadratic along a path. The growth is an eigenvalue of a positive operator, so it
 * passes 1 only where K is singular: at the roots of a quadratic eigenvalue problem. */
#include "linear/second_moment_crossings.h"

#include "algebra/arrays.h"
#include "linear/second_moment_cover.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_UNKNOWNS = 750, BISECTIONS = 60 };
static const double SAME_ROOT = 1e-8, NEARLY_REAL = 1e-5, SINGULAR = 1e-14;
static const double END_ERROR = 1e-7; /* relative */
/* No round number, at which a small model is apt to have a root. */
static const double CENTRE = 0.6180339887;
/* Roots that are truly at 0 or at infinity come out beyond these multiples of the centre. */
static const double LOWEST_ROOT = 1e-7, HIGHEST_ROOT = 1e6;
static const double NEAR_ZERO = 1e-5; /* rounding leaves a root below the lowest within this */

/* K at centre (1 + u) is the sum of u^k terms[k], each stored by columns. */
typedef struct quadratic {
    const moment_operator *op;
    int size;
    double centre, *terms[3];
    double *factors, *forms;
    int *pivots;
} quadratic;

static double *stored_operator(const moment_path *path, double at, size_t part) {
    const moments *m = path_moments(path, at);
    const moment_operator *op = m->part[part];
    size_t size = op->residual_length;
    double step = path->varies == ALONG_STEP ? at : path->step;
    double *columns = NEW(m->job, double, size *size),
           *unit = NEW(m->job, double, op->forms_length);
    for (size_t k = 0; k < size; k++) {
        job_poll(m->job);
        unit[k] = step;
        moment_apply(op, step, 0, unit, columns + k * size);
        unit[k] = 0;
    }
    return columns;
}

static quadratic quadratic_of(const moment_path *path, double centre, size_t part) {
    const moment_operator *op = path->moments->part[part];
    size_t size = op->residual_length;
    double *middle = stored_operator(path, centre, part);
    double *low = stored_operator(path, centre / 2, part);
    double *high = stored_operator(path, 3 * centre / 2, part);
    for (size_t k = 0; k < size * size; k++) {
        double slope = high[k] - low[k];
        high[k] = 2 * (high[k] + low[k] - 2 * middle[k]);
        low[k] = slope;
    }
    return (quadratic){op,
                       (int)size,
                       centre,
                       {middle, low, high},
                       NEW(op->job, double, size *size),
                       NEW(op->job, double, size),
                       NEW(op->job, int, size)};
}

/* Returns the reciprocal of K's condition number, or only whether it is regular. */
static double factor_at(const quadratic *q, double at, bool measures) {
    size_t area = (size_t)q->size * (size_t)q->size;
    double u = at / q->centre - 1, condition = 1;
    job_poll(q->op->job);
    for (size_t k = 0; k < area; k++)
        q->factors[k] = q->terms[0][k] + u * (q->terms[1][k] + u * q->terms[2][k]);
    if (!all_finite(area, q->factors))
        return 0;
    double norm =
        LAPACKE_dlange_work(LAPACK_COL_MAJOR, '1', q->size, q->size, q->factors, q->size, nullptr);
    if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, q->size, q->size, q->factors, q->size, q->pivots))
        return 0;
    if (measures)
        LAPACKE_dgecon(LAPACK_COL_MAJOR, '1', q->size, q->factors, q->size, norm, &condition);
    return condition;
}

typedef struct root_list {
    double *places;
    size_t count, near_zero; /* the second counts negative and complex roots too */
} root_list;

/* With v = 1 / u, the roots are the eigenvalues of [0, I; -K^-1 terms[2], -K^-1 terms[1]]. */
static bool add_roots(const quadratic *q, double top, root_list *roots) {
    job *job = q->op->job;
    size_t n = (size_t)q->size;
    if (!(factor_at(q, q->centre, true) > SINGULAR))
        return false;
    double *companion = NEW(job, double, 4 * n * n), *real = NEW(job, double, 4 * n);
    for (size_t j = 0; j < n; j++) {
        cblas_daxpy(q->size, -1, q->terms[2] + j * n, 1, companion + 2 * n * j + n, 1);
        cblas_daxpy(q->size, -1, q->terms[1] + j * n, 1, companion + 2 * n * (n + j) + n, 1);
        companion[2 * n * (n + j) + j] = 1;
    }
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', q->size, 2 * q->size, q->factors, q->size, q->pivots,
                        companion + n, 2 * q->size);
    if (!all_finite(4 * n * n, companion) ||
        LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', 2 * q->size, companion, 2 * q->size, real,
                      real + 2 * n, nullptr, 1, nullptr, 1))
        return false;
    for (size_t k = 0; k < 2 * n; k++) {
        double root = q->centre * (1 + 1 / real[k]);
        if (fabs(real[2 * n + k]) <= NEARLY_REAL * fabs(real[k]) &&
            root > LOWEST_ROOT * q->centre &&
            root < fmin(top * (1 - SAME_ROOT), HIGHEST_ROOT * q->centre))
            roots->places[roots->count++] = root;
        roots->near_zero += hypot(real[k] + 1, real[2 * n + k]) < NEAR_ZERO;
    }
    return true;
}

static verdict verdict_of_part(const quadratic *q, double at, bool doubts) {
    const moment_operator *op = q->op;
    double condition = factor_at(q, at, doubts);
    if (!(condition > SINGULAR))
        return UNDECIDED;
    memset(q->forms, 0, op->residual_length * sizeof(double));
    for (size_t node = 0; node < op->nodes; node++)
        for (size_t i = 0; i < op->size; i++)
            q->forms[node * op->packed + packed_length(i + 1) - 1] = 1;
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', q->size, 1, q->factors, q->size, q->pivots, q->forms,
                        q->size);
    for (size_t node = 0; node < op->nodes; node++) {
        form_unpack(op->size, q->forms + node * op->packed, op->square);
        if (!cholesky_lower(op->size, op->square))
            return UNSTABLE;
    }
    return STABLE;
}

static verdict verdict_at(const quadratic *parts, size_t count, double at, bool doubts) {
    verdict found = STABLE;
    for (size_t i = 0; i < count && found != UNSTABLE; i++) {
        verdict of_part = verdict_of_part(parts + i, at, doubts);
        found = of_part == STABLE ? found : of_part;
    }
    return found;
}

static double refined(const quadratic *parts, size_t count, double root, double stable,
                      double unstable) {
    double near = copysign(1e-11 * root, unstable - stable);
    if (verdict_at(parts, count, root - near, false) == STABLE &&
        verdict_at(parts, count, root + near, false) != STABLE)
        return root;
    for (int i = 0; i < BISECTIONS && fabs(stable - unstable) > 1e-12 * stable; i++) {
        double middle = place_between(stable, unstable);
        *(verdict_at(parts, count, middle, false) == STABLE ? &stable : &unstable) = middle;
    }
    return stable;
}

static verdict sure_verdict(const moment_path *path, double at) {
    job_mark_t mark = job_mark(path->moments->job);
    double step = path->varies == ALONG_STEP ? at : path->step;
    verdict found = moments_growth(path_moments(path, at), step, 0).verdict;
    job_release(path->moments->job, mark);
    return found;
}

/* Where K is nearly singular, a shifted equation may still show that the moments grow. */
static verdict verdict_of_gap(const moment_path *path, const quadratic *parts, double at) {
    verdict found = verdict_at(parts, path->moments->count, at, true);
    return found == UNDECIDED ? sure_verdict(path, at) : found;
}

static int rising(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static region stretches_between(const moment_path *path, const quadratic *parts, double *roots,
                                size_t count, double top) {
    qsort(roots, count, sizeof *roots, rising);
    roots[count] = top;
    region found = {NEW(path->moments->job, interval, count + 1)};
    double lower = 0, last_place = 0;
    for (size_t i = 0; i <= count; lower = roots[i++]) {
        if (roots[i] < lower * (1 + SAME_ROOT))
            continue;
        double at =
            isinf(roots[i]) ? fmax(2 * lower, parts->centre) : place_between(lower, roots[i]);
        interval next = {lower, top, verdict_of_gap(path, parts, at)};
        interval *last =
            found.interval_count ? found.intervals + found.interval_count - 1 : nullptr;
        if (last && last->verdict + next.verdict == STABLE + UNSTABLE)
            next.lower = next.verdict == STABLE
                             ? refined(parts, path->moments->count, lower, at, last_place)
                             : refined(parts, path->moments->count, lower, last_place, at);
        if (last && last->verdict != next.verdict)
            last->upper = next.lower;
        if (!last || last->verdict != next.verdict)
            found.intervals[found.interval_count++] = next;
        last_place = at;
    }
    return found;
}

/* Moves `end` towards `other` until rounding leaves no doubt of the verdict there. */
static double confirmed_end(const moment_path *path, verdict claimed, double end, double other) {
    for (double offset = END_ERROR; 1 + offset < fmax(end / other, other / end); offset *= 10) {
        double place = end < other ? end * (1 + offset) : end / (1 + offset);
        if (sure_verdict(path, place) == claimed)
            return offset == END_ERROR ? end : place;
    }
    return other;
}

/* `is_clear_below` says that no root hides between 0 and the lowest that was sought. */
static interval confirmed_stretch(const moment_path *path, double centre, interval seeming,
                                  bool is_clear_below) {
    double lowest = LOWEST_ROOT * centre, highest = HIGHEST_ROOT * centre;
    interval sure = {fmax(seeming.lower, lowest), fmin(seeming.upper, highest), seeming.verdict};
    if (sure.verdict == UNDECIDED || sure.lower >= sure.upper)
        return (interval){.verdict = UNDECIDED};
    sure.lower = confirmed_end(path, sure.verdict, sure.lower, sure.upper);
    sure.upper = confirmed_end(path, sure.verdict, sure.upper, sure.lower);
    if (sure.lower >= sure.upper)
        return (interval){.verdict = UNDECIDED};
    if (sure.lower == lowest && is_clear_below)
        sure.lower = 0;
    if (sure.upper == highest && sure.verdict == UNSTABLE && grows_from_here_on(path, highest))
        sure.upper = seeming.upper;
    return sure;
}

moment_stretches moment_crossings(const moment_path *path, double typical, double top,
                                  size_t roots_at_zero) {
    const moments *m = path->moments;
    size_t unknowns = 0;
    double work = 0;
    for (size_t i = 0; i < m->count; i++) {
        unknowns += m->part[i]->residual_length;
        work += 3 * (double)m->part[i]->residual_length * m->part[i]->work;
    }
    if (unknowns > MOST_UNKNOWNS || work > *m->work / 4)
        return (moment_stretches){};
    quadratic parts[MOST_JUMP_PARTS] = {};
    root_list roots = {NEW(m->job, double, 2 * unknowns + 1)};
    for (size_t i = 0; i < m->count; i++) {
        parts[i] = quadratic_of(path, typical * CENTRE, i);
        if (!add_roots(parts + i, top, &roots))
            return (moment_stretches){};
    }
    region seeming = stretches_between(path, parts, roots.places, roots.count, top);
    region confirmed = {NEW(m->job, interval, seeming.interval_count), seeming.interval_count};
    for (size_t i = 0; i < seeming.interval_count; i++)
        confirmed.intervals[i] = confirmed_stretch(path, typical * CENTRE, seeming.intervals[i],
                                                   roots.near_zero == roots_at_zero);
    return (moment_stretches){seeming, confirmed};
}
