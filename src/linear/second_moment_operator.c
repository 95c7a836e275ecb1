#include "linear/second_moment_operator.h"

#include "algebra/arrays.h"
#include "base/inlining.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { AHEAD = 8 };
static const double DENSE_SHARE = 0.12; /* of entries, from which a dense product is faster */

void form_unpack(size_t size, const double *packed, double *square) {
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            square[i * size + j] = square[j * size + i] = *packed++;
}

/* packed += factor (square + square') */
void form_add_symmetrized(size_t size, double factor, const double *square, double *packed) {
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            *packed++ += factor * (square[i * size + j] + square[j * size + i]);
}

void form_at_node(const moment_operator *op, const double *forms, size_t node, double *square) {
    const double *own = forms + node * op->packed, *common = forms + op->residual_length;
    for (size_t i = 0, n = op->size; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            square[i * n + j] = square[j * n + i] = *own++ + *common++;
}

void mix_forms(const moment_operator *op, const matrix *chain, const double *in, double *out) {
    if (!chain->column) {
        product_nn(op->nodes, op->packed, op->nodes, 1, chain->entries, in, 0, out);
        return;
    }
    memset(out, 0, op->residual_length * sizeof *out);
    for (size_t s = 0; s < op->nodes; s++)
        for (size_t k = chain->row_start[s]; k < chain->row_start[s + 1]; k++)
            cblas_daxpy((int)op->packed, matrix_doubles(chain)[k],
                        in + chain->column[k] * op->packed, 1, out + s * op->packed, 1);
}

/* ---- Setting up ---- */

static void set_chain(moment_operator *op, const jump_system *system) {
    const double *probability = matrix_doubles(system->probability);
    matrix_builder *chain =
        builder_new(system->probability->algebra, op->nodes, op->nodes, system->outcomes);
    op->leak = NEW(op->job, double, op->nodes);
    for (size_t s = 0, o = 0; s < op->nodes; s++) {
        double total = 0;
        for (; o < system->outcomes && system->from[o] == s; o++) {
            *(double *)builder_entry(chain, system->to[o]) += probability[o];
            total += probability[o];
        }
        builder_end_row(chain);
        op->leak[s] = op->is_transient ? 1 - total : 0;
    }
    op->chain = matrix_compress(builder_finish(chain));
    if ((double)matrix_stored(op->chain) > DENSE_SHARE * (double)op->nodes * (double)op->nodes)
        op->chain = matrix_dense(op->chain);
}

static bool moves(const jump_system *system, size_t outcome) {
    for (size_t k = 0; k < system->rank; k++) {
        const matrix *left = system->left[k];
        for (size_t at = matrix_begin(left, outcome); at < matrix_begin(left, outcome + 1); at++)
            if (matrix_doubles(left)[at] != 0)
                return true;
    }
    return false;
}

static void copy_rows(matrix *const *factors, size_t rank, size_t outcome, double *rows) {
    for (size_t k = 0; k < rank; k++) {
        const matrix *m = factors[k];
        for (size_t at = matrix_begin(m, outcome); at < matrix_begin(m, outcome + 1); at++)
            rows[k * m->columns + matrix_column(m, outcome, at)] = matrix_doubles(m)[at];
    }
}

/* Leaves in `rows_by_from` the left factors, times their probabilities. */
static void set_factors(moment_operator *op, const jump_system *system) {
    job *job = op->job;
    op->first_to = NEW(job, size_t, op->nodes + 1);
    op->first_from = NEW(job, size_t, op->nodes + 1);
    for (size_t o = 0; o < system->outcomes; o++)
        if (moves(system, o)) {
            op->first_to[system->to[o] + 1]++;
            op->first_from[system->from[o] + 1]++;
        }
    size_t widest = 0;
    for (size_t s = 0; s < op->nodes; s++) {
        widest = op->first_to[s + 1] > widest ? op->first_to[s + 1] : widest;
        op->first_to[s + 1] += op->first_to[s];
        op->first_from[s + 1] += op->first_from[s];
    }
    size_t count = op->first_to[op->nodes], width = op->rank * op->size;
    op->left = NEW(job, double, count *width);
    op->right = NEW(job, double, count *width);
    op->rows_by_from = NEW(job, double, count *width);
    op->rows_by_to = NEW(job, double, widest *width);
    op->probability = NEW(job, double, count);
    op->place_by_from = NEW(job, size_t, count);
    size_t *unfilled = job_copy(job, op->first_to, op->nodes, sizeof(size_t));
    for (size_t o = 0, place = 0; o < system->outcomes; o++) {
        if (!moves(system, o))
            continue;
        size_t at = unfilled[system->to[o]]++;
        op->place_by_from[at] = place;
        op->probability[at] = matrix_doubles(system->probability)[o];
        copy_rows(system->left, op->rank, o, op->left + at * width);
        copy_rows(system->right, op->rank, o, op->right + place * width);
        for (size_t i = 0; i < width; i++)
            op->rows_by_from[place * width + i] = op->probability[at] * op->left[at * width + i];
        place++;
    }
}

static double dot(size_t n, const double *a, const double *b) {
    return cblas_ddot((int)n, a, 1, b, 1);
}

static void set_means(moment_operator *op) {
    size_t n = op->size, width = op->rank * n;
    double *square_size = NEW(op->job, double, op->first_to[op->nodes]);
    for (size_t at = 0; at < op->first_to[op->nodes]; at++) {
        const double *left = op->left + at * width;
        const double *right = op->right + op->place_by_from[at] * width;
        square_size[op->place_by_from[at]] =
            op->probability[at] * dot(width, left, left) * dot(width, right, right);
    }
    op->node_means = NEW(op->job, double, op->nodes * n * n);
    for (size_t s = 0; s < op->nodes; s++) {
        size_t first = op->first_from[s], count = op->first_from[s + 1] - first;
        double *mean = op->node_means + s * n * n, total = 0;
        product_tn(n, n, count * op->rank, 1, op->rows_by_from + first * width,
                   op->right + first * width, 0, mean);
        for (size_t i = 0; i < n; i++)
            mean[i * n + i] += (1 - op->leak[s]) * op->decay[i];
        for (size_t i = 0; i < count; i++)
            total += square_size[first + i];
        double rate = sqrt(total) + fabs(op->decay[cblas_idamax((int)n, op->decay, 1)]);
        op->rate = rate <= op->rate ? op->rate : rate;
    }
}

static double uncancelled_rate(const jump_system *system) {
    double largest = 0, total = 0;
    for (size_t o = 0; system->uncancelled && o < system->outcomes; o++) {
        double size = matrix_row_length(system->left[0], o) * system->uncancelled[o];
        total = o && system->from[o] == system->from[o - 1] ? total : 0;
        total += matrix_doubles(system->probability)[o] * size * size;
        largest = fmax(largest, total);
    }
    return sqrt(largest);
}

moment_operator *moment_operator_of(const jump_system *system) {
    job *job = system->probability->algebra.job;
    size_t n = system->size, packed = packed_length(n), nodes = system->nodes;
    moment_operator *op = NEW(job, moment_operator, 1);
    *op = (moment_operator){job,
                            n,
                            nodes,
                            packed,
                            nodes * packed,
                            (nodes + 1) * packed,
                            system->is_transient,
                            system->rank,
                            .decay = matrix_doubles(system->decay),
                            .square = NEW(job, double, n *n),
                            .mixed = NEW(job, double, nodes *packed)};
    op->decays = cblas_dasum((int)n, op->decay, 1) != 0;
    set_chain(op, system);
    set_factors(op, system);
    set_means(op);
    op->uncancelled_rate = fmax(op->rate, uncancelled_rate(system));
    op->work = 2e4 + 2 * (double)(op->first_to[nodes] * op->rank) * (double)n * (double)(n + 20) +
               (double)packed * (double)(matrix_stored(op->chain) + 100 * nodes);
    return op;
}

/* ---- Applying ---- */

/* With w = X u for each left factor u, and E = I - step diag(decay), the factors' share of
 * (X - M'XM) / step is H + H', where H sums v (E w - step / 2 sum of (u' w_l) v_l)' over the terms
 * u v'. This puts the bracket, times the probability, beside each v. */
EVERY_WIDTH static void weigh_outcome(const moment_operator *op, double step, size_t at,
                                      const double *w) {
    size_t n = op->size, width = op->rank * n;
    const double *u = op->left + at * width;
    const double *restrict v = op->right + op->place_by_from[at] * width;
    double probability = op->probability[at];
    if (at + AHEAD < op->first_to[op->nodes]) /* the rows by `from` are far apart */
        for (size_t i = 0, ahead = op->place_by_from[at + AHEAD] * width; i < width; i += 8) {
            __builtin_prefetch(op->right + ahead + i);
            __builtin_prefetch(op->rows_by_from + ahead + i, 1);
        }
    for (size_t k = 0; k < op->rank; k++) {
        double *restrict row = op->rows_by_from + op->place_by_from[at] * width + k * n;
        for (size_t i = 0; i < n; i++)
            row[i] = probability * (1 - step * op->decay[i]) * w[k * n + i];
        for (size_t l = 0; l < op->rank; l++) {
            double share = probability * step / 2 * dot(n, u + k * n, w + l * n);
            for (size_t i = 0; i < n; i++)
                row[i] -= share * v[l * n + i];
        }
    }
}

/* The share of the shift, the chain and the decay. */
static void start_residual(const moment_operator *op, double step, double shift,
                           const double *forms, size_t node, double *restrict out) {
    const double *own = forms + node * op->packed, *common = forms + op->residual_length;
    const double *next = op->mixed + node * op->packed, *d = op->decay;
    double leak = op->leak[node], per_step = 1 / step;
    for (size_t k = 0; k < op->packed; k++)
        out[k] = shift * (own[k] + common[k]) + (own[k] - next[k] + leak * common[k]) * per_step;
    for (size_t i = 0, k = 0; i < op->size && op->decays; i++)
        for (size_t j = 0; j <= i; j++, k++)
            out[k] += (d[i] + d[j] - step * d[i] * d[j]) * (next[k] + (1 - leak) * common[k]);
}

void moment_apply(const moment_operator *op, double step, double shift, const double *forms,
                  double *residual) {
    size_t n = op->size, width = op->rank * n;
    for (size_t t = 0; t < op->nodes; t++) {
        size_t first = op->first_to[t], count = op->first_to[t + 1] - first;
        form_at_node(op, forms, t, op->square);
        product_nn(count * op->rank, n, n, 1, op->left + first * width, op->square, 0,
                   op->rows_by_to);
        for (size_t i = 0; i < count; i++)
            weigh_outcome(op, step, first + i, op->rows_by_to + i * width);
    }
    mix_forms(op, op->chain, forms, op->mixed);
    for (size_t s = 0; s < op->nodes; s++) {
        size_t first = op->first_from[s], count = op->first_from[s + 1] - first;
        start_residual(op, step, shift, forms, s, residual + s * op->packed);
        product_tn(n, n, count * op->rank, 1, op->right + first * width,
                   op->rows_by_from + first * width, 0, op->square);
        form_add_symmetrized(n, 1, op->square, residual + s * op->packed);
    }
}
