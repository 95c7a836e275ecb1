#include "io/json.h"

#include "base/utf8.h"

#include <ctype.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { DEEPEST = 16, MOST_KEYS = 200, MOST_VALUES = 16000000 };

typedef struct parser {
    job *job;
    const char *source;
    bytes text;
    yajl_handle handle;
    size_t counted, line; /* `line` is that of byte `counted` */

    value *root;
    value *open[DEEPEST];
    size_t depth;
    char *key, *token;
    size_t key_room, token_room;
} parser;

static void count_lines(parser *p, size_t until) {
    for (; p->counted < until && p->counted < p->text.size; p->counted++)
        p->line += p->text.data[p->counted] == '\n';
}

/* Unwinding through YAJL is safe: all its memory is the job's. */
[[noreturn]] static void refuse(parser *p, rlstab_status status, const char *cause) {
    count_lines(p, yajl_get_bytes_consumed(p->handle));
    job_fail(p->job, status, "%s, line %zu: %s", p->source, p->line, cause);
}

static const char *terminated(parser *p, char **buffer, size_t *room, const void *text,
                              size_t length) {
    if (length >= *room) {
        *room += length + 64;
        *buffer = job_resize(p->job, *buffer, *room, 1);
    }
    (*buffer)[length] = '\0';
    return memcpy(*buffer, text, length);
}

/* YAJL lets surrogates and overlong forms through. */
static void require_text(parser *p, const void *text, size_t length) {
    if (memchr(text, '\0', length))
        refuse(p, RLSTAB_BAD_INPUT, "a string holds the character \\u0000");
    if (!is_utf8(text, length))
        refuse(p, RLSTAB_BAD_INPUT, "a string is not valid UTF-8");
}

/* The container of the value that has just been read. */
static value *parent(parser *p) {
    if (!p->depth)
        refuse(p, RLSTAB_BAD_INPUT, "the file must hold one JSON object, between { and }");
    count_lines(p, yajl_get_bytes_consumed(p->handle));
    value_set_line(p->root, p->line);
    return p->open[p->depth - 1];
}

static const char *key(const parser *p) {
    return p->depth && rlstab_kind_of(p->open[p->depth - 1]) == RLSTAB_OBJECT ? p->key : nullptr;
}

static int on_null(void *p) {
    put_null(parent(p), key(p));
    return 1;
}

static int on_boolean(void *p, int truth) {
    put_boolean(parent(p), key(p), truth);
    return 1;
}

/* A number out of range stays as text, for the reader that knows its place to refuse. */
static int on_number(void *data, const char *digits, size_t length) {
    parser *p = data;
    const char *text = terminated(p, &p->token, &p->token_room, digits, length);
    number exact;
    if (number_parse(text, &exact))
        put_string(parent(p), key(p), text);
    else
        put_exact(parent(p), key(p), exact);
    return 1;
}

static int on_string(void *data, const unsigned char *text, size_t length) {
    parser *p = data;
    require_text(p, text, length);
    put_string(parent(p), key(p), terminated(p, &p->token, &p->token_room, text, length));
    return 1;
}

static int on_key(void *data, const unsigned char *text, size_t length) {
    parser *p = data;
    require_text(p, text, length);
    const value *object = p->open[p->depth - 1];
    if (rlstab_get(object, terminated(p, &p->key, &p->key_room, text, length)))
        refuse(p, RLSTAB_BAD_INPUT, job_format(p->job, "the key \"%.60s\" is given twice", p->key));
    if (rlstab_count(object) == MOST_KEYS)
        refuse(p, RLSTAB_TOO_LARGE, "an object is past the limit of 200 keys");
    return 1;
}

static int descend(parser *p, value *container) {
    if (p->depth == DEEPEST)
        refuse(p, RLSTAB_TOO_LARGE, "lists and objects are nested more than 16 deep");
    p->open[p->depth++] = container;
    return 1;
}

static int on_object(void *data) {
    parser *p = data;
    return descend(p, p->depth ? put_object(parent(p), key(p)) : p->root);
}

static int on_list(void *p) { return descend(p, put_list(parent(p), key(p))); }

static int on_end(void *p) {
    ((parser *)p)->depth--;
    return 1;
}

static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, nullptr,   nullptr,
                                         on_number, on_string,  on_object, on_key,
                                         on_end,    on_list,    on_end};

/* Where in nested lists the next value would go, as " at key[1][0]". */
static const char *place_in_lists(const parser *p) {
    const char *indices = "";
    for (size_t depth = p->depth; depth-- > 0 && rlstab_kind_of(p->open[depth]) == RLSTAB_LIST;) {
        const value *list = p->open[depth];
        indices = job_format(p->job, "[%zu]%s", rlstab_count(list) - (*indices != '\0'), indices);
        if (rlstab_key(list))
            return job_format(p->job, " at %.60s%s", rlstab_key(list), indices);
    }
    return "";
}

[[noreturn]] static void refuse_syntax(parser *p) {
    char cause[200];
    snprintf(cause, sizeof cause, "%s", (char *)yajl_get_error(p->handle, 0, nullptr, 0));
    size_t length = strcspn(cause, "\n");
    cause[length - (length && cause[length - 1] == '.')] = '\0';
    size_t at = yajl_get_bytes_consumed(p->handle);
    size_t from = at;
    while (from > 0 && at - from < 24 && p->text.data[from - 1] != '\n')
        from--;
    int shown = (int)(at - from + strcspn(p->text.data + at, "\r\n"));
    char *near = job_format(p->job, "%.*s", shown < 40 ? shown : 40, p->text.data + from);
    for (char *byte = near; *byte; byte++) /* the message itself must be valid text */
        *byte = isprint((unsigned char)*byte) || *byte == '\t' ? *byte : '?';
    refuse(p, RLSTAB_BAD_INPUT,
           job_format(p->job, "not valid JSON in UTF-8 (%s)%s, near: %s", cause, place_in_lists(p),
                      near));
}

/* YAJL does not check its allocations, so it takes the job's. */
static void *take(void *job, size_t size) { return job_alloc(job, size, 1); }
static void *resize(void *job, void *old, size_t size) { return job_resize(job, old, size, 1); }
static void give_back(void *job, void *block) { job_free(job, block); }

static bool precedes_value(char c) { return c == ',' || c == '[' || c == '{'; }

/* The last byte of the string or comment that starts here, or else `at`. */
static const char *end_of_quotation(const char *at, const char *end) {
    if (*at == '"')
        for (at++; at < end && *at != '"'; at++)
            at += *at == '\\' && at + 1 < end;
    else if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
        const char *closing = at[1] == '*' ? "*/" : "\n";
        const char *found = memmem(at + 2, (size_t)(end - at) - 2, closing, strlen(closing));
        at = found ? found + strlen(closing) - 1 : end;
    }
    return at;
}

/* Building that many values would take seconds and a gigabyte. An empty list counts twice. */
static bool has_too_many_values(bytes text) {
    size_t marks = 0, values = 0;
    for (size_t i = 0; i < text.size; i++)
        marks += precedes_value(text.data[i]);
    const char *end = text.data + text.size;
    for (const char *at = text.data; marks > MOST_VALUES && at < end; at++) {
        at = end_of_quotation(at, end);
        if (precedes_value(*at) && ++values > MOST_VALUES)
            return true;
    }
    return false;
}

value *json_parse(job *job, bytes text, const char *source) {
    text = without_byte_order_mark(text);
    if (text.size > MOST_VALUES && has_too_many_values(text))
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: past the limit of 16 million values in JSON; use arrays", source);
    value *root = value_new(job);
    job_mark_t mark = job_mark(job);
    parser *p = &(parser){job, source, text, .line = 1, .root = root};
    p->handle = yajl_alloc(&CALLBACKS, &(yajl_alloc_funcs){take, resize, give_back, job}, p);
    yajl_config(p->handle, yajl_allow_comments, 1);
    if (yajl_parse(p->handle, (unsigned char *)text.data, text.size) != yajl_status_ok)
        refuse_syntax(p);
    if (strspn(text.data, " \t\r\n") == text.size)
        job_fail(job, RLSTAB_BAD_INPUT, "%s: the file is empty", source);
    if (p->depth)
        refuse(p, RLSTAB_BAD_INPUT, "the file ends in the middle of its JSON; is it truncated?");
    if (yajl_complete_parse(p->handle) != yajl_status_ok)
        refuse(p, RLSTAB_BAD_INPUT, "the file must hold one JSON object, between { and }");
    job_release(job, mark);
    return root;
}
