/* The linear programs' inner loops. Points are stored in panels: PANEL points side by side,
 * coordinate after coordinate, so that their products with one vector fill the vector registers. */
#pragma once

#include <math.h>
#include <stddef.h>

enum { PANEL = 16 };

static inline double dot(size_t count, const double *x, const double *y) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static inline void add_multiple(size_t count, double factor, const double *restrict x,
                                double *restrict sum) {
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * x[i];
}

static inline void scale(size_t count, double factor, double *x) {
    for (size_t i = 0; i < count; i++)
        x[i] *= factor;
}

static inline double length_of(size_t count, const double *x) { return sqrt(dot(count, x, x)); }

/* The rest of a new panel is set to zero. */
void panels_append(double *panels, size_t width, size_t index, const double *point);

typedef struct panel_list {
    const double *panels;
    size_t size, count;
    bool is_complex;
    const double *scales; /* of each point's score; nullptr for ones */
} panel_list;

typedef struct scored_point {
    size_t index;
    double score;
} scored_point;

/* A point's score is the most that y takes on its multiples of modulus 1, and on its conjugate's.
 * Finds the highest in the panels first, first + step, and so on. */
scored_point panels_best(const panel_list *list, size_t first, size_t step, const double *y);
