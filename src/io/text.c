#include "io/text.h"

#include <math.h>
#include <string.h>

enum {
    LABEL_WIDTH = 21,
    LINE_WIDTH = 100,
    MOST_ENTRIES = 6,
    MOST_LINES = 12,
    MOST_CELLS = 200,
    COLUMN_WIDTH = 15,
    LONGEST_INTEGER = 24
};

static const char *const LEADING[] = {"question", "behavior", "reason", "advice"};
static const char *const CLOSING[] = {"parameters", "notes"};
static const char *const NOT_LISTED[] = {"summary", "verdict", "figure"};
#define COUNT(keys) (sizeof(keys) / sizeof *(keys))

static const char *const QUESTIONS[][2] = {
    {"ode", "does learning settle under decaying steps?"},
    {"sampled", "does the real run stay bounded at this constant step?"},
    {"mean", "does the averaged update settle at this constant step?"},
};

/* Names come from users' files, and must not drive a terminal. */
static void write_safely(FILE *stream, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)text[i];
        bool is_c1 = letter == 0xC2 && (unsigned char)text[i + 1] < 0xA0;
        fputc(letter < ' ' || letter == 0x7F || is_c1 ? '?' : letter, stream);
        i += is_c1;
    }
}

/* An exact number may have thousands of digits. */
static void write_shortened(FILE *stream, const char *text) {
    size_t length = strlen(text);
    if (length > LONGEST_INTEGER && strspn(text, "-/0123456789") == length)
        fprintf(stream, "(%zu digits)", length);
    else
        write_safely(stream, text, length);
}

static void write_wrapped(FILE *stream, const char *text, int indent) {
    for (size_t column = (size_t)indent; *text;) {
        size_t length = 1 + strcspn(text + 1, " ");
        if (*text == ' ' && column + length > LINE_WIDTH) {
            fprintf(stream, "\n%*s", indent, "");
            column = (size_t)indent;
            text++;
            length--;
        }
        write_safely(stream, text, length);
        column += length;
        text += length;
    }
}

static int write_label(FILE *stream, const char *key) {
    for (const char *letter = key; *letter; letter++)
        fputc(*letter == '_' ? ' ' : *letter, stream);
    return (int)strlen(key);
}

/* A bound keeps every digit, since rounding it could make it false. */
static bool is_bound(const char *key) {
    const char *const marks[] = {"lower",     "upper",    "threshold",
                                 "rms_error", "_at_most", "_at_least"};
    for (size_t i = 0; key && i < COUNT(marks); i++)
        if (strstr(key, marks[i]))
            return true;
    return false;
}

static void write_number(FILE *stream, const char *key, double real) {
    char buffer[SHORTEST_SIZE];
    if (!isfinite(real))
        fputs(isnan(real) ? "not a number" : real > 0 ? "infinity" : "-infinity", stream);
    else if (is_bound(key) || real == floor(real) || (fabs(real) < 1.001 && fabs(real) > 0.999))
        fputs(shortest_decimal(real, buffer), stream);
    else
        fprintf(stream, "%.7g", real);
}

static void write_inline(FILE *stream, const value *item, bool nested);

static void write_members(FILE *stream, const value *container, bool nested) {
    bool is_object = rlstab_kind_of(container) == RLSTAB_OBJECT;
    size_t count = rlstab_count(container);
    fputs(nested ? "[" : count ? "" : "none", stream);
    for (size_t i = 0; i < count && (is_object || i < MOST_ENTRIES); i++) {
        fputs(i ? ", " : "", stream);
        if (is_object) {
            write_label(stream, rlstab_key(rlstab_item(container, i)));
            fputc(' ', stream);
        }
        if (rlstab_numbers(container))
            write_number(stream, nullptr, rlstab_numbers(container)[i]);
        else
            write_inline(stream, rlstab_item(container, i), true);
    }
    if (!is_object && count > MOST_ENTRIES)
        fprintf(stream, ", ... %zu in all", count);
    fputs(nested ? "]" : "", stream);
}

static void write_inline(FILE *stream, const value *item, bool nested) {
    rlstab_kind kind = rlstab_kind_of(item);
    if (kind == RLSTAB_NULL)
        fputs("none", stream);
    else if (kind == RLSTAB_BOOLEAN)
        fputs(rlstab_boolean(item) ? "yes" : "no", stream);
    else if (kind == RLSTAB_NUMBER)
        write_number(stream, rlstab_key(item), rlstab_number(item));
    else if (kind == RLSTAB_TEXT)
        write_shortened(stream, rlstab_text(item));
    else
        write_members(stream, item, nested);
}

static bool holds_objects(const value *container) {
    for (size_t i = 0; i < rlstab_count(container) && !rlstab_numbers(container); i++) {
        const value *item = rlstab_item(container, i);
        if (rlstab_kind_of(item) == RLSTAB_OBJECT || holds_objects(item))
            return true;
    }
    return false;
}

static bool holds_prose(const value *object) {
    for (size_t i = 0; i < rlstab_count(object) && rlstab_kind_of(object) == RLSTAB_OBJECT; i++) {
        const char *text = rlstab_text(rlstab_item(object, i));
        if (text && strlen(text) > LINE_WIDTH / 2 && strchr(text, ' '))
            return true;
    }
    return false;
}

/* On one line, unless objects nest or hold prose: then each member has a line. */
static void write_block(FILE *stream, const value *item, int indent) {
    if (rlstab_text(item)) {
        write_wrapped(stream, rlstab_text(item), indent);
        return;
    }
    if (!holds_objects(item) && !holds_prose(item)) {
        write_inline(stream, item, false);
        return;
    }
    for (size_t i = 0; i < rlstab_count(item); i++) {
        const char *key = rlstab_key(rlstab_item(item, i));
        if (i)
            fprintf(stream, "\n%*s", indent, "");
        int width = key ? write_label(stream, key) : fprintf(stream, "-");
        fputc(' ', stream);
        write_block(stream, rlstab_item(item, i), indent + width + 1);
    }
}

static void write_lines(FILE *stream, const value *list, size_t most) {
    for (size_t i = 0; i < rlstab_count(list); i++) {
        if (i)
            fprintf(stream, "\n%*s", LABEL_WIDTH + 2, "");
        if (i == most) {
            fprintf(stream, "... %zu in all; --json gives every one", rlstab_count(list));
            return;
        }
        write_block(stream, rlstab_item(list, i), LABEL_WIDTH + 2);
    }
}

/* A list of objects that have the same keys and nothing nested. */
static bool is_table(const value *list) {
    const value *first = rlstab_item(list, 0);
    for (size_t i = 0; i < rlstab_count(list) && rlstab_count(list) <= MOST_LINES; i++) {
        const value *row = rlstab_item(list, i);
        if (rlstab_kind_of(row) != RLSTAB_OBJECT || rlstab_key(row) ||
            rlstab_count(row) != rlstab_count(first))
            return false;
        for (size_t j = 0; j < rlstab_count(row); j++)
            if (rlstab_count(rlstab_item(row, j)) ||
                !rlstab_get(first, rlstab_key(rlstab_item(row, j))))
                return false;
    }
    return rlstab_count(list) > 2 && rlstab_count(list) <= MOST_LINES;
}

static void write_table(FILE *stream, const value *list) {
    const value *first = rlstab_item(list, 0);
    for (size_t i = 0; i <= rlstab_count(list); i++) {
        fputs("\n    ", stream);
        for (size_t j = 0; j < rlstab_count(first); j++) {
            const char *key = rlstab_key(rlstab_item(first, j));
            long begin = ftell(stream);
            if (i)
                write_inline(stream, rlstab_get(rlstab_item(list, i - 1), key), true);
            else
                write_label(stream, key);
            long gap = (j ? COLUMN_WIDTH : LABEL_WIDTH - 2) - (ftell(stream) - begin);
            fprintf(stream, "%*s", j + 1 == rlstab_count(first) ? 0 : gap > 2 ? (int)gap : 2, "");
        }
    }
}

static const char AREA[] = "_area"; /* ends the key that follows its curve's */

/* A cell's statistics show as their medians, under a heading of two lines. */
static void write_cell_field(FILE *stream, const value *column, const value *cell, size_t line) {
    const char *key = rlstab_key(column);
    const value *own = rlstab_get(cell, key);
    bool has_median = rlstab_get(column, "median");
    if (line == 0)
        fputs(!has_median ? "" : strstr(key, AREA) ? "median area" : "median", stream);
    else if (line == 1)
        write_label(stream, strstr(key, AREA) ? "of that" : key);
    else
        write_inline(stream, has_median ? rlstab_get(own, "median") : own, true);
}

static int cell_column_width(const value *cells, const value *column) {
    size_t width = rlstab_get(column, "median") ? strlen("-1.234567e+100") : strlen("0.1234567");
    const char *key = rlstab_key(column);
    width = strlen(key) > width && !strstr(key, AREA) ? strlen(key) : width;
    for (size_t i = 0; i < rlstab_count(cells); i++) {
        const char *text = rlstab_text(rlstab_get(rlstab_item(cells, i), key));
        width = text && strlen(text) > width ? strlen(text) : width;
    }
    return (int)width + 1;
}

static void write_cells(FILE *stream, const value *cells) {
    const value *widest = rlstab_item(cells, 0);
    for (size_t i = 1; i < rlstab_count(cells); i++)
        if (rlstab_count(rlstab_item(cells, i)) > rlstab_count(widest))
            widest = rlstab_item(cells, i);
    for (size_t line = 0; line < rlstab_count(cells) + 2; line++) {
        if (line == MOST_CELLS + 2) {
            fprintf(stream, "\n    ... %zu in all; --summary gives every one", rlstab_count(cells));
            return;
        }
        fputs("\n    ", stream);
        for (size_t j = 0; j < rlstab_count(widest); j++) {
            long begin = ftell(stream);
            write_cell_field(stream, rlstab_item(widest, j), rlstab_item(cells, line - 2), line);
            long gap = cell_column_width(cells, rlstab_item(widest, j)) - (ftell(stream) - begin);
            fprintf(stream, "%*s",
                    j + 1 == rlstab_count(widest) ? 0
                    : gap > 0                     ? (int)gap + 1
                                                  : 1,
                    "");
        }
    }
}

static void write_member(FILE *stream, const value *member) {
    const char *key = rlstab_key(member);
    bool is_notes = key && strcmp(key, "notes") == 0;
    if (!key || (is_notes && !rlstab_count(member)))
        return;
    fputs("  ", stream);
    int width = write_label(stream, key);
    bool is_cells = strcmp(key, "cells") == 0;
    if (is_cells || is_table(member)) {
        (is_cells ? write_cells : write_table)(stream, member);
        fputc('\n', stream);
        return;
    }
    fprintf(stream, "%*s", width < LABEL_WIDTH ? LABEL_WIDTH - width : 1, "");
    if (is_notes || (rlstab_kind_of(member) == RLSTAB_LIST && rlstab_count(rlstab_item(member, 0))))
        write_lines(stream, member, is_notes ? SIZE_MAX : MOST_LINES);
    else
        write_block(stream, member, LABEL_WIDTH + 2);
    for (size_t i = 0; i < COUNT(QUESTIONS) && strcmp(key, "question") == 0; i++)
        if (rlstab_text(member) && strcmp(rlstab_text(member), QUESTIONS[i][0]) == 0)
            fprintf(stream, ": %s", QUESTIONS[i][1]);
    fputc('\n', stream);
}

static bool is_among(const char *key, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

void text_write(FILE *stream, const value *result) {
    const char *summary = rlstab_text(rlstab_get(result, "summary"));
    bool is_sweep = rlstab_get(rlstab_get(result, "parameters"), "sweep");
    if (summary) {
        write_wrapped(stream, summary, 0);
        fputc('\n', stream);
    }
    for (size_t i = 0; i < COUNT(LEADING); i++)
        write_member(stream, rlstab_get(result, LEADING[i]));
    for (size_t i = 0; i < rlstab_count(result); i++) {
        const char *key = rlstab_key(rlstab_item(result, i));
        bool is_summed_up = is_sweep && key && strcmp(key, "runs") == 0;
        if (key && !is_summed_up && !is_among(key, LEADING, COUNT(LEADING)) &&
            !is_among(key, CLOSING, COUNT(CLOSING)) &&
            !is_among(key, NOT_LISTED, COUNT(NOT_LISTED)))
            write_member(stream, rlstab_item(result, i));
    }
    for (size_t i = 0; i < COUNT(CLOSING); i++)
        write_member(stream, rlstab_get(result, CLOSING[i]));
}
