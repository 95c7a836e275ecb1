/* min sum |weight| with sum weight * vertex = x, by a primal simplex method.
 *
 * A column is a vertex times a sign or a phase, chosen as it enters. So every basis is feasible,
 * each step gives a bound, and one step may carry several weights through zero. Steps look only at
 * a small pool of vertices; a scan of them all refills it, and bounds the norm from below. */
#include "jsr/polytope/panels.h"
#include "jsr/polytope/programs.h"
#include "simulate/inlining.h"

#include <math.h>
#include <string.h>

enum { POOL_PER_WIDTH = 32, STEPS_PER_WIDTH = 80, REFINEMENTS = 3 };
static const double LEAST_GAIN = 1e-12;   /* of a column, to enter */
static const double LEAST_PIVOT = 1e-9;   /* beside the largest on offer */
static const double PERTURBATION = 1e-14; /* of the weights, against degenerate steps */
static const double SMALL_RESIDUAL = 1e-12;

typedef struct simplex {
    size_t width, stride;
    term *basis;     /* each of modulus 1 */
    double *inverse; /* of the basis, by columns `stride` apart */
    double *weights, *dual;
    double *column, *direction, *ratios, *residual;
    panel_list pool;
    double *pool_panels;
    uint32_t *pool_vertices;
    size_t pool_capacity;
    double operations;
} simplex;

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

static void start_from_frame(const hull *h, simplex *s, const double *x) {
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
    for (size_t i = 0; i < s->stride; i += 4) {
        double sums[4] = {0};
        for (size_t j = 0; j < s->width; j++)
            for (size_t k = 0; k < 4; k++)
                sums[k] += x[j] * s->inverse[j * s->stride + i + k];
        memcpy(solution + i, sums, sizeof sums);
    }
}

static void negate_basic(simplex *s, size_t row) {
    for (size_t j = 0; j < s->width; j++) {
        double *entry = s->inverse + j * s->stride + row;
        s->dual[j] -= 2 * *entry;
        *entry = -*entry;
    }
    s->basis[row].real = -s->basis[row].real;
    s->basis[row].imaginary = -s->basis[row].imaginary;
    s->weights[row] = -s->weights[row];
    s->direction[row] = -s->direction[row];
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

/* Brings the column into the basis, if that lowers the norm. */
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
    s->weights[row] = step;
    for (size_t i = 0; i < width; i++) {
        if (s->weights[i] < 0)
            negate_basic(s, i);
        if (s->weights[i] < PERTURBATION)
            s->weights[i] = PERTURBATION * (1 + (double)((i * 37 + entering.vertex) % 61) / 61);
    }
    return true;
}

/* Columns of one vertex merge into a term of smaller modulus. Returns the sum of the moduli. */
static double collect_terms(const simplex *s, combination *found) {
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

/* The inverse drifts, so the combination is measured against the point itself, and refined. */
static void measure(const hull *h, simplex *s, const double *x, combination *found) {
    for (int round = 0;; round++) {
        double sum = collect_terms(s, found), left = 0;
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
    for (size_t i = 0; i < s->width; i++)
        if (s->weights[i] < 0)
            negate_basic(s, i);
}

/* ---- Pricing ---- */

static void add_to_pool(const hull *h, simplex *s, size_t vertex) {
    if (s->pool.count == s->pool_capacity)
        s->pool.count = 0;
    s->pool_vertices[s->pool.count] = (uint32_t)vertex;
    panels_append(s->pool_panels, s->width, s->pool.count++, hull_vertex(h, vertex));
}

static scored_point price(simplex *s, const panel_list *list, size_t first, size_t step,
                          const double *y) {
    s->operations += (double)(list->count * (s->width * (list->is_complex ? 2 : 1) + 4) / step);
    return panels_best(list, first, step, y);
}

/* Finds the best of all vertices. The best of each of several shares joins the pool, if it scores
 * above `least`: nearly as good as the best few of all, and it needs no sorting. */
static scored_point scan(const hull *h, simplex *s, const panel_list *all, const double *y,
                         double least) {
    size_t shares = 2 * s->width;
    scored_point best = {0, 0};
    for (size_t share = 0; share < shares && share * PANEL < h->count; share++) {
        scored_point found = price(s, all, share, shares, y);
        if (found.score > least)
            add_to_pool(h, s, found.index);
        if (found.score > best.score)
            best = found;
    }
    return best;
}

static double weight_sum(const simplex *s) {
    double sum = 0;
    for (size_t i = 0; i < s->width; i++)
        sum += s->weights[i];
    return sum;
}

/* Steps until the question is answered, or no column helps. */
static void descend(const hull *h, simplex *s, const panel_list *all, norm_question asked,
                    combination *found) {
    bool uses_pool = h->count > 8 * s->width;
    double lower = 0;
    for (size_t step = 0; step < STEPS_PER_WIDTH * s->width; step++) {
        double value = weight_sum(s);
        bool merges = all->is_complex && step % 4 == 0 && value < 1.1 * asked.inside;
        double upper = merges ? collect_terms(s, found) : value;
        if (upper <= asked.inside) {
            measure(h, s, asked.point, found);
            if (found->norm <= asked.inside)
                return;
        }
        scored_point best = {0, 0};
        if (uses_pool && s->pool.count > 0) {
            best = price(s, &s->pool, 0, 1, s->dual);
            best.index = s->pool_vertices[best.index];
        }
        /* Phases never run out, so a pool of ellipses is left once it has little more to give. */
        bool is_spent =
            best.score <= 1 + LEAST_GAIN || is_settled_outside(asked, value / best.score, value);
        if (is_spent) {
            best =
                uses_pool ? scan(h, s, all, s->dual, 1 + LEAST_GAIN) : price(s, all, 0, 1, s->dual);
            lower = value / best.score > lower ? value / best.score : lower;
        }
        if (is_settled_outside(asked, lower, upper) || !(best.score > 1 + LEAST_GAIN) ||
            !enter(h, s, facing(h, best.index, s->dual)))
            break;
    }
    measure(h, s, asked.point, found);
}

double symmetric_norm(const hull *h, simplex *s, norm_question asked, combination *found) {
    panel_list all = {h->panels, h->size, h->count, s->pool.is_complex};
    s->operations = 0;
    s->pool.count = 0;
    start_from_frame(h, s, asked.point);
    for (size_t k = 0; k < found->count; k++)
        add_to_pool(h, s, found->terms[k].vertex);
    if (found->count == 0) {
        /* Points near the boundary are mostly near a vertex, and this one step settles them. */
        panel_list directions = all;
        directions.scales = h->inverse_lengths;
        enter(h, s, facing(h, scan(h, s, &directions, asked.point, 0).index, asked.point));
    }
    descend(h, s, &all, asked, found);
    return s->operations;
}
