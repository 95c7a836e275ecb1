#include "sdp/schur.h"

#include "algebra/arrays.h"

#include <cblas.h>
#include <string.h>

enum { BATCH = 64 }; /* Kronecker products that are summed in one pass over M */

struct schur {
    const sdp_layout *layout;
    const sdp_map *maps;
    size_t count;
    const double *trace;
    double *sum, *factor;  /* lower triangles */
    double *solved_trace;  /* M^-1 trace */
    double **swap_factors; /* for each map, the L of its swaps' own block L L' */
    double **couplings;    /* and L^-1 (their rows of M under the shared variables) */
    double *swap_block, *image;
    double *firsts, *seconds; /* the batch's factors */
    size_t batched;
};

schur *schur_new(job *job, const sdp_layout *layout, const sdp_map *maps, size_t count,
                 const double *trace) {
    size_t m = layout->shared, most_swaps = 0, widest_unknown = 0;
    schur *s = NEW(job, schur, 1);
    *s = (schur){layout, maps, count, trace};
    s->sum = NEW(job, double, m *m);
    s->factor = NEW(job, double, m *m);
    s->solved_trace = NEW(job, double, m);
    s->swap_factors = NEW(job, double *, count);
    s->couplings = NEW(job, double *, count);
    for (size_t c = 0; c < count; c++) {
        size_t swaps = maps[c].constraint.swap_count;
        if (!swaps)
            continue;
        s->swap_factors[c] = NEW(job, double, swaps *swaps);
        s->couplings[c] = NEW(job, double, swaps *m);
        most_swaps = swaps > most_swaps ? swaps : most_swaps;
    }
    for (size_t j = 0; j < layout->unknown_count; j++)
        widest_unknown = layout->sizes[j] > widest_unknown ? layout->sizes[j] : widest_unknown;
    s->swap_block = NEW(job, double, most_swaps *most_swaps);
    s->image = NEW(job, double, layout->widest * layout->widest);
    s->firsts = NEW(job, double, BATCH * widest_unknown * widest_unknown);
    s->seconds = NEW(job, double, BATCH * widest_unknown * widest_unknown);
    return s;
}

/* Entry (ab, cd) of block (i, j) gains U_cd + U_dc, where U sums P_a' Q_b + P_b' Q_a over the
 * batch's pairs (P, Q), and P_a is a row of P. */
static void flush_batch(schur *s, size_t i, size_t j) {
    const sdp_layout *layout = s->layout;
    size_t rows = layout->sizes[i], columns = layout->sizes[j];
    int stride = (int)(rows * columns);
    double *u = s->image;
    for (size_t a = 0; a < rows && s->batched; a++)
        for (size_t b = 0; b <= a; b++) {
            int n = (int)(i == j ? a + 1 : columns); /* the rest is above the diagonal */
            cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, (int)s->batched, 1,
                        s->firsts + a * columns, stride, s->seconds + b * columns, stride, 0, u, n);
            cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, (int)s->batched, 1,
                        s->firsts + b * columns, stride, s->seconds + a * columns, stride, 1, u, n);
            double *entry =
                s->sum + (layout->first[i] + triangle(a) + b) * layout->shared + layout->first[j];
            for (int c = 0; c < n; c++)
                for (int d = 0; d <= c; d++)
                    *entry++ += u[c * n + d] + u[d * n + c];
        }
    s->batched = 0;
}

/* P = weight k.left l.left' and Q = k.right l.right'. */
static void batch_pair(schur *s, size_t size, double weight, sdp_term k, sdp_term l) {
    size_t rows = s->layout->sizes[k.unknown], columns = s->layout->sizes[l.unknown];
    size_t at = s->batched++ * rows * columns;
    product_nt(rows, columns, size, weight * k.weight, k.left, l.left, 0, s->firsts + at);
    product_nt(rows, columns, size, l.weight, k.right, l.right, 0, s->seconds + at);
    if (s->batched == BATCH)
        flush_batch(s, k.unknown, l.unknown);
}

static void batch_constraint(schur *s, const sdp_constraint *c, size_t i, size_t j) {
    const sdp_term *end = c->terms + c->term_count;
    for (const sdp_term *k = c->terms; k < end; k++)
        for (const sdp_term *l = c->terms; l < end && k->unknown == i; l++) {
            if (l->unknown != j)
                continue;
            bool coincide = k->left == k->right || l->left == l->right;
            batch_pair(s, c->size, coincide ? 1 : 0.5, *k, *l);
            if (!coincide)
                batch_pair(s, c->size, 0.5, *k, (sdp_term){j, l->weight, l->right, l->left});
        }
}

/* Near a degenerate optimum M is singular to rounding. Raising its diagonal a little only damps the
 * step along the optimal face. */
static bool factor_damped(job *job, size_t n, const double *a, double *factor) {
    double damping = 2e-15;
    for (int attempt = 0; attempt < 6 && job_time_left(job) > 0; attempt++, damping *= 50) {
        memcpy(factor, a, n * n * sizeof *a);
        for (size_t i = 0; i < n; i++)
            factor[i * n + i] *= 1 + damping;
        if (cholesky_lower(n, factor))
            return true;
    }
    return false;
}

static bool eliminate_swaps(job *job, schur *s, size_t c) {
    const sdp_map *map = s->maps + c;
    size_t m = s->layout->shared, swaps = map->constraint.swap_count;
    double *coupling = s->couplings[c];
    memset(coupling, 0, swaps * m * sizeof *coupling);
    memset(s->swap_block, 0, swaps * swaps * sizeof *s->swap_block);
    for (size_t k = 0; k < swaps; k++) {
        map_apply_swap(map, k, s->image);
        map_add_adjoint(s->layout, map, s->image, coupling + k * m, s->swap_block + k * swaps);
    }
    if (!factor_damped(job, swaps, s->swap_block, s->swap_factors[c]))
        return false;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)swaps,
                (int)m, 1, s->swap_factors[c], (int)swaps, coupling, (int)m);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)m, (int)swaps, -1, coupling, (int)m, 1,
                s->sum, (int)m);
    return true;
}

/* Scaling all unknowns at once hardly changes an active constraint, so M is nearly singular that
 * way. A multiple of trace trace' mends it, and changes no step. */
static void add_trace_penalty(schur *s) {
    size_t m = s->layout->shared;
    double diagonal = 0, weight = 0;
    for (size_t i = 0; i < m; i++) {
        diagonal += s->trace[i] * s->sum[i * m + i];
        weight += s->trace[i];
    }
    for (size_t i = 0; i < m; i++)
        if (s->trace[i] != 0)
            cblas_daxpy((int)i + 1, s->trace[i] * diagonal / (weight * weight), s->trace, 1,
                        s->sum + i * m, 1);
}

static void solve_lower(size_t n, const double *factor, CBLAS_TRANSPOSE transpose, double *x) {
    cblas_dtrsv(CblasRowMajor, CblasLower, transpose, CblasNonUnit, (int)n, factor, (int)n, x, 1);
}

static void solve_shared(const schur *s, double *x) {
    solve_lower(s->layout->shared, s->factor, CblasNoTrans, x);
    solve_lower(s->layout->shared, s->factor, CblasTrans, x);
}

bool schur_factor(job *job, schur *s) {
    size_t m = s->layout->shared;
    s->batched = 0;
    memset(s->sum, 0, m * m * sizeof *s->sum);
    for (size_t i = 0; i < s->layout->unknown_count; i++)
        for (size_t j = 0; j <= i; j++) {
            for (size_t c = 0; c < s->count; c++) {
                if (c % BATCH == BATCH - 1 && job_time_left(job) == 0)
                    return false;
                batch_constraint(s, &s->maps[c].constraint, i, j);
            }
            flush_batch(s, i, j);
        }
    double *margin_row = s->sum + (m - 1) * m;
    for (const sdp_map *map = s->maps; map < s->maps + s->count; map++)
        if (map->margin)
            map_add_adjoint(s->layout, map, map->margin, margin_row, s->swap_block);
    cblas_dscal((int)m, -1, margin_row, 1);
    add_trace_penalty(s);
    for (size_t c = 0; c < s->count; c++)
        if (s->maps[c].constraint.swap_count && !eliminate_swaps(job, s, c))
            return false;
    if (!factor_damped(job, m, s->sum, s->factor))
        return false;
    memcpy(s->solved_trace, s->trace, m * sizeof *s->trace);
    solve_shared(s, s->solved_trace);
    return true;
}

double schur_solve(const schur *s, double *vector) {
    int m = (int)s->layout->shared;
    for (size_t c = 0; c < s->count; c++) {
        size_t swaps = s->maps[c].constraint.swap_count;
        if (!swaps)
            continue;
        double *own = vector + s->maps[c].first_swap;
        solve_lower(swaps, s->swap_factors[c], CblasNoTrans, own);
        cblas_dgemv(CblasRowMajor, CblasTrans, (int)swaps, m, -1, s->couplings[c], m, own, 1, 1,
                    vector, 1);
    }
    solve_shared(s, vector);
    double multiplier =
        cblas_ddot(m, s->trace, 1, vector, 1) / cblas_ddot(m, s->trace, 1, s->solved_trace, 1);
    cblas_daxpy(m, -multiplier, s->solved_trace, 1, vector, 1);
    for (size_t c = 0; c < s->count; c++) {
        size_t swaps = s->maps[c].constraint.swap_count;
        if (!swaps)
            continue;
        double *own = vector + s->maps[c].first_swap;
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)swaps, m, -1, s->couplings[c], m, vector, 1,
                    1, own, 1);
        solve_lower(swaps, s->swap_factors[c], CblasTrans, own);
    }
    return multiplier;
}
