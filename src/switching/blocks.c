#include "switching/blocks.h"

/* Appends an edge to `first_node` + column for each nonzero entry of the row. */
static size_t add_edges(const matrix *m, size_t row, size_t first_node, uint32_t *target) {
    size_t count = 0;
    for (size_t k = matrix_begin(m, row); k < matrix_begin(m, row + 1); k++)
        if (matrix_doubles(m)[k] != 0)
            target[count++] = (uint32_t)(first_node + matrix_column(m, row, k));
    return count;
}

blocks blocks_of(job *job, const family *f) {
    size_t nodes = f->size + f->groups, edges = 0;
    graph links = {nodes, NEW(job, size_t, nodes + 1),
                   NEW(job, uint32_t, matrix_stored(f->gain) + matrix_stored(f->choices))};
    for (size_t i = 0; i < f->size; i++) {
        edges += add_edges(f->gain, i, f->size, links.target + edges);
        links.first[i + 1] = edges;
    }
    for (size_t g = 0; g < f->groups; g++) {
        for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++)
            edges += add_edges(f->choices, row, 0, links.target + edges);
        links.first[f->size + g + 1] = edges;
    }
    blocks all = {f, graph_components(job, &links), NEW(job, uint32_t, nodes)};
    job_free(job, links.target);
    uint32_t *seen = NEW(job, uint32_t, 2 * all.components.count);
    for (size_t node = 0; node < nodes; node++)
        all.place[node] = seen[2 * (size_t)all.components.of_node[node] + (node >= f->size)]++;
    return all;
}

/* The given rows, with the columns that lie in the component. Column j is node `first_node` + j. */
static matrix *restrict_rows(const blocks *all, size_t component, const matrix *m,
                             const uint32_t *rows, size_t count, size_t first_node,
                             size_t columns) {
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++)
        capacity += matrix_begin(m, rows[i] + 1) - matrix_begin(m, rows[i]);
    matrix_builder *builder = builder_new(m->algebra, count, columns, capacity);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = matrix_begin(m, rows[i]); k < matrix_begin(m, rows[i] + 1); k++) {
            size_t node = first_node + matrix_column(m, rows[i], k);
            if (all->components.of_node[node] == component && matrix_doubles(m)[k] != 0)
                *(double *)builder_entry(builder, all->place[node]) = matrix_doubles(m)[k];
        }
        builder_end_row(builder);
    }
    return builder_finish(builder);
}

block block_at(job *job, const blocks *all, size_t component) {
    const family *whole = all->whole;
    const size_t *first = all->components.first + component;
    const uint32_t *members = all->components.members + first[0];
    size_t nodes = first[1] - first[0], size = 0;
    while (size < nodes && members[size] < whole->size)
        size++;
    size_t groups = nodes - size;
    block part = {.family = {.size = size, .groups = groups}, .coordinates = members};
    if (nodes == 1)
        return part;
    if (all->components.count == 1)
        return (block){*whole, members};

    uint32_t *group = NEW(job, uint32_t, groups);
    uint32_t *first_choice = NEW(job, uint32_t, groups + 1);
    for (size_t g = 0; g < groups; g++) {
        group[g] = members[size + g] - (uint32_t)whole->size;
        const uint32_t *span = whole->first_choice + group[g];
        first_choice[g + 1] = first_choice[g] + span[1] - span[0];
    }
    uint32_t *rows = NEW(job, uint32_t, first_choice[groups]);
    for (size_t g = 0; g < groups; g++)
        for (uint32_t row = first_choice[g]; row < first_choice[g + 1]; row++)
            rows[row] = whole->first_choice[group[g]] + row - first_choice[g];
    part.family.first_choice = first_choice;
    part.family.gain =
        restrict_rows(all, component, whole->gain, members, size, whole->size, groups);
    part.family.choices =
        restrict_rows(all, component, whole->choices, rows, first_choice[groups], 0, size);
    return part;
}
