/* min sum weight with sum weight * vertex >= x, by the simplex method on its dual:
 * max y'x with y >= 0 and y'vertex <= 1.
 *
 * The tableau has a row only for each vertex that some y has violated, and a column for each
 * coordinate. So a step costs (few vertices) x (dimension), however large the other one is. */
#include "jsr/polytope/panels.h"
#include "jsr/polytope/programs.h"
#include "simulate/inlining.h"

#include <math.h>
#include <string.h>

static const double LEAST_GAIN = 1e-14, LEAST_PIVOT = 1e-10, PERTURBATION = 1e-13;
enum { STEPS_PER_ROW = 30, MOST_ROUNDS = 200 };

/* Row r says: variable[r] + sum entry[r][c] * (the variable of column c) = entry[r][size]. Row 0 is
 * the objective. A variable below `size` is a coordinate of y, and the others are vertices' slacks.
 */
typedef struct tableau {
    size_t size, rows;
    double *entries;
    size_t *row_variable, *column_variable;
    double operations;
} tableau;

static double *row_of(const tableau *t, size_t row) { return t->entries + row * (t->size + 1); }

EVERY_WIDTH static void pivot(tableau *t, size_t row, size_t column) {
    double *pivot_row = row_of(t, row), reciprocal = 1 / pivot_row[column];
    pivot_row[column] = 1;
    for (size_t c = 0; c <= t->size; c++)
        pivot_row[c] *= reciprocal;
    for (size_t r = 0; r < t->rows; r++) {
        double *other = row_of(t, r), factor = other[column];
        if (r == row || factor == 0)
            continue;
        other[column] = 0;
        add_multiple(t->size + 1, -factor, pivot_row, other);
    }
    size_t leaving = t->row_variable[row];
    t->row_variable[row] = t->column_variable[column];
    t->column_variable[column] = leaving;
    t->operations += (double)(2 * t->rows * (t->size + 20));
}

/* 0 if there is none. Ties go to the larger pivot. */
static size_t limiting_row(const tableau *t, size_t column) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t r = 1; r < t->rows; r++) {
        const double *row = row_of(t, r);
        double ratio = (fmax(row[t->size], 0) + LEAST_GAIN) / row[column];
        if (row[column] > LEAST_PIVOT && ratio < least) {
            least = ratio;
            best = r;
        }
    }
    return best;
}

/* Solves the program of the listed vertices alone. */
static void solve(tableau *t, const hull *h, const uint32_t *listed, const double *x) {
    for (size_t c = 0; c < t->size; c++) {
        t->entries[c] = -x[c];
        t->column_variable[c] = c;
    }
    for (size_t r = 1; r < t->rows; r++) {
        memcpy(row_of(t, r), hull_vertex(h, listed[r - 1]), t->size * sizeof *x);
        row_of(t, r)[t->size] = 1 + PERTURBATION * (double)(r * 37 % 61);
        t->row_variable[r] = t->size + listed[r - 1];
    }
    for (size_t step = 0; step < STEPS_PER_ROW * t->rows; step++) {
        size_t column = 0;
        for (size_t c = 1; c < t->size; c++)
            column = t->entries[c] < t->entries[column] ? c : column;
        size_t row = t->entries[column] < -LEAST_GAIN ? limiting_row(t, column) : 0;
        if (row == 0)
            return;
        pivot(t, row, column);
    }
}

/* The frame's vector of ones covers whatever the terms leave. */
static void measure(const hull *h, const double *x, double *left, combination *found) {
    memcpy(left, x, h->size * sizeof *x);
    double sum = 0, deficit = 0;
    for (size_t k = 0; k < found->count; k++) {
        add_multiple(h->size, -found->terms[k].real, hull_vertex(h, found->terms[k].vertex), left);
        sum += found->terms[k].real;
    }
    for (size_t i = 0; i < h->size; i++)
        deficit = left[i] > deficit ? left[i] : deficit;
    found->norm = isfinite(sum) ? sum + deficit : INFINITY;
}

static void read_solution(const tableau *t, combination *found, double *y) {
    found->count = 0;
    for (size_t c = 0; c < t->size; c++)
        if (t->column_variable[c] >= t->size && t->entries[c] > 0)
            found->terms[found->count++] =
                (term){(uint32_t)(t->column_variable[c] - t->size), false, t->entries[c]};
    memset(y, 0, t->size * sizeof *y);
    for (size_t r = 1; r < t->rows; r++)
        if (t->row_variable[r] < t->size)
            y[t->row_variable[r]] = fmax(row_of(t, r)[t->size], 0);
}

/* Lists the vertices that y violates most, one from each share, and returns the highest score. */
static double list_violated(const hull *h, const double *y, double least, uint32_t *listed,
                            size_t *count) {
    panel_list all = {h->panels, h->size, h->count};
    size_t shares = 2 * h->size;
    double highest = 0;
    for (size_t share = 0; share < shares && share * PANEL < h->count; share++) {
        scored_point best = panels_best(&all, share, shares, y);
        if (best.score > least && *count < h->count)
            listed[(*count)++] = (uint32_t)best.index;
        highest = fmax(highest, best.score);
    }
    return highest;
}

/* A small hull is listed whole. */
static size_t first_list(const hull *h, const double *x, const combination *hint,
                         uint32_t *listed) {
    size_t count = 0;
    if (h->count <= 4 * h->size + 64) {
        for (; count < h->count; count++)
            listed[count] = (uint32_t)count;
        return count;
    }
    listed[count++] = 0;
    for (size_t k = 0; k < hint->count; k++)
        listed[count++] = hint->terms[k].vertex;
    list_violated(h, x, 0, listed, &count);
    return count;
}

double monotone_norm(job *job, const hull *h, norm_question asked, combination *found) {
    job_mark_t mark = job_mark(job);
    size_t size = h->size;
    uint32_t *listed = NEW(job, uint32_t, h->count);
    double *y = NEW(job, double, size), *left = NEW(job, double, size);
    size_t count = first_list(h, asked.point, found, listed);
    tableau t = {size, .column_variable = NEW(job, size_t, size), .operations = 5000};
    for (size_t round = 0; round < MOST_ROUNDS && t.rows <= count; round++) {
        job_mark_t round_mark = job_mark(job);
        t.rows = count + 1;
        t.entries = NEW(job, double, t.rows *(size + 1));
        t.row_variable = NEW(job, size_t, t.rows);
        solve(&t, h, listed, asked.point);
        read_solution(&t, found, y);
        job_release(job, round_mark);
        measure(h, asked.point, left, found);
        if (found->norm <= asked.inside)
            break;
        t.operations += (double)(h->count * (size + 4));
        double highest = list_violated(h, y, 1 + 100 * PERTURBATION, listed, &count);
        if (is_settled_outside(asked, dot(size, y, asked.point) / highest, found->norm))
            break;
    }
    job_release(job, mark);
    return t.operations;
}
