#include "sdp/map.h"

#include "algebra/arrays.h"

#include <cblas.h>
#include <string.h>

void unpack_unknown(const sdp_layout *layout, size_t unknown, const double *vector, double *x) {
    size_t n = layout->sizes[unknown];
    const double *y = vector + layout->first[unknown];
    for (size_t a = 0; a < n; a++) {
        for (size_t b = 0; b <= a; b++)
            x[a * n + b] = x[b * n + a] = *y++;
        x[a * n + a] *= 2;
    }
}

void unpack_swaps(const sdp_map *map, const double *vector, double *free_matrix) {
    size_t n = map->constraint.size;
    memset(free_matrix, 0, n * n * sizeof *free_matrix);
    for (size_t k = 0; k < map->constraint.swap_count; k++) {
        const sdp_swap *swap = map->constraint.swaps + k;
        free_matrix[swap->plus[0] * n + swap->plus[1]] += 2 * vector[map->first_swap + k];
        free_matrix[swap->minus[0] * n + swap->minus[1]] -= 2 * vector[map->first_swap + k];
    }
    symmetrize(n, free_matrix);
}

void map_apply(const sdp_layout *layout, const sdp_map *map, const double *vector, double *image) {
    const sdp_constraint *c = &map->constraint;
    size_t n = c->size;
    double *x = layout->scratch[0], *half = layout->scratch[1];
    for (size_t k = 0; k < n * n; k++)
        image[k] = map->margin ? -vector[layout->shared - 1] * map->margin[k] : 0;
    for (const sdp_term *term = c->terms; term < c->terms + c->term_count; term++) {
        size_t rows = layout->sizes[term->unknown];
        unpack_unknown(layout, term->unknown, vector, x);
        product_nn(rows, n, rows, term->weight, x, term->right, 0, half);
        product_tn(n, n, rows, 1, term->left, half, 1, image);
    }
    if (c->swap_count) {
        unpack_swaps(map, vector, x);
        product_nn(n, n, n, 1, x, c->basis, 0, half);
        product_tn(n, n, n, 1, c->basis, half, 1, image);
    }
    symmetrize(n, image);
}

void map_apply_swap(const sdp_map *map, size_t swap, double *image) {
    const sdp_constraint *c = &map->constraint;
    size_t n = c->size;
    const sdp_swap *s = c->swaps + swap;
    const double *p = c->basis + s->plus[0] * n, *q = c->basis + s->plus[1] * n;
    const double *u = c->basis + s->minus[0] * n, *v = c->basis + s->minus[1] * n;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            image[i * n + j] = (p[i] * q[j] + q[i] * p[j]) - (u[i] * v[j] + v[i] * u[j]);
}

void map_add_adjoint(const sdp_layout *layout, const sdp_map *map, const double *q, double *shared,
                     double *swaps) {
    const sdp_constraint *c = &map->constraint;
    size_t n = c->size;
    double *full = layout->scratch[0], *half = layout->scratch[1];
    if (map->margin)
        shared[layout->shared - 1] -= cblas_ddot((int)(n * n), map->margin, 1, q, 1);
    for (const sdp_term *term = c->terms; term < c->terms + c->term_count; term++) {
        size_t rows = layout->sizes[term->unknown];
        product_nn(rows, n, n, term->weight, term->left, q, 0, half);
        product_nt(rows, rows, n, 1, half, term->right, 0, full);
        double *y = shared + layout->first[term->unknown];
        for (size_t a = 0; a < rows; a++)
            for (size_t b = 0; b <= a; b++)
                *y++ += full[a * rows + b] + full[b * rows + a];
    }
    if (!c->swap_count)
        return;
    product_nn(n, n, n, 2, c->basis, q, 0, half);
    product_nt(n, n, n, 1, half, c->basis, 0, full);
    for (size_t k = 0; k < c->swap_count; k++) {
        const sdp_swap *s = c->swaps + k;
        swaps[k] += full[s->plus[0] * n + s->plus[1]] - full[s->minus[0] * n + s->minus[1]];
    }
}

sdp_map map_blank_copy(job *job, const sdp_layout *layout, const sdp_map *map) {
    sdp_map blank = *map;
    size_t n = map->constraint.size, count = map->constraint.term_count;
    sdp_term *terms = job_copy(job, map->constraint.terms, count, sizeof *terms);
    for (sdp_term *term = terms; term < terms + count; term++) {
        size_t entries = layout->sizes[term->unknown] * n;
        bool is_congruence = term->left == term->right;
        term->left = NEW(job, double, entries);
        term->right = is_congruence ? term->left : NEW(job, double, entries);
    }
    blank.constraint.terms = terms;
    blank.constraint.basis = map->constraint.swap_count ? NEW(job, double, n *n) : nullptr;
    blank.margin = map->margin ? NEW(job, double, n *n) : nullptr;
    return blank;
}

/* The original's margin is the identity. */
void map_transform(const sdp_layout *layout, const sdp_map *map, const double *g, sdp_map *blank) {
    size_t n = map->constraint.size;
    for (size_t k = 0; k < map->constraint.term_count; k++) {
        const sdp_term *from = map->constraint.terms + k, *to = blank->constraint.terms + k;
        size_t rows = layout->sizes[from->unknown];
        product_nt(rows, n, n, 1, from->left, g, 0, (double *)to->left);
        if (to->right != to->left)
            product_nt(rows, n, n, 1, from->right, g, 0, (double *)to->right);
    }
    if (map->constraint.swap_count)
        product_nt(n, n, n, 1, map->constraint.basis, g, 0, (double *)blank->constraint.basis);
    if (map->margin)
        product_nt(n, n, n, 1, g, g, 0, (double *)blank->margin);
}
