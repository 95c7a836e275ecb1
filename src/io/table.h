/* CSV text as rows of cells, whatever its delimiter and its decimal mark. */
#pragma once

#include "base/number.h"
#include "io/file.h"

/* A row has no empty cell at its end, and a table no empty row. */
typedef struct csv_row {
    const char **cells;
    uint32_t count, line;
} csv_row;

typedef struct csv_table {
    job *job;
    const char *source; /* for messages */
    csv_row *rows;
    size_t count;
    bool has_decimal_comma; /* some cell, such as 0,25, can be nothing else */
} csv_table;

/* What a header may call a column. */
typedef enum column {
    COLUMN_STATE,
    COLUMN_ACTION,
    COLUMN_NEXT,
    COLUMN_PROBABILITY,
    COLUMN_REWARD,
    COLUMN_DONE,
    COLUMN_ROW_NUMBER,
    COLUMN_REMARK,
    COLUMN_UNKNOWN
} column;

csv_table table_parse(job *job, bytes text, const char *source);
[[noreturn]] void table_fail(const csv_table *t, const csv_row *row, const char *cause);
column column_named(const char *heading);
/* Refuses a row with more than `width` cells. */
void table_require_width(const csv_table *t, const csv_row *row, size_t width);

static inline const char *cell_at(const csv_row *row, size_t index) {
    return index < row->count ? row->cells[index] : "";
}
bool cell_is_number(const char *cell); /* with either decimal mark */
/* Refuses a cell that is no number, or that could be two. `what` names its column. */
number table_number(const csv_table *t, const csv_row *row, size_t index, const char *what);
