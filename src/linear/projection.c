/* Arnoldi's process gives K Q = Q H + beta q z', where z is the last unit vector. For K = L, the
 * solution of (sI + L) x = u is nearly Q y with M y = |u| e1 and M = sI + H. For K = (shift I +
 * L)^-1 the same holds with K u for u and M = I + (s - shift) H. Each error in g is a residual
 * times a bound on the resolvent of L itself, so a mode that the space has missed cannot hide. */
#include "linear/projection.h"

#include "linear/elimination.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* The dearer a new shift is, the further a space grows before it gives way to one. */
enum { FIRST_ORDER = 8, LOW_ORDER = 24, USUAL_ORDER = 128, MOST_ORDER = 192 };
static const double complex ZERO = 0, ONE = 1, MINUS_ONE = -1;

struct projection {
    const pencil *pencil;
    elimination *elimination;
    double frequency;
    double complex shift;
    int order, limit;
    double complex *basis;      /* Q and q, by columns */
    double complex *hessenberg; /* H and beta, by columns of limit + 1 entries */
    double complex *sums;       /* e' Q */
    double start;               /* the length of the first column before it was scaled */
    double norm;                /* about that of K */
    double noise;               /* the relative error of a product with K */
    double last_entry;          /* the largest in beta q */
    double complex *factors;    /* of M, in LAPACK's band storage */
    lapack_int *swaps;
    double *parts; /* scratch for a real product */
};

static bool is_shifted(const projection *p) { return isfinite(p->frequency); }
double projection_frequency(const projection *p) { return p->frequency; }

static double complex *basis_column(const projection *p, int index) {
    return p->basis + (size_t)index * p->pencil->size;
}

static double complex *hessenberg_column(const projection *p, int index) {
    return p->hessenberg + (size_t)index * (size_t)(p->limit + 1);
}

static void apply(const projection *p, const double complex *x, double complex *y) {
    size_t n = p->pencil->size;
    if (is_shifted(p)) {
        elimination_solve(p->elimination, memcpy(y, x, n * sizeof *y), 1);
        return;
    }
    for (size_t i = 0; i < n; i++) {
        p->parts[i] = creal(x[i]);
        p->parts[n + i] = 0;
    }
    matrix_apply(p->pencil->base, 1, p->parts, p->parts + n);
    for (size_t i = 0; i < n; i++)
        y[i] = p->parts[n + i];
}

static double length_of(const double complex *x, int count) { return cblas_dznrm2(count, x, 1); }

/* Scales the newest column, of the given length, to length 1. */
static void finish_column(projection *p, double length) {
    double complex *column = basis_column(p, p->order), sum = 0;
    double largest = 0;
    for (size_t i = 0; i < p->pencil->size && length > 0; i++) {
        largest = fmax(largest, fabs(creal(column[i])) + fabs(cimag(column[i])));
        sum += column[i] /= length;
    }
    p->sums[p->order] = sum;
    p->last_entry = largest;
}

static void arnoldi_step(projection *p) {
    int n = (int)p->pencil->size, k = ++p->order;
    double complex *next = basis_column(p, k), *column = hessenberg_column(p, k - 1);
    double complex overlaps[MOST_ORDER];
    apply(p, basis_column(p, k - 1), next);
    double image = length_of(next, n), length = image, before = INFINITY;
    p->norm = fmax(p->norm, image);
    memset(column, 0, (size_t)(p->limit + 1) * sizeof *column);
    for (int pass = 0; pass < 3 && length < 0.7 * before; pass++) {
        cblas_zgemv(CblasColMajor, CblasConjTrans, n, k, &ONE, p->basis, n, next, 1, &ZERO,
                    overlaps, 1);
        cblas_zgemv(CblasColMajor, CblasNoTrans, n, k, &MINUS_ONE, p->basis, n, overlaps, 1, &ONE,
                    next, 1);
        cblas_zaxpy(k, &ONE, overlaps, 1, column, 1);
        before = length;
        length = length_of(next, n);
    }
    /* What is left of an invariant space counts as rounding. */
    column[k] = length = k == n || length <= p->noise * image ? 0 : length;
    finish_column(p, length);
    job_poll(p->pencil->job);
}

bool projection_grow(projection *p) {
    int before = p->order, goal = before + (before > 2 * FIRST_ORDER ? before / 2 : FIRST_ORDER);
    while (p->order < goal && p->order < p->limit && p->last_entry > 0)
        arnoldi_step(p);
    return p->order > before;
}

static void restart(projection *p, double norm, double growth) {
    const pencil *a = p->pencil;
    for (size_t i = 0; i < a->size; i++)
        p->basis[i] = a->left[i];
    if (is_shifted(p))
        elimination_solve(p->elimination, p->basis, 1);
    p->order = 0;
    p->norm = norm;
    p->noise = DBL_EPSILON * growth * (4 + sqrt((double)a->size) / 2);
    p->start = length_of(p->basis, (int)a->size);
    finish_column(p, p->start);
    if (!isfinite(p->start) || !projection_grow(p))
        job_fail(a->job, RLSTAB_NUMERICAL_FAILURE, "the dynamics overflow in double precision");
}

projection *projection_new(const pencil *a) {
    job *job = a->job;
    projection *p = NEW(job, projection, 1);
    p->pencil = a;
    p->frequency = INFINITY;
    p->elimination = elimination_new(job, a->base);
    size_t limit = elimination_is_cheap(p->elimination)        ? LOW_ORDER
                   : elimination_is_affordable(p->elimination) ? USUAL_ORDER
                                                               : MOST_ORDER;
    limit = limit < a->size ? limit : a->size;
    p->limit = (int)limit;
    job_require_memory(job, (double)((limit + 2) * a->size * sizeof ONE), "finding the region");
    p->basis = NEW(job, double complex, (limit + 1) * a->size);
    p->hessenberg = NEW(job, double complex, (limit + 1) * limit);
    p->sums = NEW(job, double complex, limit + 1);
    p->factors = NEW(job, double complex, (limit + 2) * limit);
    p->swaps = NEW(job, lapack_int, limit);
    p->parts = NEW(job, double, 2 * a->size);
    restart(p, 2 * a->fastest_rate, 1);
    return p;
}

bool projection_move(projection *p, double frequency) {
    if (!elimination_is_affordable(p->elimination))
        return false;
    p->frequency = frequency;
    p->shift = boundary_point(p->pencil->step, frequency);
    restart(p, 0, elimination_factor(p->elimination, p->pencil->leak, p->shift));
    return true;
}

/* Factors M = diagonal I + weight H. */
static bool factor_small(projection *p, double complex diagonal, double complex weight) {
    int k = p->order;
    for (int j = 0; j < k; j++) {
        double complex *band = p->factors + (size_t)j * (size_t)(k + 2) + (k - j);
        const double complex *column = hessenberg_column(p, j);
        for (int i = 0; i <= j + 1 && i < k; i++)
            band[i] = weight * column[i];
        band[j] += diagonal;
    }
    return !LAPACKE_zgbtrf_work(LAPACK_COL_MAJOR, k, k, 1, k - 1, p->factors, k + 2, p->swaps);
}

static void solve_small(const projection *p, char transposed, double complex *y) {
    int k = p->order;
    LAPACKE_zgbtrs_work(LAPACK_COL_MAJOR, transposed, k, 1, k - 1, 1, p->factors, k + 2, p->swaps,
                        y, k);
}

/* What each kind of error in the small system costs in g. */
typedef struct gains {
    double residual; /* for the length of M y - |u| e1 */
    double last;     /* for |z' y| */
    double length;   /* for the length of y, by rounding */
    double rounding; /* whatever y is */
} gains;

static gains gains_at(const projection *p, double complex point, double centre, double radius) {
    const pencil *a = p->pencil;
    double n = (double)a->size, distance = cabs(point - p->shift) + radius;
    double bound = pencil_resolvent_bound(a, centre - radius, centre + radius);
    double complex dual[MOST_ORDER];
    solve_small(p, 'T', memcpy(dual, p->sums, (size_t)p->order * sizeof *dual));
    /* Rounding also stirs modes outside the space, and a slow one answers with about 1 / |s|. */
    double sensitivity =
        fmax(length_of(dual, p->order),
             sqrt(n) * (is_shifted(p) ? fmax(1, distance / cabs(point)) : 1 / cabs(point)));
    gains g = {.rounding = p->noise * sensitivity};
    if (is_shifted(p)) {
        g.residual = n * (1 + distance * bound);
        g.last = g.residual * (distance * p->last_entry);
        g.rounding *= fmax(1, cabs(p->shift) * p->norm);
        g.length = g.rounding * (distance * p->norm);
    } else {
        g.residual = n * bound;
        g.last = g.residual * p->last_entry;
        g.length = g.rounding * p->norm;
    }
    g.rounding *= p->start;
    return g;
}

/* y = stride M' y, where M' is the derivative of M in s. */
static void apply_derivative(const projection *p, double complex stride, double complex *y) {
    int k = p->order;
    double complex before[MOST_ORDER];
    cblas_zscal(k, &stride, y, 1); /* first, or the product can overflow */
    if (is_shifted(p))
        cblas_zgemv(CblasColMajor, CblasNoTrans, k, k, &ONE, p->hessenberg, p->limit + 1,
                    memcpy(before, y, (size_t)k * sizeof *y), 1, &ZERO, y, 1);
}

expansion projection_expand(projection *p, double centre, double radius) {
    double step = p->pencil->step;
    expansion e = {.centre = centre, .radius = radius, .bend = step * radius, .terms = 0};
    double complex point = boundary_point(step, centre), y[MOST_ORDER] = {p->start};
    if (!(is_shifted(p) ? factor_small(p, 1, point - p->shift) : factor_small(p, point, 1))) {
        e.truncation = INFINITY;
        return e;
    }
    gains g = gains_at(p, point, centre, radius);
    e.rounding = g.rounding;
    double first_length = 0;
    for (bool done = false; !done;) {
        solve_small(p, 'N', y);
        cblas_zdotu_sub(p->order, p->sums, 1, y, 1, &e.coefficients[e.terms]);
        double length = length_of(y, p->order);
        e.remainder += g.last * cabs(y[p->order - 1]);
        e.rounding += g.length * length;
        if (e.terms++ == 0) {
            first_length = length;
            e.centre_error = e.remainder + e.rounding;
        }
        apply_derivative(p, -radius * cexp(step * centre * I), y);
        e.truncation = g.residual * length_of(y, p->order);
        done = e.truncation <= fmax(e.remainder, e.rounding) / 4 || e.terms == MOST_TERMS ||
               !(length < 8 * first_length);
    }
    return e;
}
