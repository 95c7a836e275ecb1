#include "jsr/polytope/panels.h"

#include "base/inlining.h"

#include <math.h>
#include <string.h>

enum { LANES = 4, GROUPS = PANEL / LANES };
typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

void panels_append(double *panels, size_t width, size_t index, const double *point) {
    double *panel = panels + index / PANEL * PANEL * width;
    if (index % PANEL == 0)
        memset(panel, 0, PANEL * width * sizeof *panel);
    for (size_t i = 0; i < width; i++)
        panel[i * PANEL + index % PANEL] = point[i];
}

ALWAYS_INLINE void panel_products(const double *panel, size_t size, const double *y, lanes *sums) {
    const lanes *row = (const lanes *)panel;
    for (size_t g = 0; g < GROUPS; g++)
        sums[g] = y[0] * row[g];
    for (size_t i = 1; i < size; i++)
        for (size_t g = 0; g < GROUPS; g++)
            sums[g] += y[i] * row[i * GROUPS + g];
}

/* For y = (p, q) and the point a + ib: (p'a +- q'b)^2 + (q'a -+ p'b)^2. */
ALWAYS_INLINE void complex_squares(const double *panel, size_t size, const double *y,
                                   lanes *squares) {
    lanes pa[GROUPS], qa[GROUPS], pb[GROUPS], qb[GROUPS];
    panel_products(panel, size, y, pa);
    panel_products(panel, size, y + size, qa);
    panel_products(panel + size * PANEL, size, y, pb);
    panel_products(panel + size * PANEL, size, y + size, qb);
    for (size_t g = 0; g < GROUPS; g++) {
        lanes cross = pa[g] * qb[g] - qa[g] * pb[g];
        for (size_t k = 0; k < LANES; k++)
            cross[k] = fabs(cross[k]);
        squares[g] = pa[g] * pa[g] + qa[g] * qa[g] + pb[g] * pb[g] + qb[g] * qb[g] + 2 * cross;
    }
}

EVERY_WIDTH static scored_point best_square(const panel_list *list, size_t first, size_t step,
                                            const double *y) {
    size_t size = list->size, width = list->is_complex ? 2 * size : size;
    scored_point best = {0, 0};
    for (size_t start = first * PANEL; start < list->count; start += step * PANEL) {
        lanes squares[GROUPS];
        if (list->is_complex) {
            complex_squares(list->panels + start * width, size, y, squares);
        } else {
            panel_products(list->panels + start * width, size, y, squares);
            for (size_t g = 0; g < GROUPS; g++)
                squares[g] *= squares[g];
        }
        for (size_t k = 0; list->scales && k < PANEL && start + k < list->count; k++)
            squares[k / LANES][k % LANES] *= list->scales[start + k] * list->scales[start + k];
        __auto_type is_higher = squares[0] > best.score;
        for (size_t g = 1; g < GROUPS; g++)
            is_higher |= squares[g] > best.score;
        if (!(is_higher[0] | is_higher[1] | is_higher[2] | is_higher[3]))
            continue;
        for (size_t k = 0; k < PANEL; k++) {
            double square = squares[k / LANES][k % LANES];
            best.index = square > best.score ? start + k : best.index;
            best.score = square > best.score ? square : best.score;
        }
    }
    return best;
}

scored_point panels_best(const panel_list *list, size_t first, size_t step, const double *y) {
    scored_point best = best_square(list, first, step, y);
    best.score = sqrt(best.score);
    return best;
}
