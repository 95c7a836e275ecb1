#include "jsr/polytope/simplex.h"

#include "base/inlining.h"

#include <lapacke.h>
#include <string.h>

enum { POOL_PER_WIDTH = 32, REFINEMENTS = 3 };
static const double LEAST_PIVOT = 1e-9;   /* beside the largest on offer */
static const double PERTURBATION = 1e-14; /* of the weights, against degenerate steps */
static const double SMALL_RESIDUAL = 1e-11;

simplex *simplex_new(job *job, const hull *h) {
    simplex *s = NEW(job, simplex, 1);
    s->width = h->width;
    s->stride = (h->width + 3) / 4 * 4;
    s->basis = NEW(job, term, s->width);
    s->inverse = NEW(job, double, s->width * s->stride);
    double **vectors[] = {&s->weights,   &s->dual,   &s->column,
                          &s->direction, &s->ratios, &s->residual};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = NEW(job, double, s->stride);
    s->factors = NEW(job, double, s->width * s->width);
    s->swaps = NEW(job, int, s->width);
    s->pool_capacity = POOL_PER_WIDTH * s->width;
    s->pool_panels = NEW(job, double, s->pool_capacity * s->width);
    s->pool_vertices = NEW(job, uint32_t, s->pool_capacity);
    s->pool = (panel_list){s->pool_panels, h->size, 0, h->kind == ELLIPTIC_HULL};
    return s;
}

/* ---- Columns ---- */

static void add_term(const hull *h, term t, double factor, double *sum) {
    const double *a = hull_vertex(h, t.vertex), *b = a + h->size;
    add_multiple(h->size, factor * t.real, a, sum);
    if (h->kind == REAL_HULL)
        return;
    double sign = t.is_conjugate ? -factor : factor;
    add_multiple(h->size, -sign * t.imaginary, b, sum);
    add_multiple(h->size, factor * t.imaginary, a, sum + h->size);
    add_multiple(h->size, sign * t.real, b, sum + h->size);
}

static double modulus(term t) { return sqrt(t.real * t.real + t.imaginary * t.imaginary); }

/* The vertex's column on which y is largest. */
static term facing(const hull *h, size_t vertex, const double *y) {
    size_t size = h->size;
    const double *a = hull_vertex(h, vertex), *b = a + size;
    double pa = dot(size, y, a);
    if (h->kind == REAL_HULL)
        return (term){(uint32_t)vertex, false, pa < 0 ? -1 : 1, 0};
    double pb = dot(size, y, b), qa = dot(size, y + size, a), qb = dot(size, y + size, b);
    double sign = pa * qb < qa * pb ? -1 : 1;
    term t = {(uint32_t)vertex, sign < 0, pa + sign * qb, qa - sign * pb};
    double length = modulus(t);
    return length > 0 ? (term){t.vertex, t.is_conjugate, t.real / length, t.imaginary / length}
                      : (term){t.vertex, false, 1, 0};
}

/* ---- The basis ---- */

void simplex_start(const hull *h, simplex *s, const double *x) {
    s->is_factored = false;
    memset(s->inverse, 0, s->width * s->stride * sizeof *s->inverse);
    for (size_t i = 0; i < s->width; i++) {
        double sign = x[i] < 0 ? -1 : 1;
        s->basis[i] = i < h->size ? (term){(uint32_t)i, false, sign, 0}
                                  : (term){(uint32_t)(i - h->size), false, 0, sign};
        s->inverse[i * s->stride + i] = s->dual[i] = sign;
        s->weights[i] = fabs(x[i]);
    }
}

ALWAYS_INLINE void solve(const simplex *s, const double *x, double *restrict solution) {
    if (s->is_factored) {
        int n = (int)s->width;
        memcpy(solution, x, s->width * sizeof *x);
        LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', n, 1, s->factors, n, s->swaps, solution, n);
        return;
    }
    for (size_t i = 0; i < s->stride; i += 4) {
        double sums[4] = {};
        for (size_t j = 0; j < s->width; j++)
            for (size_t k = 0; k < 4; k++)
                sums[k] += x[j] * s->inverse[j * s->stride + i + k];
        memcpy(solution + i, sums, sizeof sums);
    }
}

static double perturbation(size_t row, term t) {
    return PERTURBATION * (1 + (double)((row * 37 + t.vertex) % 61) / 61);
}

static void negate_basic(simplex *s, size_t row) {
    for (size_t j = 0; j < s->width; j++) {
        double *entry = s->inverse + j * s->stride + row;
        s->dual[j] -= 2 * *entry;
        *entry = -*entry;
    }
    s->is_factored = false;
    s->basis[row].real = -s->basis[row].real;
    s->basis[row].imaginary = -s->basis[row].imaginary;
    s->weights[row] = -s->weights[row];
    s->direction[row] = -s->direction[row];
}

static void negate_negatives(simplex *s) {
    for (size_t i = 0; i < s->width; i++)
        if (s->weights[i] < 0)
            negate_basic(s, i);
}

/* The norm falls at the rate `gain` along the direction, and each weight that passes zero slows
 * it. Returns the row at which it stops falling, or `width` if there is no safe pivot. */
ALWAYS_INLINE size_t leaving_row(simplex *s, double gain) {
    double largest = 0;
    for (size_t i = 0; i < s->width; i++)
        largest = s->direction[i] > largest ? s->direction[i] : largest;
    for (size_t i = 0; i < s->width; i++) {
        double ratio = s->weights[i] / s->direction[i];
        s->ratios[i] = s->direction[i] > LEAST_PIVOT * largest ? ratio : INFINITY;
    }
    size_t row = s->width;
    while (gain > 0) {
        size_t next = 0;
        double least = INFINITY;
        for (size_t i = 0; i < s->width; i++) {
            next = s->ratios[i] < least ? i : next;
            least = s->ratios[i] < least ? s->ratios[i] : least;
        }
        if (least == INFINITY)
            break;
        row = next;
        gain -= 2 * s->direction[row];
        s->ratios[row] = INFINITY;
    }
    return row;
}

EVERY_WIDTH static bool enter(const hull *h, simplex *s, term entering) {
    size_t width = s->width;
    s->operations += (double)(4 * width * width + 80 * width + 200);
    memset(s->column, 0, width * sizeof *s->column);
    add_term(h, entering, 1, s->column);
    solve(s, s->column, s->direction);
    double gain = -1;
    for (size_t i = 0; i < width; i++)
        gain += s->direction[i];
    size_t row = leaving_row(s, gain);
    if (row == width)
        return false;
    double reciprocal = 1 / s->direction[row], step = s->weights[row] * reciprocal;
    add_multiple(width, -step, s->direction, s->weights);
    for (size_t j = 0; j < width; j++) {
        double *column = s->inverse + j * s->stride, factor = column[row] * reciprocal;
        add_multiple(s->stride, -factor, s->direction, column);
        column[row] = factor;
        s->dual[j] -= gain * factor;
    }
    s->basis[row] = entering;
    s->is_factored = false;
    s->weights[row] = step;
    for (size_t i = 0; i < width; i++) {
        if (s->weights[i] < 0)
            negate_basic(s, i);
        if (s->weights[i] < PERTURBATION)
            s->weights[i] = perturbation(i, entering);
    }
    return true;
}

bool simplex_enter(const hull *h, simplex *s, size_t vertex, const double *y) {
    return enter(h, s, facing(h, vertex, y));
}

static bool factorise(const hull *h, simplex *s) {
    size_t width = s->width;
    int n = (int)width;
    s->operations += (double)(2 * width * width * width + 10000);
    memset(s->factors, 0, width * width * sizeof *s->factors);
    for (size_t j = 0; j < width; j++)
        add_term(h, s->basis[j], 1, s->factors + j * width);
    s->is_factored = LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, s->factors, n, s->swaps) == 0;
    return s->is_factored;
}

bool simplex_refactor(const hull *h, simplex *s, const double *x) {
    if (!factorise(h, s))
        return false;
    /* The point is moved off every face, by more than rounding, so that no step is degenerate. */
    double shift = 1e-13 * length_of(s->width, x);
    for (size_t i = 0; i < s->width; i++)
        s->column[i] = x[i] + shift * sin((double)(i * i + 1));
    solve(s, s->column, s->weights);
    negate_negatives(s);
    if (!s->is_factored && !factorise(h, s))
        return false;
    int n = (int)s->width;
    for (size_t i = 0; i < s->width; i++)
        s->dual[i] = 1;
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'T', n, 1, s->factors, n, s->swaps, s->dual, n);
    return true;
}

double simplex_terms(const simplex *s, combination *found) {
    found->count = 0;
    for (size_t i = 0; i < s->width; i++) {
        term t = s->basis[i], *same = found->terms + (s->pool.is_complex ? 0 : found->count);
        while (same < found->terms + found->count &&
               (same->vertex != t.vertex || same->is_conjugate != t.is_conjugate))
            same++;
        if (same == found->terms + found->count)
            found->terms[found->count++] = (term){t.vertex, t.is_conjugate};
        same->real += s->weights[i] * t.real;
        same->imaginary += s->weights[i] * t.imaginary;
    }
    double sum = 0;
    for (size_t k = 0; k < found->count; k++)
        sum += modulus(found->terms[k]);
    return sum;
}

void simplex_measure(const hull *h, simplex *s, const double *x, combination *found) {
    for (int round = 0;; round++) {
        double sum = simplex_terms(s, found), left = 0;
        memcpy(s->residual, x, s->width * sizeof *x);
        for (size_t k = 0; k < found->count; k++)
            add_term(h, found->terms[k], -1, s->residual);
        for (size_t i = 0; i < s->width; i++)
            left += fabs(s->residual[i]);
        found->norm = isfinite(sum + left) ? sum + left : INFINITY;
        if (left <= SMALL_RESIDUAL * sum || round == REFINEMENTS)
            break;
        solve(s, s->residual, s->direction);
        add_multiple(s->width, 1, s->direction, s->weights);
    }
    negate_negatives(s);
}
