#include "experiment/tables.h"

#include "experiment/cells.h"
#include "experiment/experiment.h"

#include <inttypes.h>

/* Numbers are slow to print, so threads fill pages of text, which are then written in order. */
enum { PAGE_NUMBERS = 1 << 14, PAGES_PER_THREAD = 8, FIELD_SIZE = SHORTEST_SIZE + 1 };

/* Each field comes with the comma that follows it. */
static char *add_number(char *end, double real) {
    if (isfinite(real))
        end += strlen(shortest_decimal(real, end));
    else
        end = stpcpy(end, isnan(real) ? "nan" : real > 0 ? "inf" : "-inf");
    *end = ',';
    return end + 1;
}

/* In quotes, and after an apostrophe if a spreadsheet would take it for a formula. */
static const char *quoted(job *job, const char *text) {
    text += strspn(text, " \t\r\n");
    char *field = NEW(job, char, 2 * strlen(text) + sizeof "\"'\",");
    char *end = stpcpy(field, *text && strchr("=+-@", *text) ? "\"'" : "\"");
    for (; *text; text++) {
        if (*text == '"')
            *end++ = '"';
        *end++ = *text;
    }
    stpcpy(end, "\",");
    return field;
}

static const char *field_of(job *job, const value *item) {
    if (rlstab_text(item))
        return quoted(job, rlstab_text(item));
    char *field = NEW(job, char, FIELD_SIZE + 1);
    if (rlstab_kind_of(item) == RLSTAB_NUMBER)
        add_number(field, rlstab_number(item));
    return *field ? field : ",";
}

static void write_line(FILE *csv, const char *fields) {
    fprintf(csv, "%.*s\n", (int)strlen(fields) - 1, fields);
}

/* ---- Records ---- */

typedef struct page {
    size_t run, record, rows;
    char *text;
    size_t size;
} page;

typedef struct printing {
    const experiment *experiment;
    const char **labels; /* each cell's fields */
    page *pages;
} printing;

static void next_row(const experiment *e, page *at) {
    if (++at->record >= e->runs[at->run].course.record_count) {
        at->run++;
        at->record = 0;
    }
}

static void fill_page(job *worker, size_t index, void *data) {
    const printing *all = data;
    const experiment *e = all->experiment;
    page at = all->pages[index];
    char *end = at.text;
    for (size_t row = 0; row < at.rows; row++, next_row(e, &at)) {
        end = stpcpy(end, all->labels[at.run / e->seeds]);
        end += sprintf(end, "%" PRIu64 ",", e->first->settings.first_seed + at.run % e->seeds);
        const double *record = e->runs[at.run].records + at.record * e->record_width;
        end += sprintf(end, "%" PRIu64 ",", (uint64_t)*record);
        for (size_t k = 1; k < e->record_width; k++)
            end = add_number(end, record[k]);
        end[-1] = '\n';
    }
    all->pages[index].size = (size_t)(end - at.text);
    job_poll(worker);
}

static void write_header(FILE *csv, const experiment *e, const value *swept) {
    const problem *p = e->first;
    for (size_t k = 0; k < rlstab_count(swept); k++)
        fprintf(csv, "%s,", rlstab_key(rlstab_item(swept, k)));
    fputs("seed,step", csv);
    for (quantity q = 0; q < QUANTITY_COUNT; q++)
        if (is_measured(p, q))
            fprintf(csv, ",%s", form_of(q)->name);
    for (size_t k = 0; e->records_weights && k < p->features.count; k++)
        fprintf(csv, ",weight_%zu", k);
    if (e->policies)
        write_trajectory_names(csv, e->policies);
    fputc('\n', csv);
}

void write_records(job *job, output *file, const experiment *e) {
    FILE *csv = output_stream(file);
    size_t most_pages = PAGES_PER_THREAD * job_threads(job), longest = 0;
    printing all = {e, NEW(job, const char *, e->cell_count), NEW(job, page, most_pages)};
    value *swept = value_new(job);
    for (size_t cell = 0; cell < e->cell_count; cell++) {
        put_cell(job, swept, &e->first->settings, cell);
        const char *label = "";
        for (size_t k = 0; k < rlstab_count(swept); k++)
            label = job_format(job, "%s%s", label, field_of(job, rlstab_item(swept, k)));
        all.labels[cell] = label;
        longest = strlen(label) > longest ? strlen(label) : longest;
    }
    write_header(csv, e, swept);
    size_t page_rows = PAGE_NUMBERS / e->record_width + 1;
    size_t room = page_rows * (longest + (e->record_width + 1) * FIELD_SIZE);
    for (page at = {}; at.run < run_count(e) && !ferror(csv);) {
        job_mark_t mark = job_mark(job);
        size_t count = 0;
        for (; count < most_pages && at.run < run_count(e); count++) {
            page *next = &all.pages[count];
            *next = (page){at.run, at.record, .text = NEW(job, char, room)};
            for (; next->rows < page_rows && at.run < run_count(e); next->rows++)
                next_row(e, &at);
        }
        job_parallel(job, count, fill_page, &all);
        for (size_t i = 0; i < count; i++)
            fwrite(all.pages[i].text, 1, all.pages[i].size, csv);
        job_release(job, mark);
    }
    output_commit(job, file);
}

/* ---- Cells ---- */

/* The members of `widest` name the columns. A nullptr cell gives the header. */
static const char *cell_line(job *job, const value *widest, const value *cell) {
    const char *line = "";
    for (size_t k = 0; k < rlstab_count(widest); k++) {
        const value *column = rlstab_item(widest, k);
        const char *key = rlstab_key(column);
        const value *own = rlstab_get(cell, key);
        if (rlstab_kind_of(column) != RLSTAB_OBJECT)
            line = job_format(job, cell ? "%s%s" : "%s%s,", line, cell ? field_of(job, own) : key);
        for (size_t i = 0; rlstab_kind_of(column) == RLSTAB_OBJECT && i < rlstab_count(column);
             i++) {
            const char *statistic = rlstab_key(rlstab_item(column, i));
            line = cell ? job_format(job, "%s%s", line, field_of(job, rlstab_get(own, statistic)))
                        : job_format(job, "%s%s_%s,", line, key, statistic);
        }
    }
    return line;
}

void write_cells(job *job, output *file, const value *cells) {
    value *widest = value_new(job);
    for (size_t i = 0; i < rlstab_count(cells); i++)
        for (size_t k = 0; k < rlstab_count(rlstab_item(cells, i)); k++) {
            const value *member = rlstab_item(rlstab_item(cells, i), k);
            if (!rlstab_get(widest, rlstab_key(member)))
                put_copy(widest, rlstab_key(member), member);
        }
    for (size_t i = 0; i <= rlstab_count(cells); i++) {
        job_mark_t mark = job_mark(job);
        write_line(output_stream(file),
                   cell_line(job, widest, i ? rlstab_item(cells, i - 1) : nullptr));
        job_release(job, mark);
    }
    output_commit(job, file);
}
