/* A picture as data, which gnuplot.c and the Python package draw alike (docs/pictures.md). */
#pragma once

#include "base/value.h"

/* What a mark stands for. Each has its own colour, and its own dashes and marker too. */
typedef enum role {
    ROLE_DATA,
    ROLE_SECOND, /* data to tell from the first */
    ROLE_PREDICTION,
    ROLE_STABLE,
    ROLE_UNSTABLE,
    ROLE_MARGINAL,
    ROLE_UNDECIDED,
    ROLE_BOUNDARY,
    ROLE_FAINT /* one of many thin lines */
} role;

typedef struct figure_axis {
    const char *label;
    bool log;            /* becomes linear if the data span less than a factor of ten */
    double lower, upper; /* if equal, the range fits the data */
} figure_axis;

typedef struct panel_frame {
    const char *title;
    figure_axis x, y;
    bool equal; /* a unit is as long on both axes */
    bool bare;  /* no axes are shown */
} panel_frame;

/* Puts an empty figure under the key `figure`. */
value *figure_new(job *job, value *parent, const char *title);
value *panel_new(job *job, value *figure, panel_frame frame);
/* Fixes the ranges, and moves to an edge what no axis can hold: infinities, and zero on a log
 * axis. Call it once, after the last series. */
void figure_finish(job *job, value *figure);

/* Series are drawn in order. `label` is for the legend, which shows each once; it may be nullptr.
 */
typedef struct pen {
    value *panel;
    role role;
    const char *label;
} pen;

void draw_line(pen with, const double *x, const double *y, size_t count); /* NaN leaves a gap */
void draw_points(pen with, const double *x, const double *y, size_t count);
void draw_polygon(pen with, const double *x, const double *y, size_t count);
void draw_band(pen with, const double *x, const double *lower, const double *upper, size_t count);
/* Any of these numbers may be infinite. */
void draw_stretch(pen with, double from, double to); /* of x, over the whole height */
void draw_cell(pen with, double x, double y, double x_end, double y_end);
void draw_segment(pen with, double x, double y, double x_end, double y_end);
void draw_arrow(pen with, double x, double y, double x_end, double y_end);
void draw_text(job *job, value *panel, double x, double y, const char *text); /* centred */
