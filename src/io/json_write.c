/* One member or one row a line, which YAJL's writer cannot do. */
#include "io/json.h"

#include "io/memory_file.h"

#include <math.h>
#include <string.h>

static void write_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            fprintf(stream, "\\u%04x", *text);
        else if (*text == '"' || *text == '\\')
            fprintf(stream, "\\%c", *text);
        else
            fputc(*text, stream);
    }
    fputc('"', stream);
}

/* Exact text goes in quotes, since most readers would round it to a double. */
static void write_number(FILE *stream, number exact) {
    char buffer[SHORTEST_SIZE];
    if (exact.text)
        write_string(stream, exact.text);
    else
        fputs(isfinite(exact.value) ? shortest_decimal(exact.value, buffer) : "null", stream);
}

static bool is_flat(const value *container) {
    for (size_t i = 0; i < rlstab_count(container); i++) {
        const value *item = rlstab_item(container, i);
        if (rlstab_count(item) || (rlstab_text(item) && strlen(rlstab_text(item)) > 40))
            return false;
    }
    return true;
}

static void write_value(FILE *stream, const value *item, int depth);

static void write_members(FILE *stream, const value *container, int depth) {
    bool is_object = rlstab_kind_of(container) == RLSTAB_OBJECT;
    bool one_line = depth && is_flat(container);
    fputc(is_object ? '{' : '[', stream);
    for (size_t i = 0; i < rlstab_count(container); i++) {
        if (i)
            fputs(one_line ? ", " : ",", stream);
        if (!one_line)
            fprintf(stream, "\n%*s", 2 * depth + 2, "");
        if (is_object) {
            write_string(stream, rlstab_key(rlstab_item(container, i)));
            fputs(": ", stream);
        }
        if (rlstab_numbers(container))
            write_number(stream, (number){rlstab_numbers(container)[i], nullptr});
        else
            write_value(stream, rlstab_item(container, i), depth + 1);
    }
    if (!one_line)
        fprintf(stream, "\n%*s", 2 * depth, "");
    fputc(is_object ? '}' : ']', stream);
}

static void write_value(FILE *stream, const value *item, int depth) {
    rlstab_kind kind = rlstab_kind_of(item);
    if (kind == RLSTAB_NULL)
        fputs("null", stream);
    else if (kind == RLSTAB_BOOLEAN)
        fputs(rlstab_boolean(item) ? "true" : "false", stream);
    else if (kind == RLSTAB_NUMBER)
        write_number(stream, value_exact(item));
    else if (kind == RLSTAB_TEXT)
        write_string(stream, rlstab_text(item));
    else
        write_members(stream, item, depth);
}

void json_write(FILE *stream, const value *item) {
    write_value(stream, item, 0);
    fputc('\n', stream);
}

bytes json_text(job *job, const value *item) {
    memory_file *file = memory_file_open(job);
    json_write(file->stream, item);
    return memory_file_text(job, file);
}
