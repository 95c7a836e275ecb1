/* `check` for a linear rule: the eigenvalues of its mean dynamics against the boundary. */
#include "figure/eigenvalues.h"
#include "figure/pictures.h"

#include <math.h>

enum { CIRCLE_POINTS = 721 };
static const double ZOOM = 4; /* the second panel's reach, over the least stable mode's growth */

static void draw_half_plane(value *panel) {
    draw_stretch((pen){panel, ROLE_STABLE, "modes that decay"}, -INFINITY, 0);
    draw_segment((pen){panel, ROLE_BOUNDARY, "boundary of stability"}, 0, -INFINITY, 0, INFINITY);
}

static void draw_disc(value *panel) {
    double x[CIRCLE_POINTS], y[CIRCLE_POINTS];
    for (size_t i = 0; i < CIRCLE_POINTS; i++)
        sincos(2 * M_PI * (double)i / (CIRCLE_POINTS - 1), &y[i], &x[i]);
    draw_polygon((pen){panel, ROLE_STABLE, "modes that decay"}, x, y, CIRCLE_POINTS);
    draw_line((pen){panel, ROLE_BOUNDARY, "boundary of stability"}, x, y, CIRCLE_POINTS);
}

void draw_stable_set(value *panel, bool is_disc) { (is_disc ? draw_disc : draw_half_plane)(panel); }

/* Those whose growth is within `reach` of zero. */
static void draw_modes(job *job, value *panel, const eigenvalues *e, const double *x,
                       const double *y, double reach) {
    for (int growing = 0; growing < 2; growing++) {
        double *picked_x = NEW(job, double, e->count), *picked_y = NEW(job, double, e->count);
        size_t count = 0;
        for (size_t i = 0; i < e->count; i++)
            if (fabs(e->growth[i]) <= reach && (!e->is_faint && e->growth[i] > 0) == growing) {
                picked_x[count] = x[i];
                picked_y[count++] = y[i];
            }
        draw_points(growing ? (pen){panel, ROLE_UNSTABLE, "eigenvalues past the boundary"}
                            : (pen){panel, ROLE_DATA, "eigenvalues"},
                    picked_x, picked_y, count);
    }
}

static void add_close_view(const scene *s, const eigenvalues *e) {
    double reach = ZOOM * fabs(e->growth[e->leading]);
    bool is_ode = e->step == 0;
    value *panel = panel_new(
        s->job, s->figure,
        (panel_frame){"Close to the boundary",
                      {is_ode ? "real part" : "modulus - 1", false, -1.05 * reach, reach / 2},
                      {is_ode ? "imaginary part" : "argument (radians)"}});
    draw_half_plane(panel);
    draw_modes(s->job, panel, e, e->growth, e->frequency, reach);
}

void picture_of_spectrum(const scene *s) {
    eigenvalues e = eigenvalues_of(s->job, s->problem);
    const char *title = job_format(
        s->job, "Eigenvalues of the %s%s", e.step > 0 ? "averaged update" : "mean ODE",
        e.is_faint && e.count ? "; the least stable is within rounding of the boundary" : "");
    value *panel = panel_new(s->job, s->figure,
                             (panel_frame){title, {"real part"}, {"imaginary part"}, e.step > 0});
    draw_stable_set(panel, e.step > 0);
    draw_modes(s->job, panel, &e, e.real, e.imaginary, INFINITY);
    if (!e.is_faint)
        add_close_view(s, &e);
}
