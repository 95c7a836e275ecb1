#include "io/table.h"

#include "base/utf8.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

enum { MOST_CELLS = 16000000, LONGEST_HEADING = 40, LONGEST_COMMA_NUMBER = 100 };

static const char DIGITS[] = "0123456789";

void table_fail(const csv_table *t, const csv_row *row, const char *cause) {
    job_fail(t->job, RLSTAB_BAD_INPUT, "%s, line %u: %s", t->source, row->line, cause);
}

void table_require_width(const csv_table *t, const csv_row *row, size_t width) {
    if (row->count > width)
        table_fail(t, row,
                   job_format(t->job,
                              "found %u cells where %zu are expected; a cell that holds the "
                              "delimiter, such as a decimal comma, needs quotes",
                              row->count, width));
}

column column_named(const char *heading) {
    static const char *const SYNONYMS[COLUMN_UNKNOWN] = {
        " state s st from fromstate statefrom source src currentstate stateid idstatefrom obs "
        "observation ",
        " action a at act actionid idaction ",
        " next nextstate statenext s' state' sprime sp s2 snext nexts to tostate stateto newstate "
        "successor destination dest dst idstateto nextobs nextobservation ",
        " probability p prob pr proba probabilities transitionprobability transitionprob ",
        " reward r rt rew rewards ",
        " done terminal terminated isdone isterminal ",
        "  index id row unnamed0 ",
        " note notes comment comments remark remarks "};
    char word[LONGEST_HEADING + 3] = " ";
    size_t length = 1;
    for (const unsigned char *c = (const unsigned char *)heading; *c; c++)
        if (length <= LONGEST_HEADING && !strchr(" _-.:#", *c))
            word[length++] = (char)tolower(*c);
    word[length] = ' ';
    column found = 0;
    while (found < COLUMN_UNKNOWN && !strstr(SYNONYMS[found], word))
        found++;
    return found;
}

/* Whether the cell is a number once its one comma is a point; `copy` then spells it so. */
static bool is_comma_number(const char *cell, char copy[LONGEST_COMMA_NUMBER]) {
    const char *comma = strchr(cell, ',');
    if (!comma || strlen(cell) >= LONGEST_COMMA_NUMBER)
        return false;
    memcpy(copy, cell, strlen(cell) + 1);
    copy[comma - cell] = '.';
    return !number_parse(copy, &(number){});
}

/* Like 1,234 or 12.500, where the mark may also set off thousands. */
static bool may_be_thousands(const char *cell, char mark) {
    cell += *cell == '-' || *cell == '+';
    size_t before = strspn(cell, DIGITS);
    return before >= 1 && before <= 3 && *cell != '0' && cell[before] == mark &&
           strspn(cell + before + 1, DIGITS) == 3 && !cell[before + 4];
}

bool cell_is_number(const char *cell) {
    return !number_parse(cell, &(number){}) ||
           is_comma_number(cell, (char[LONGEST_COMMA_NUMBER]){0});
}

number table_number(const csv_table *t, const csv_row *row, size_t index, const char *what) {
    const char *cell = cell_at(row, index);
    if (!*cell)
        table_fail(t, row, job_format(t->job, "the %s is missing (column %zu)", what, index + 1));
    char copy[LONGEST_COMMA_NUMBER];
    number found;
    const char *fault = number_parse(is_comma_number(cell, copy) ? copy : cell, &found);
    if (may_be_thousands(cell, t->has_decimal_comma ? '.' : ','))
        fault = "is ambiguous: its mark may set off decimals or thousands; write every number with "
                "a decimal point and no other mark";
    if (fault)
        table_fail(t, row, job_format(t->job, "the %s \"%.60s\" %s", what, cell, fault));
    if (found.text)
        found.text = found.text == copy ? job_format(t->job, "%s", copy) : cell;
    return found;
}

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\r\n");
    return length + (text[length] != '\0') + (text[length] == '\r' && text[length + 1] == '\n');
}

/* The mark that most of the first lines have outside quotes. A comma loses a tie, since it may be a
 * decimal one, and spaces serve only if most lines have no other mark. */
static char delimiter_of(const char *text) {
    static const char MARKS[] = "\t;|, ";
    enum { SPACE = sizeof MARKS - 2, LINES_SEEN = 1000, BYTES_SEEN = 4000 /* of each */ };
    size_t lines_with[SPACE + 1] = {}, best = 0;
    for (size_t line = 0; *text && line < LINES_SEEN; line++) {
        bool has[SPACE + 1] = {false}, quoted = false;
        size_t length = line_length(text);
        for (size_t i = 0; i < length && i < BYTES_SEEN; i++) {
            quoted ^= text[i] == '"';
            if (!quoted && strchr(MARKS, text[i]))
                has[strchr(MARKS, text[i]) - MARKS] = true;
        }
        text += length;
        for (size_t mark = 0; mark <= SPACE; mark++)
            lines_with[mark] += has[mark];
    }
    for (size_t mark = 1; mark < SPACE; mark++)
        best = lines_with[mark] > lines_with[best] ? mark : best;
    return MARKS[2 * lines_with[best] < lines_with[SPACE] ? SPACE : best];
}

typedef struct splitter {
    struct csv_parser parser;
    csv_table table;
    csv_row row; /* the one being read */
    char *unused;
} splitter;

static void free_splitter(void *block, size_t) { csv_free(&((splitter *)block)->parser); }

/* Typeset tables have U+2212 for a minus. */
static char *with_plain_minus(char *cell) {
    static const char MINUS[] = "\u2212";
    size_t length = strlen(MINUS);
    if (strncmp(cell, MINUS, length) != 0 || !isdigit((unsigned char)cell[length]))
        return cell;
    cell[length - 1] = '-';
    return cell + length - 1;
}

static void on_cell(void *text, size_t length, void *data) {
    splitter *s = data;
    if (!length && csv_get_delim(&s->parser) == ' ')
        return;
    const char *cell = length ? with_plain_minus(memcpy(s->unused, text, length)) : "";
    s->unused += length + 1;
    s->row.cells[s->row.count++] = cell;
    s->table.has_decimal_comma |=
        is_comma_number(cell, (char[LONGEST_COMMA_NUMBER]){0}) && !may_be_thousands(cell, ',');
}

static void on_row(int, void *data) {
    splitter *s = data;
    while (s->row.count && !*s->row.cells[s->row.count - 1])
        s->row.count--;
    if (s->row.count)
        s->table.rows[s->table.count++] = s->row;
    s->row.cells += s->row.count;
    s->row.count = 0;
}

/* Names reach results and certificates, so they must be text that JSON can hold. */
static void require_utf8(splitter *s, const char *line, size_t length) {
    if (!length || !is_utf8(line, length))
        table_fail(&s->table, &s->row,
                   "this is not UTF-8 text; save the file as JSON or CSV in UTF-8");
}

/* At least as many as libcsv will find, since a delimiter in quotes counts too. */
static size_t most_cells(bytes text, char delimiter) {
    char blank = delimiter == ' ' ? ' ' : '\n'; /* a run of these and line ends is one border */
    size_t cells = 0;
    for (size_t i = 0; i < text.size; i++) {
        char here = text.data[i], next = text.data[i + 1];
        bool is_blank = (here == blank) | (here == '\n') | (here == '\r');
        bool is_last = (next == blank) | (next == '\n') | (next == '\r') | (next == '\0');
        cells += !is_blank * ((here == delimiter) + is_last);
    }
    return cells;
}

static splitter *splitter_new(job *job, bytes text, const char *source) {
    char delimiter = delimiter_of(text.data);
    size_t cells = most_cells(text, delimiter), lines = 1;
    if (cells > MOST_CELLS)
        job_fail(job, RLSTAB_TOO_LARGE, "%s: past the limit of 16 million cells", source);
    for (size_t i = 0; i < text.size; i++)
        lines += text.data[i] == '\n' || text.data[i] == '\r';
    splitter *s = job_alloc_cleared_by(job, 1, sizeof *s, free_splitter);
    s->table = (csv_table){job, source, NEW(job, csv_row, lines < cells ? lines : cells)};
    s->row.cells = NEW(job, const char *, cells);
    s->unused = NEW(job, char, text.size + 2);
    csv_init(&s->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&s->parser, (unsigned char)delimiter);
    csv_set_blk_size(&s->parser, 1 << 20);
    return s;
}

csv_table table_parse(job *job, bytes text, const char *source) {
    text = without_byte_order_mark(text);
    splitter *s = splitter_new(job, text, source);
    for (size_t at = 0, length = 0; at < text.size; at += length) {
        length = line_length(text.data + at); /* 0 at a NUL */
        s->row.line++;
        require_utf8(s, text.data + at, length);
        if (csv_parse(&s->parser, text.data + at, length, on_cell, on_row, s) == length)
            continue;
        if (csv_error(&s->parser) != CSV_EPARSE)
            job_fail(job, RLSTAB_NO_MEMORY, "%s: out of memory for a cell", source);
        table_fail(&s->table, &s->row,
                   "this is neither JSON nor CSV: a quote stands in the middle of a cell");
    }
    if (csv_fini(&s->parser, on_cell, on_row, s))
        table_fail(&s->table, &s->row, "the file ends inside a quoted cell");
    if (!s->table.count)
        job_fail(job, RLSTAB_BAD_INPUT, "%s: the file is empty", source);
    return s->table;
}
