#include "figure/figure.h"

#include <math.h>
#include <string.h>

enum { TITLE_WIDTH = 58, PANEL_TITLE_WIDTH = 54 };

/* Okabe and Ito's colours, from "Color Universal Design". */
static const struct {
    const char *name, *colour, *dashes, *marker;
    double width, opacity; /* of a line, and of an area */
} ROLES[] = {
    [ROLE_DATA] = {"data", "#0072B2", "solid", "circle", 1.6, 0.22},
    [ROLE_SECOND] = {"second", "#E69F00", "dash-dot", "square", 1.8, 0.3},
    [ROLE_PREDICTION] = {"prediction", "#000000", "dashed", "diamond", 1.6, 0.1},
    [ROLE_STABLE] = {"stable", "#56B4E9", "solid", "circle", 1.6, 0.22},
    [ROLE_UNSTABLE] = {"unstable", "#D55E00", "dashed", "triangle", 2, 0.38},
    [ROLE_MARGINAL] = {"marginal", "#F0E442", "dash-dot", "diamond", 2, 0.55},
    [ROLE_UNDECIDED] = {"undecided", "#555555", "dotted", "square", 1.6, 0.55},
    [ROLE_BOUNDARY] = {"boundary", "#000000", "dotted", "cross", 1.2, 0.1},
    [ROLE_FAINT] = {"faint", "#808080", "solid", "circle", 0.8, 0.15},
};

/* Users' names may hold control characters, which no picture's format allows. */
static char *printable(job *job, const char *text) {
    char *copy = job_format(job, "%s", text ? text : "");
    for (char *letter = copy; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == 0x7F)
            *letter = ' ';
    return copy;
}

static const char *wrapped(job *job, const char *text, ptrdiff_t width) {
    char *copy = printable(job, text), *line = copy, *space = nullptr;
    for (char *letter = copy; *letter; letter++) {
        if (*letter == ' ')
            space = letter;
        if (letter - line >= width && space) {
            *space = '\n';
            line = space + 1;
            space = nullptr;
        }
    }
    return copy;
}

value *figure_new(job *job, value *parent, const char *title) {
    value *figure = put_object(parent, "figure");
    put_text(figure, "title", "%s", wrapped(job, title, TITLE_WIDTH));
    put_list(figure, "panels");
    return figure;
}

static void put_axis(job *job, value *panel, const char *key, figure_axis given) {
    value *object = put_object(panel, key);
    put_text(object, "label", "%s", printable(job, given.label));
    put_boolean(object, "log", given.log);
    put_number(object, "lower", given.lower);
    put_number(object, "upper", given.upper);
}

value *panel_new(job *job, value *figure, panel_frame frame) {
    value *panel = put_object(value_member(figure, "panels"), nullptr);
    put_text(panel, "title", "%s", wrapped(job, frame.title, PANEL_TITLE_WIDTH));
    put_axis(job, panel, "x", frame.x);
    put_axis(job, panel, "y", frame.y);
    put_boolean(panel, "equal", frame.equal);
    put_boolean(panel, "bare", frame.bare);
    put_list(panel, "series");
    return panel;
}

static bool is_in_legend(const value *all, const char *label) {
    for (size_t i = 0; i < rlstab_count(all); i++) {
        const char *other = rlstab_text(rlstab_get(rlstab_item(all, i), "label"));
        if (other && strcmp(other, label) == 0)
            return true;
    }
    return false;
}

static value *add_series(pen with, const char *kind, const double *x, const double *y,
                         size_t count) {
    value *all = value_member(with.panel, "series"), *series = put_object(all, nullptr);
    put_text(series, "kind", "%s", kind);
    if (with.label && count && !is_in_legend(all, with.label))
        put_text(series, "label", "%s", with.label);
    put_text(series, "role", "%s", ROLES[with.role].name);
    put_text(series, "colour", "%s", ROLES[with.role].colour);
    put_array(series, "x", x, count);
    put_array(series, "y", y, count);
    return series;
}

static void add_stroke(pen with, const char *kind, const double *x, const double *y, size_t count) {
    value *series = add_series(with, kind, x, y, count);
    put_text(series, "dashes", "%s", ROLES[with.role].dashes);
    put_number(series, "width", ROLES[with.role].width);
}

/* Every kind of area is given by its outline. */
static value *add_area(pen with, const char *kind, const double *x, const double *y, size_t count) {
    value *series = add_series(with, kind, x, y, count);
    put_number(series, "opacity", ROLES[with.role].opacity);
    return series;
}

void draw_line(pen with, const double *x, const double *y, size_t count) {
    add_stroke(with, "line", x, y, count);
}

void draw_segment(pen with, double x, double y, double x_end, double y_end) {
    draw_line(with, (double[]){x, x_end}, (double[]){y, y_end}, 2);
}

void draw_arrow(pen with, double x, double y, double x_end, double y_end) {
    add_stroke(with, "arrow", (double[]){x, x_end}, (double[]){y, y_end}, 2);
}

void draw_points(pen with, const double *x, const double *y, size_t count) {
    put_text(add_series(with, "points", x, y, count), "marker", "%s", ROLES[with.role].marker);
}

void draw_polygon(pen with, const double *x, const double *y, size_t count) {
    add_area(with, "polygon", x, y, count);
}

void draw_band(pen with, const double *x, const double *lower, const double *upper, size_t count) {
    value *series = add_area(with, "band", nullptr, nullptr, count > 0);
    double *around_x = put_array(series, "x", nullptr, 2 * count);
    double *around_y = put_array(series, "y", nullptr, 2 * count);
    for (size_t i = 0, back = 2 * count - 1; i < count; i++, back--) {
        around_x[i] = around_x[back] = x[i];
        around_y[i] = lower[i];
        around_y[back] = upper[i];
    }
}

static void add_box(pen with, const char *kind, double x, double y, double x_end, double y_end) {
    add_area(with, kind, (double[]){x, x_end, x_end, x}, (double[]){y, y, y_end, y_end}, 4);
}

void draw_stretch(pen with, double from, double to) {
    add_box(with, "stretch", from, -INFINITY, to, INFINITY);
}

void draw_cell(pen with, double x, double y, double x_end, double y_end) {
    add_box(with, "cell", x, y, x_end, y_end);
}

void draw_text(job *job, value *panel, double x, double y, const char *text) {
    value *series = add_series((pen){panel, ROLE_BOUNDARY}, "text", &x, &y, 1);
    put_text(series, "text", "%s", printable(job, text));
}
