#include "figure/gnuplot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* In points. Each panel has a box for its plot, with titles above and the legend below. */
enum { BOX_WIDTH = 340, BOX_HEIGHT = 280, LEFT = 78, RIGHT = 26, BELOW = 46, LINE = 15 };
enum { PANEL_WIDTH = LEFT + BOX_WIDTH + RIGHT, MOST_COLUMNS = 2, PNG_SCALE = 2 };

typedef struct page {
    FILE *script;
    size_t columns;
    double width, height;
    double heading, above, row_height; /* the figure's title; a panel's; a row of panels */
} page;

static const char *text_at(const value *object, const char *key) {
    const char *text = rlstab_text(rlstab_get(object, key));
    return text ? text : "";
}

static double number_at(const value *object, const char *key) {
    return rlstab_number(rlstab_get(object, key));
}

static bool has(const value *object, const char *key, const char *text) {
    return strcmp(text_at(object, key), text) == 0;
}

/* gnuplot runs backquotes and expands macros before it reads escapes, so escaped text is inert.
 * An octal escape that starts with 0 has four digits. */
static void write_quoted(FILE *script, const char *text) {
    fputc('"', script);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        if (isalnum(*letter) || strchr(" .,:-+()/=", *letter))
            fputc(*letter, script);
        else
            fprintf(script, *letter < 0100 ? "\\%04o" : "\\%03o", *letter);
    fputc('"', script);
}

static void write_setting(FILE *script, const char *name, const char *text) {
    fprintf(script, "set %s ", name);
    write_quoted(script, text);
    fputs(" noenhanced", script);
}

static double lines_of(const char *text) {
    double count = *text != 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static page page_for(FILE *script, const value *figure) {
    const value *panels = rlstab_get(figure, "panels");
    size_t count = rlstab_count(panels), columns = count < MOST_COLUMNS ? count : MOST_COLUMNS;
    size_t rows = (count + columns - 1) / columns;
    double title_lines = 0, legend_lines = 0;
    for (size_t i = 0; i < count; i++) {
        const value *all = rlstab_get(rlstab_item(panels, i), "series");
        double labels = 0;
        for (size_t k = 0; k < rlstab_count(all); k++)
            labels += rlstab_get(rlstab_item(all, k), "label") != nullptr;
        legend_lines = fmax(legend_lines, labels);
        title_lines = fmax(title_lines, lines_of(text_at(rlstab_item(panels, i), "title")));
    }
    page p = {script, columns, (double)columns * PANEL_WIDTH,
              .heading = (LINE + 2) * lines_of(text_at(figure, "title")) + 8,
              .above = LINE * title_lines + 14};
    p.row_height = p.above + BOX_HEIGHT + BELOW + LINE * legend_lines + 12;
    p.height = p.heading + (double)rows * p.row_height;
    return p;
}

static void write_terminal(const page *p, rlstab_format format) {
    fputs("set encoding utf8\nset terminal ", p->script);
    if (format == RLSTAB_AS_SVG_SCRIPT)
        fprintf(p->script, "svg size %g,%g dynamic font 'sans-serif,10.5'", p->width, p->height);
    else if (format == RLSTAB_AS_PNG_SCRIPT)
        fprintf(p->script,
                "pngcairo size %g,%g font 'sans,10' fontscale %g linewidth %d "
                "pointscale %d dashlength 1.5",
                PNG_SCALE * p->width, PNG_SCALE * p->height, 0.75 * PNG_SCALE, PNG_SCALE,
                PNG_SCALE);
    else
        fprintf(p->script, "pdfcairo size %gin,%gin font 'sans,10' fontscale 0.75 linewidth 1.5",
                p->width / 72, p->height / 72);
    fputs(" enhanced background 'white'\nset clip two\nset multiplot\n", p->script);
}

/* gnuplot's own series takes time in proportion to the factor between two ticks. */
static void write_sparse_decades(FILE *script, const char *name, double lower, double upper,
                                 int stride) {
    int first = stride * (int)ceil(log10(lower) / stride);
    fprintf(script, "set %stics out nomirror scale 0.6 (", name);
    for (int power = first; power <= log10(upper); power += stride)
        fprintf(script, "%s'10^{%d}' 1e%d", power > first ? ", " : "", power, power);
    fputs(")\n", script);
}

static void write_axis(FILE *script, const value *panel, const char *name) {
    const value *axis = rlstab_get(panel, name);
    bool log = rlstab_boolean(rlstab_get(axis, "log"));
    double lower = number_at(axis, "lower"), upper = number_at(axis, "upper");
    fprintf(script, "unset logscale %s\nset %srange [%.17e:%.17e]\n", name, name, lower, upper);
    if (log)
        fprintf(script, "set logscale %s\n", name);
    fprintf(script, "set format %s '%s'\n", name, log ? "10^{%T}" : "%h");
    /* gnuplot's own choice crowds long labels together. */
    double rough = (upper - lower) / (*name == 'x' ? 4.5 : 7), unit = pow(10, floor(log10(rough)));
    double step = log ? pow(10, ceil(log10(upper) / 8 - log10(lower) / 8))
                      : unit * (rough > 6 * unit     ? 10
                                : rough > 2.5 * unit ? 5
                                : rough > 1.2 * unit ? 2
                                                     : 1);
    if (rlstab_boolean(rlstab_get(panel, "bare")))
        fprintf(script, "unset %stics\n", name);
    else if (log && step > 10)
        write_sparse_decades(script, name, lower, upper, (int)lround(log10(step)));
    else
        fprintf(script, "set %stics %.3e out nomirror scale 0.6,0.3\n", name, step);
    fprintf(script, log && step <= 10 ? "set m%stics default\n" : "unset m%stics\n", name);
    write_setting(script, *name == 'x' ? "xlabel" : "ylabel", text_at(axis, "label"));
    fputc('\n', script);
}

static void write_frame(const page *p, const value *panel, size_t index) {
    FILE *script = p->script;
    size_t row = index / p->columns;
    double inset = rlstab_boolean(rlstab_get(panel, "equal")) ? (BOX_WIDTH - BOX_HEIGHT) / 2.0 : 0;
    double left = (double)(index % p->columns) * PANEL_WIDTH + LEFT;
    double top = p->height - p->heading - (double)row * p->row_height - p->above;
    fprintf(script, "set lmargin at screen %g\nset rmargin at screen %g\n",
            (left + inset) / p->width, (left + BOX_WIDTH - inset) / p->width);
    fprintf(script, "set tmargin at screen %g\nset bmargin at screen %g\n", top / p->height,
            (top - BOX_HEIGHT) / p->height);
    fprintf(script, "set key at screen %g,%g top left Left reverse noenhanced samplen 3\n",
            (left + inset) / p->width, (top - BOX_HEIGHT - BELOW) / p->height);
    fprintf(script, "set border %d\n", rlstab_boolean(rlstab_get(panel, "bare")) ? 0 : 15);
    write_setting(script, "title", text_at(panel, "title"));
    fputs(" offset 0,-0.5\n", script);
    write_axis(script, panel, "x");
    write_axis(script, panel, "y");
}

static void write_data(FILE *script, const value *series, size_t index) {
    const double *x = rlstab_numbers(rlstab_get(series, "x"));
    const double *y = rlstab_numbers(rlstab_get(series, "y"));
    if (has(series, "kind", "text")) {
        write_setting(script, "label", text_at(series, "text"));
        fprintf(script, " at %.17e,%.17e center front\n", *x, *y);
        return;
    }
    fprintf(script, "$series%zu << END\n", index);
    if (has(series, "kind", "arrow"))
        fprintf(script, "%.12g %.12g %.12g %.12g\n", x[0], y[0], x[1] - x[0], y[1] - y[0]);
    else
        for (size_t k = 0; k < rlstab_count(rlstab_get(series, "x")); k++)
            if (isnan(x[k]) || isnan(y[k]))
                fputc('\n', script);
            else
                fprintf(script, "%.12g %.12g\n", x[k], y[k]);
    fputs("END\n", script);
}

static void write_style(FILE *script, const value *series) {
    if (rlstab_get(series, "opacity"))
        fprintf(script, "filledcurves closed fillstyle transparent solid %g noborder",
                number_at(series, "opacity"));
    else if (rlstab_get(series, "marker"))
        fprintf(script, "points pointsize 0.7 pointtype %d",
                has(series, "marker", "circle")     ? 7
                : has(series, "marker", "square")   ? 5
                : has(series, "marker", "triangle") ? 9
                : has(series, "marker", "diamond")  ? 13
                                                    : 2);
    else
        fprintf(script, "%s linewidth %g dashtype %s",
                has(series, "kind", "arrow") ? "vectors head filled size screen 0.009,20 fixed"
                                             : "lines",
                number_at(series, "width"),
                has(series, "dashes", "solid")    ? "solid"
                : has(series, "dashes", "dashed") ? "(8,5)"
                : has(series, "dashes", "dotted") ? "(2,4)"
                                                  : "(9,4,2,4)");
    fprintf(script, " linecolor rgb '%s' title ", text_at(series, "colour"));
    write_quoted(script, text_at(series, "label"));
}

static void write_series(FILE *script, const value *all) {
    for (size_t i = 0; i < rlstab_count(all); i++)
        write_data(script, rlstab_item(all, i), i);
    fputs("plot NaN notitle", script); /* a panel may have nothing else */
    for (size_t i = 0; i < rlstab_count(all); i++) {
        const value *series = rlstab_item(all, i);
        if (has(series, "kind", "text") || !rlstab_count(rlstab_get(series, "x")))
            continue;
        fprintf(script, ", \\\n  $series%zu with ", i);
        write_style(script, series);
    }
    fputs("\nunset label\n", script);
}

void gnuplot_write(FILE *script, const value *figure, rlstab_format format) {
    page p = page_for(script, figure);
    write_terminal(&p, format);
    write_setting(script, "label", text_at(figure, "title"));
    fprintf(script, " at screen 0.5,%g center font ',12'\n", 1 - LINE / p.height);
    const value *panels = rlstab_get(figure, "panels");
    for (size_t i = 0; i < rlstab_count(panels); i++) {
        write_frame(&p, rlstab_item(panels, i), i);
        write_series(script, rlstab_get(rlstab_item(panels, i), "series"));
    }
    fputs("unset multiplot\n", script);
}
