#include "algebra/fill.h"

#include <klu.h>
#include <limits.h>

/* KLU's minimum-degree order of the symmetrised pattern. */
static void choose_order(job *job, const matrix *m, fill *f) {
    if (matrix_stored(m) > INT_MAX / 4)
        job_fail(job, RLSTAB_TOO_LARGE, "a sparse matrix has too many entries to factor");
    int *starts = NEW(job, int, m->rows + 1);
    for (size_t i = 0; i <= m->rows; i++)
        starts[i] = (int)m->row_start[i];
    klu_common common;
    klu_defaults(&common);
    common.btf = 0;
    klu_symbolic *symbolic = klu_analyze((int)m->rows, starts, (int *)m->column, &common);
    if (!symbolic)
        job_fail(job, RLSTAB_NO_MEMORY, "ordering a sparse matrix needs more memory");
    f->operations = symbolic->est_flops;
    for (size_t i = 0; i < m->rows; i++) {
        f->order[i] = (uint32_t)symbolic->Q[i];
        f->place[f->order[i]] = (uint32_t)i;
    }
    klu_free_symbolic(&symbolic, &common);
    job_free(job, starts);
}

/* A graph is built in two passes over its edges: the first counts them, the second stores them. */
static graph start_counting(job *job, size_t nodes) {
    return (graph){.nodes = nodes, .first = NEW(job, size_t, nodes + 2)};
}

static void add_edge(graph *g, size_t from, size_t to) {
    if (g->target)
        g->target[g->first[from + 1]++] = (uint32_t)to;
    else
        g->first[from + 2]++;
}

static void start_storing(job *job, graph *g) {
    for (size_t i = 0; i < g->nodes; i++)
        g->first[i + 2] += g->first[i + 1];
    g->target = NEW(job, uint32_t, g->first[g->nodes + 1]);
}

static void add_neighbours(const matrix *m, fill *f) {
    for (size_t i = 0; i < m->rows; i++)
        for (size_t k = m->row_start[i]; k < m->row_start[i + 1]; k++) {
            size_t a = f->place[i], b = f->place[m->column[k]];
            if (a != b)
                add_edge(&f->earlier, a > b ? a : b, a > b ? b : a);
        }
}

fill *fill_new(job *job, const matrix *sparse) {
    fill *f = NEW(job, fill, 1);
    f->order = NEW(job, uint32_t, sparse->rows);
    f->place = NEW(job, uint32_t, sparse->rows);
    choose_order(job, sparse, f);
    f->earlier = start_counting(job, sparse->rows);
    add_neighbours(sparse, f);
    start_storing(job, &f->earlier);
    add_neighbours(sparse, f);
    return f;
}

/* Column i has an entry in each row on the way up the elimination tree from a neighbour of i. */
static void add_upper(job *job, fill *f) {
    size_t n = f->earlier.nodes;
    uint32_t *parent = NEW(job, uint32_t, 2 * n), *seen_by = parent + n;
    for (uint32_t i = 0; i < n; i++) {
        seen_by[i] = i;
        for (size_t k = f->earlier.first[i]; k < f->earlier.first[i + 1]; k++)
            for (uint32_t row = f->earlier.target[k]; seen_by[row] != i; row = parent[row]) {
                seen_by[row] = i;
                parent[row] = parent[row] ? parent[row] : i;
                add_edge(&f->upper, row, i);
            }
    }
    job_free(job, parent);
}

static void add_lower(fill *f) {
    for (size_t i = 0; i < f->upper.nodes; i++)
        for (size_t k = f->upper.first[i]; k < f->upper.first[i + 1]; k++)
            add_edge(&f->lower, f->upper.target[k], i);
}

void fill_find_pattern(job *job, fill *f) {
    f->upper = start_counting(job, f->earlier.nodes);
    add_upper(job, f);
    start_storing(job, &f->upper);
    add_upper(job, f);
    f->lower = start_counting(job, f->earlier.nodes);
    add_lower(f);
    start_storing(job, &f->lower);
    add_lower(f);
}
