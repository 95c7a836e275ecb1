/* The features that a rule sees, and the space in which its weights move. */
#pragma once

#include "algebra/matrix.h"
#include "model/chain.h"

typedef struct feature_map {
    const model *model;
    bool of_pairs; /* for action values: a row for each pair, not each state */
    bool tabular;  /* row i is the unit vector i */
    size_t count;  /* of weights */
    size_t width;  /* of the part of a row that can be nonzero */
} feature_map;

feature_map feature_map_of(const model *m, bool of_pairs);

/* Unless tabular, a row is zero but for `width` entries: those of `source` from `index` on, which
 * multiply the weights from `offset` on. State features give each action a block of its own. */
typedef struct feature_row {
    const numbers *source;
    size_t index, offset;
} feature_row;
feature_row feature_row_at(const feature_map *map, size_t row);

matrix *feature_matrix(algebra algebra, const feature_map *map, const uint32_t *rows, size_t count);

/* The span of some feature rows, found exactly. A vector in it is fixed by its entries at `pivots`:
 * it equals `basis` (weights x rank) times them. */
typedef struct feature_span {
    size_t rank;
    uint32_t *pivots;
    matrix *basis;
    /* If asked for and there is one: the u for which each row, at the pivots, times u is 1. Where
     * the rows are dependent, `basis` times u is another vector, and need not give the values 1. */
    matrix *unit;
} feature_span;
feature_span feature_span_of(algebra algebra, const feature_map *map, const uint32_t *rows,
                             size_t count);
feature_span feature_span_with_unit(algebra algebra, const feature_map *map, const uint32_t *rows,
                                    size_t count);
