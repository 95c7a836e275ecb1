/* min sum weight with sum weight * vertex >= x, by the simplex method on its dual:
 * max y'x with y >= 0 and y'vertex <= 1.
 *
 * The tableau has a row only for each vertex that some y has violated, and a column for each
 * coordinate. So a step costs (few vertices) x (dimension), however large the other one is. */
#include "base/inlining.h"
#include "jsr/polytope/panels.h"
#include "jsr/polytope/programs.h"

#include <math.h>
#include <string.h>

static const double LEAST_GAIN = 1e-14, LEAST_PIVOT = 1e-10, PERTURBATION = 1e-13;
static const double MOST_OPERATIONS = 1e9; /* for one norm, since it cannot be interrupted */
enum { STEPS_PER_ROW = 30, MOST_ROUNDS = 200 };

/* Row r says: variable[r] + sum entry[r][c] * (the variable of column c) = entry[r][size]. Row 0 is
 * the objective. A variable below `size` is a coordinate of y, and the others are vertices' slacks.
 */
typedef struct tableau {
    size_t size, rows;
    double *entries;
    size_t *row_variable, *column_variable;
    uint32_t *listed; /* the vertex of each row but the first */
    bool *is_basic;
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

/* The tableau of y = 0, for the listed vertices alone. Slack r is the variable `size + r`. */
static void load(tableau *t, const hull *h, const double *x) {
    for (size_t c = 0; c < t->size; c++) {
        t->entries[c] = -x[c];
        t->column_variable[c] = c;
    }
    for (size_t r = 1; r < t->rows; r++) {
        memcpy(row_of(t, r), hull_vertex(h, t->listed[r - 1]), t->size * sizeof *x);
        row_of(t, r)[t->size] = 1 + PERTURBATION * (double)(r * 37 % 61);
        t->row_variable[r] = t->size + r;
    }
}

/* Reaches the same basis from a fresh tableau, by the largest pivots. */
static void reload(tableau *t, const hull *h, const double *x) {
    memset(t->is_basic, 0, (t->size + t->rows) * sizeof *t->is_basic);
    for (size_t r = 1; r < t->rows; r++)
        t->is_basic[t->row_variable[r]] = true;
    load(t, h, x);
    while (true) {
        size_t row = 0, column = 0;
        double largest = 0;
        for (size_t r = 1; r < t->rows; r++)
            for (size_t c = 0; !t->is_basic[t->row_variable[r]] && c < t->size; c++)
                if (t->is_basic[t->column_variable[c]] && fabs(row_of(t, r)[c]) > largest) {
                    largest = fabs(row_of(t, r)[c]);
                    row = r;
                    column = c;
                }
        if (row == 0)
            return;
        pivot(t, row, column);
    }
}

static void solve(tableau *t, const hull *h, const double *x, pace pace) {
    load(t, h, x);
    for (size_t step = 0; step < STEPS_PER_ROW * t->rows; step++) {
        size_t column = 0;
        for (size_t c = 1; c < t->size; c++)
            column = t->entries[c] < t->entries[column] ? c : column;
        size_t row = t->entries[column] < -LEAST_GAIN ? limiting_row(t, column) : 0;
        if (row == 0 || t->operations > MOST_OPERATIONS)
            return;
        pivot(t, row, column);
        if (pace == CAREFUL)
            reload(t, h, x);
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
                (term){t->listed[t->column_variable[c] - t->size - 1], false, t->entries[c]};
    memset(y, 0, t->size * sizeof *y);
    for (size_t r = 1; r < t->rows; r++)
        if (t->row_variable[r] < t->size)
            y[t->row_variable[r]] = fmax(row_of(t, r)[t->size], 0);
}

static bool is_listed(const uint32_t *listed, size_t count, size_t vertex) {
    for (size_t k = 0; k < count; k++)
        if (listed[k] == vertex)
            return true;
    return false;
}

/* Lists the vertices that y violates most, one from each share, and returns the highest score. */
static double list_violated(const hull *h, const double *y, double least, uint32_t *listed,
                            size_t *count) {
    panel_list all = {h->panels, h->size, h->count};
    size_t shares = 2 * h->size;
    double highest = 0;
    for (size_t share = 0; share < shares && share * PANEL < h->count; share++) {
        scored_point best = panels_best(&all, share, shares, y);
        if (best.score > least && !is_listed(listed, *count, best.index))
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
        if (hint->terms[k].vertex != 0)
            listed[count++] = hint->terms[k].vertex;
    list_violated(h, x, 0, listed, &count);
    return count;
}

/* Lists more vertices until the question is answered. False if rounding prevents that. */
static bool search(job *job, tableau *t, const hull *h, norm_question asked, pace pace,
                   combination *found) {
    size_t size = h->size, count = first_list(h, asked.point, found, t->listed);
    double *y = NEW(job, double, size), *left = NEW(job, double, size);
    t->rows = 0;
    for (size_t round = 0; round < MOST_ROUNDS && t->rows <= count; round++) {
        job_mark_t mark = job_mark(job);
        t->rows = count + 1;
        t->entries = NEW(job, double, t->rows *(size + 1));
        t->row_variable = NEW(job, size_t, t->rows);
        t->is_basic = NEW(job, bool, size + t->rows);
        solve(t, h, asked.point, pace);
        read_solution(t, found, y);
        job_release(job, mark);
        measure(h, asked.point, left, found);
        if (found->norm <= asked.inside || t->operations > MOST_OPERATIONS)
            return true;
        t->operations += (double)(h->count * (size + 4));
        double highest = list_violated(h, y, 1 + 100 * PERTURBATION, t->listed, &count);
        if (is_answered(asked, dot(size, y, asked.point) / highest, found->norm))
            return true;
    }
    return false;
}

double monotone_norm(job *job, const hull *h, norm_question asked, combination *found) {
    job_mark_t mark = job_mark(job);
    tableau t = {h->size, .column_variable = NEW(job, size_t, h->size),
                 .listed = NEW(job, uint32_t, h->count), .operations = 5000};
    if (!search(job, &t, h, asked, FAST, found))
        search(job, &t, h, asked, CAREFUL, found);
    job_release(job, mark);
    return t.operations;
}
