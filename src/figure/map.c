/* `region` over two parameters: a strip for each value of the second. Nothing is known between
 * those values, so the strips do not touch. */
#include "figure/pictures.h"

#include <math.h>

static const double STRIP_SHARE = 0.75; /* of the distance between two values */

static double second_value(const value *row) { return rlstab_number(rlstab_item(row, 0)); }

void picture_of_map(const scene *s) {
    const value *rows = rlstab_get(s->result, "map");
    const char *second = rlstab_text(rlstab_get(s->result, "across"));
    double first = second_value(rlstab_item(rows, 0)), last = first, gaps = 0;
    for (size_t i = 0; i < rlstab_count(rows); i++) {
        gaps += second_value(rlstab_item(rows, i)) != last;
        last = second_value(rlstab_item(rows, i));
    }
    bool log = last > 100 * first;
    double half = STRIP_SHARE / 2 * (log ? log10(last / first) : last - first) / fmax(gaps, 1);
    figure_axis x = parameter_axis(s->problem, rows);
    const char *title = job_format(
        s->job, "Each strip is the region in %s at the %s of its centre line", x.label, second);
    value *panel = panel_new(s->job, s->figure, (panel_frame){title, x, {second, log}});
    for (size_t i = 0; i < rlstab_count(rows); i++) {
        const value *row = rlstab_item(rows, i);
        double at = second_value(row);
        draw_cell(stretch_pen(panel, row), rlstab_number(rlstab_get(row, "lower")),
                  log ? at / pow(10, half) : at - half, rlstab_number(rlstab_get(row, "upper")),
                  log ? at * pow(10, half) : at + half);
    }
}
