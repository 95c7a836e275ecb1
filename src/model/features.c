#include "model/features.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"

#include <flint/nmod_mat.h>

enum { WIDEST_SPAN = 4000 };

feature_map feature_map_of(const model *m, bool of_pairs) {
    size_t copies = of_pairs ? m->actions : 1;
    if (of_pairs && m->action_feature_count)
        return (feature_map){m, true, false, m->action_feature_count, m->action_feature_count};
    if (m->feature_count)
        return (feature_map){m, of_pairs, false, m->feature_count * copies, m->feature_count};
    return (feature_map){m, of_pairs, true, m->states * copies, 1};
}

feature_row feature_row_at(const feature_map *map, size_t row) {
    const model *m = map->model;
    if (map->of_pairs && m->action_feature_count)
        return (feature_row){&m->action_features, row * map->width, 0};
    size_t copies = map->of_pairs ? m->actions : 1;
    return (feature_row){&m->features, row / copies * map->width, row % copies * map->width};
}

matrix *feature_matrix(algebra algebra, const feature_map *map, const uint32_t *rows,
                       size_t count) {
    if (map->tabular)
        return matrix_picker(algebra, rows, count, map->count);
    matrix_builder *features = builder_new(algebra, count, map->count, count * map->width);
    for (size_t i = 0; i < count; i++) {
        feature_row row = feature_row_at(map, rows[i]);
        if (algebra.field == DOUBLES && map->width == map->count)
            builder_add_scaled(features, &(double){1}, nullptr, row.source->value + row.index,
                               map->width);
        else
            for (size_t j = 0; j < map->width; j++)
                scalar_set_number(algebra, builder_entry(features, row.offset + j),
                                  numbers_at(row.source, row.index + j));
        builder_end_row(features);
    }
    return builder_finish(features);
}

typedef struct row_set {
    const feature_map *map;
    const uint32_t *rows;
    size_t count;
    bool with_ones; /* as a last column */
} row_set;

/* The first `most` of those rows that use the block of weights at `offset`. */
static fmpq_mat_struct *exact_block(job *job, const row_set *set, size_t offset, size_t most) {
    const feature_map *map = set->map;
    size_t height = 0;
    for (size_t i = 0; i < set->count && height < most; i++)
        height += feature_row_at(map, set->rows[i]).offset == offset;
    fmpq_mat_struct *block = new_fmpq_mat(job, height, map->width + set->with_ones);
    for (size_t i = 0, filled = 0; filled < height; i++) {
        feature_row row = feature_row_at(map, set->rows[i]);
        for (size_t j = 0; j < (size_t)block->c && row.offset == offset; j++)
            rational_from_number(fmpq_mat_entry(block, (slong)filled, (slong)j),
                                 j < map->width ? numbers_at(row.source, row.index + j)
                                                : (number){1, nullptr});
        filled += row.offset == offset;
    }
    return block;
}

/* The rank modulo a prime is at most the true one, and far cheaper. */
static bool surely_has_full_rank(job *job, const fmpq_mat_t block) {
    if (block->r < block->c)
        return false;
    fmpz_mat_struct *whole = new_fmpz_mat(job, (size_t)block->r, (size_t)block->c);
    fmpq_mat_get_fmpz_mat_rowwise(whole, nullptr, block);
    nmod_mat_t residues;
    nmod_mat_init(residues, block->r, block->c, 2147483647);
    fmpz_mat_get_nmod_mat(residues, whole);
    bool full = nmod_mat_rank(residues) == block->c;
    nmod_mat_clear(residues);
    return full;
}

/* The reduced row echelon form of one block's rows, with its zero rows last. */
static fmpq_mat_struct *echelon_form(job *job, const row_set *set, size_t offset) {
    fmpq_mat_struct *block = exact_block(job, set, offset, set->map->width + 8);
    bool full = surely_has_full_rank(job, block);
    if (!full) {
        block = exact_block(job, set, offset, set->count);
        full = surely_has_full_rank(job, block);
    }
    if (full)
        fmpq_mat_one(block);
    else if (block->r)
        fmpq_mat_rref(block, block);
    return block;
}

typedef struct growing_span {
    feature_span span;
    matrix *vectors, *unit;
    bool lacks_unit;
} growing_span;

/* The column of ones, reduced, holds the unit's entries; a pivot in it shows that there is none. */
static void add_echelon_row(growing_span *g, const row_set *set, const fmpq *row, size_t offset) {
    algebra algebra = g->vectors->algebra;
    size_t rank = g->span.rank, begin = g->vectors->row_start[rank], stored = begin;
    for (size_t j = 0; j < set->map->width; j++)
        if (!fmpq_is_zero(row + j)) {
            g->vectors->column[stored] = (uint32_t)(offset + j);
            scalar_set_rational(algebra, matrix_entry(g->vectors, stored++), row + j);
        }
    const fmpq *unit = set->with_ones ? row + set->map->width : nullptr;
    if (stored == begin) {
        g->lacks_unit |= unit && !fmpq_is_zero(unit);
        return;
    }
    if (unit)
        scalar_set_rational(algebra, matrix_entry(g->unit, rank), unit);
    g->span.pivots[g->span.rank++] = g->vectors->column[begin];
    g->vectors->row_start[g->span.rank] = stored;
}

static feature_span span_of(algebra algebra, row_set set) {
    job *job = algebra.job;
    const feature_map *map = set.map;
    if (map->tabular)
        return (feature_span){set.count, job_copy(job, set.rows, set.count, sizeof *set.rows),
                              matrix_transpose(feature_matrix(algebra, map, set.rows, set.count)),
                              set.with_ones ? matrix_ones(algebra, set.count, 1) : nullptr};
    if (map->width > WIDEST_SPAN)
        job_fail(job, RLSTAB_TOO_LARGE, "%s: %zu features are past the limit of %d for an analysis",
                 map->model->source, map->width, WIDEST_SPAN);
    growing_span g = {{.pivots = NEW(job, uint32_t, map->count)},
                      matrix_sparse(algebra, map->count, map->count, map->count * map->width),
                      matrix_zeros(algebra, map->count, 1)};
    for (size_t offset = 0; offset < map->count; offset += map->width) {
        job_poll(job);
        job_mark_t mark = job_mark(job);
        const fmpq_mat_struct *echelon = echelon_form(job, &set, offset);
        for (slong i = 0; i < echelon->r && i < echelon->c; i++)
            add_echelon_row(&g, &set, fmpq_mat_entry(echelon, i, 0), offset);
        job_release(job, mark);
    }
    g.vectors->rows = g.unit->rows = g.span.rank;
    g.span.basis = matrix_transpose(g.vectors);
    g.span.unit = set.with_ones && !g.lacks_unit ? g.unit : nullptr;
    matrix_free(g.vectors);
    return g.span;
}

feature_span feature_span_of(algebra algebra, const feature_map *map, const uint32_t *rows,
                             size_t count) {
    return span_of(algebra, (row_set){map, rows, count, false});
}

feature_span feature_span_with_unit(algebra algebra, const feature_map *map, const uint32_t *rows,
                                    size_t count) {
    return span_of(algebra, (row_set){map, rows, count, true});
}
