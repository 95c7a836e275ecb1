/* `jsr`: how the gap closed and, for 2 x 2 matrices, the polytope that the checker passed. */
#include "figure/pictures.h"

#include <math.h>
#include <string.h>

enum { PHASES = 64, DIRECTIONS = 1440 };

typedef struct outline {
    size_t count;
    double *x, *y;
} outline;

static double bound_in(const value *round, const char *key) {
    return rlstab_number(rlstab_get(round, key));
}

/* The last round is the result's own, which the checker proved. */
static void add_gap_panels(const scene *s, bool with_bounds) {
    const value *rounds = rlstab_get(s->material, "rounds");
    size_t count = rlstab_count(rounds) + 1;
    double *round = NEW(s->job, double, 4 * count), *lower = round + count, *upper = lower + count;
    double *gap = upper + count;
    for (size_t k = 0; k < count; k++) {
        const value *bounds = k + 1 < count ? rlstab_item(rounds, k) : s->result;
        round[k] = (double)k + 1;
        lower[k] = bound_in(bounds, "lower");
        upper[k] = bound_in(bounds, "upper");
        gap[k] = upper[k] == lower[k] ? 0 : fmax(upper[k] / lower[k] - 1, 0);
    }
    double tolerance = bound_in(rlstab_get(s->result, "parameters"), "tolerance");
    figure_axis y = {"upper / lower - 1", true, fmin(tolerance / 100, 0.01), 1};
    for (size_t k = 0; k < count; k++) {
        y.upper = gap[k] < 1e100 ? fmax(y.upper, 2 * gap[k]) : y.upper;
        y.lower = gap[k] > 0 ? fmin(y.lower, gap[k] / 2) : y.lower;
    }
    figure_axis x = {"round of the search", false, 0, (double)(count < 5 ? 5 : count + 1)};
    value *panel = panel_new(s->job, s->figure, (panel_frame){"The closing gap", x, y});
    draw_segment((pen){panel, ROLE_BOUNDARY, "tolerance"}, -INFINITY, tolerance, INFINITY,
                 tolerance);
    draw_line((pen){panel, ROLE_DATA, "in floating point"}, round, gap, count);
    draw_points((pen){panel, ROLE_PREDICTION, "proved"}, round + count - 1, gap + count - 1, 1);
    if (!with_bounds)
        return;
    panel = panel_new(s->job, s->figure, (panel_frame){"The bounds", x, {"joint spectral radius"}});
    draw_line((pen){panel, ROLE_SECOND, "upper"}, round, upper, count);
    draw_line((pen){panel, ROLE_DATA, "lower"}, round, lower, count);
    draw_points((pen){panel, ROLE_PREDICTION, "proved"}, (double[]){(double)count, (double)count},
                (double[]){lower[count - 1], upper[count - 1]}, 2);
}

static outline outline_new(job *job, size_t room) {
    return (outline){0, NEW(job, double, room), NEW(job, double, room)};
}

static void add_point(outline *o, double x, double y) {
    o->x[o->count] = x;
    o->y[o->count++] = y;
}

/* The points whose hull is the polytope, or the real section of an elliptic one. */
static outline corners_of(job *job, const value *evidence, const char *kind) {
    const value *listed = rlstab_get(evidence, "vertices");
    bool is_monotone = strstr(kind, "monotone"), is_elliptic = strstr(kind, "elliptic");
    size_t width = is_elliptic ? 4 : 2, phases = is_elliptic ? PHASES : 2;
    size_t count = rlstab_count(listed) / width;
    outline o = outline_new(job, (count + 2) * (phases + 2));
    static const double FRAME[3][4] = {{1, 0}, {0, 1}, {1, 1}};
    for (size_t k = 0; k < count + 2; k++) {
        const double *v =
            k < count ? rlstab_numbers(listed) + k * width : FRAME[is_monotone ? 2 : k - count];
        for (int quadrant = 0; is_monotone && quadrant < 4; quadrant++)
            add_point(&o, quadrant & 1 ? -v[0] : v[0], quadrant & 2 ? -v[1] : v[1]);
        for (size_t t = 0; !is_monotone && t < phases; t++) {
            double angle = 2 * M_PI * (double)t / (double)phases;
            add_point(&o, cos(angle) * v[0] + (is_elliptic ? sin(angle) * v[2] : 0),
                      cos(angle) * v[1] + (is_elliptic ? sin(angle) * v[3] : 0));
        }
    }
    return o;
}

/* The farthest point in each direction, once round and back to the first. */
static outline hull_of(job *job, outline points) {
    outline hull = outline_new(job, DIRECTIONS + 1);
    size_t last = SIZE_MAX;
    for (size_t d = 0; d <= DIRECTIONS; d++) {
        double angle = 2 * M_PI * ((double)(d % DIRECTIONS) + 0.5) / DIRECTIONS;
        double u = cos(angle), v = sin(angle);
        size_t best = 0;
        for (size_t k = 1; k < points.count; k++)
            if (u * (points.x[k] - points.x[best]) + v * (points.y[k] - points.y[best]) > 0)
                best = k;
        if (best != last)
            add_point(&hull, points.x[best], points.y[best]);
        last = best;
    }
    return hull;
}

static outline image_of(job *job, outline o, const double a[4], bool transposed, double factor) {
    outline image = outline_new(job, o.count);
    for (size_t k = 0; k < o.count; k++)
        add_point(&image, factor * (a[0] * o.x[k] + a[transposed ? 2 : 1] * o.y[k]),
                  factor * (a[transposed ? 1 : 2] * o.x[k] + a[3] * o.y[k]));
    return image;
}

/* Undoes the change of basis, the balancing and the order of the rows: see docs/jsr.md. */
static outline in_given_coordinates(job *job, outline o, const value *block, bool transposed) {
    const double *basis = rlstab_numbers(rlstab_get(rlstab_get(block, "upper"), "basis"));
    const value *exponents = rlstab_get(rlstab_get(block, "scaling"), "rows");
    double undo[4] = {};
    for (size_t i = 0; i < 2; i++) {
        double exponent = rlstab_numbers(exponents) ? rlstab_numbers(exponents)[i]
                          : exponents               ? rlstab_number(rlstab_item(exponents, i))
                                                    : 0;
        size_t row = (size_t)rlstab_number(rlstab_item(rlstab_get(block, "rows"), i));
        undo[2 * row + i] = exp2(transposed ? -exponent : exponent);
    }
    return image_of(job, basis ? image_of(job, o, basis, false, 1) : o, undo, false, 1);
}

static void add_polytope_panel(const scene *s, const value *block, const char *kind) {
    job *job = s->job;
    bool transposed = rlstab_boolean(rlstab_get(rlstab_get(block, "scaling"), "transposed"));
    outline hull = hull_of(job, corners_of(job, rlstab_get(block, "upper"), kind));
    hull = in_given_coordinates(job, hull, block, transposed);
    const char *title = job_format(job, "An invariant %s of the %smatrices",
                                   strstr(kind, "elliptic") ? "hull of ellipses" : "polytope",
                                   transposed ? "transposed " : "");
    value *panel = panel_new(
        job, s->figure, (panel_frame){title, {"first coordinate"}, {"second coordinate"}, true});
    draw_polygon((pen){panel, ROLE_STABLE, "the invariant set"}, hull.x, hull.y, hull.count);
    static const role ROLES[] = {ROLE_DATA, ROLE_SECOND, ROLE_PREDICTION};
    for (size_t k = 0; k < s->matrices->shape[0] && k < PHASES; k++) {
        outline image = image_of(job, hull, s->matrices->entries.value + 4 * k, transposed,
                                 1 / bound_in(s->result, "upper"));
        const char *label = job_format(job, "its image under matrix %zu, over the upper bound", k);
        draw_line(k < 3 ? (pen){panel, ROLES[k], label} : (pen){panel, ROLE_FAINT, "under others"},
                  image.x, image.y, image.count);
    }
}

void picture_of_jsr(const scene *s) {
    const value *blocks = rlstab_get(rlstab_get(s->material, "evidence"), "blocks");
    const value *block = rlstab_count(blocks) == 1 ? rlstab_item(blocks, 0) : nullptr;
    const char *kind = rlstab_text(rlstab_get(rlstab_get(block, "upper"), "kind"));
    bool has_polytope = kind && strstr(kind, "polytope");
    add_gap_panels(s, !has_polytope);
    if (has_polytope)
        add_polytope_panel(s, block, kind);
}
