/* The page's HTML. It needs no script and no other file. */
#include "report.h"

#include "../plot.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char STYLE[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#111;background:#fff;max-width:62rem;"
    "margin:auto;padding:1rem;overflow-wrap:break-word}"
    "h1,h2{line-height:1.2}h2{margin-top:3rem}a{color:#005a8c}"
    "aside{border-left:.3rem solid #D55E00;background:#fdf1e8;padding:.6rem 1rem}"
    "figure{margin:2rem 0}figcaption{font-size:.92rem}"
    "figure div{display:flex;flex-wrap:wrap;justify-content:center;align-items:flex-start}"
    "img{width:30rem;max-width:100%}"
    "table{border-collapse:collapse;width:100%;table-layout:fixed}"
    "th,td{text-align:left;vertical-align:top;padding:.5rem}tr{border-bottom:1px solid #ccc}"
    "thead th:first-child{width:8rem}thead th:last-child{width:48%}"
    "small{display:block;color:#444;margin-top:.3rem}"
    "@media(max-width:42rem){thead{display:none}tr,th,td{display:block}tr{padding:.5rem 0}"
    "th,td{padding:.15rem 0}td:last-child:before{content:'We find: ';font-weight:bold}}";

static void write_escaped(FILE *page, const char *text) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
}

static void write_as_address(FILE *page, const char *text) {
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        if (isalnum(*letter) || strchr(" .,-/=:()'", *letter))
            fputc(*letter, page);
        else
            fprintf(page, "%%%02X", *letter);
}

static void write_formatted(report *r, const char *format, va_list values) {
    char *text = nullptr;
    if (vasprintf(&text, format, values) < 0)
        job_fail(r->job, RLSTAB_NO_MEMORY, "out of memory for the page");
    write_escaped(r->page, text);
    free(text);
}

static void write_link(FILE *page, const char *file) {
    fputs("<a href=\"", page);
    write_as_address(page, file);
    fputs("\">", page);
    write_escaped(page, file);
    fputs("</a>", page);
}

void element(report *r, const char *tag, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fprintf(r->page, "<%s>", tag);
    write_formatted(r, format, values);
    fprintf(r->page, "</%s>\n", tag);
    va_end(values);
}

void page_begin(report *r, const char *title) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          r->page);
    element(r, "title", "%s", title);
    fprintf(r->page, "<style>%s</style>\n</head>\n<body>\n", STYLE);
    element(r, "h1", "%s", title);
}

void page_end(report *r) { fputs("</body>\n</html>\n", r->page); }

picture_panel panel_begin(report *r, panel_frame frame) {
    value *result = value_new(r->job);
    return (picture_panel){result, panel_new(r->job, figure_new(r->job, result, ""), frame)};
}

static void write_picture(report *r, picture_panel p) {
    figure_finish(r->job, value_member(p.result, "figure"));
    char *script = nullptr, *svg = nullptr;
    size_t size = 0;
    rlstab_status status = rlstab_render(r->context, p.result, RLSTAB_AS_SVG_SCRIPT, &script);
    if (status != RLSTAB_OK)
        job_fail(r->job, status, "%s", rlstab_message(r->context));
    bool drawn = gnuplot_run(script, &svg, &size);
    free(script);
    if (!drawn)
        job_fail(r->job, RLSTAB_FILE_ERROR, "a picture could not be drawn");
    fputs("<img alt=\"", r->page);
    write_escaped(r->page, text_of(p.panel, "title"));
    fputs("\" src=\"data:image/svg+xml,", r->page);
    write_as_address(r->page, svg);
    fputs("\">\n", r->page);
    free(svg);
}

void page_figure(report *r, const picture_panel *panels, size_t count, const char *caption) {
    fputs("<figure><div>\n", r->page);
    for (size_t i = 0; i < count; i++)
        write_picture(r, panels[i]);
    fputs("</div>", r->page);
    element(r, "figcaption", "%s", caption);
    fputs("</figure>\n", r->page);
}

void table_begin(report *r, const char *first, const char *second, const char *third) {
    fputs("<table><thead><tr>", r->page);
    element(r, "th", "%s", first);
    element(r, "th", "%s", second);
    element(r, "th", "%s", third);
    fputs("</tr></thead><tbody>\n", r->page);
}

void table_row(report *r, const char *place, const char *claim, answer evidence, const char *found,
               ...) {
    fputs("<tr>", r->page);
    element(r, "th", "%s", place);
    element(r, "td", "%s", claim);
    va_list values;
    va_start(values, found);
    fputs("<td>", r->page);
    write_formatted(r, found, values);
    va_end(values);
    fputs("<small>", r->page);
    if (evidence.certificate) {
        fputs("Certificate: ", r->page);
        write_link(r->page, evidence.certificate);
    } else {
        fputs("In floating point.", r->page);
    }
    if (evidence.command) {
        fputs("<br>", r->page);
        element(r, "code", "%s", evidence.command);
    }
    fputs("</small></td></tr>\n", r->page);
}

void table_end(report *r) { fputs("</tbody></table>\n", r->page); }

void page_files(report *r, const char *heading, const value *files) {
    element(r, "h3", "%s", heading);
    fputs("<ul>\n", r->page);
    for (size_t i = 0; i < rlstab_count(files); i++) {
        fputs("<li>", r->page);
        write_link(r->page, rlstab_key(rlstab_item(files, i)));
        element(r, "small", "%s", rlstab_text(rlstab_item(files, i)));
        fputs("</li>\n", r->page);
    }
    fputs("</ul>\n", r->page);
}
