/* `check` for a rule with a maximum: trajectories of the mean dynamics, from the ball of the norm
 * that the checker passed, or beside the witness of divergence. */
#include "analysis/control_limit.h"
#include "analysis/divergence.h"
#include "figure/pictures.h"
#include "simulate/weights.h"
#include "switching/of_dynamics.h"
#include "switching/orbit.h"

#include <math.h>
#include <string.h>

enum { STARTS = 12, OUTLINE_POINTS = 10 * STARTS * 2, MOST_RECORDS = 400 };
static const double OPERATIONS = 2e7, MOST_STEPS = 1e5; /* for each trajectory */
static const double TIME_CONSTANTS = 4, FARTHEST = 8;   /* it ends after these, or this far out */
static const double ODE_STEP = 0.05;                    /* over the size of the generators */

typedef struct portrait {
    job *job;
    const dynamics *mean;
    family family;
    const double *drive, *offset;
    double step, steps;
    bool is_ode;
    const double *centre;
    size_t shown[2];         /* the coordinates of the plane; the same one twice if it is alone */
    const matrix *transform; /* the ball's, if it is an ellipsoid */
    const double *widths;    /* or if it is a box */
    double radius;
    value *plane, *course; /* panels; there is no plane for one coordinate */
} portrait;

static double distance_from_centre(const portrait *p, const double *x, double *scratch) {
    for (size_t i = 0; i < p->mean->size; i++)
        scratch[i] = x[i] - p->centre[i];
    return norm_around(0, scratch, p->mean->size);
}

static void draw_trajectory(const portrait *p, role role, const char *label, const double *start) {
    double x[MOST_RECORDS], y[MOST_RECORDS], time[MOST_RECORDS], distance[MOST_RECORDS];
    walker w = walker_at(p->job, &p->family, start);
    uint32_t *policy = NEW(p->job, uint32_t, p->family.groups);
    size_t count = 0;
    for (uint64_t k = 0, next = 0; (double)k <= p->steps && count < MOST_RECORDS; k++) {
        if (k == next) {
            next += 1 + k / 32;
            x[count] = w.x[p->shown[0]];
            y[count] = w.x[p->shown[1]];
            time[count] = (double)k * (p->is_ode ? p->step : 1);
            distance[count] = distance_from_centre(p, w.x, w.change);
            count++;
            if (!(distance[count - 1] <= FARTHEST * distance[0]))
                break;
            job_poll(p->job);
        }
        walker_choose(&w, p->offset, policy);
        walker_move(&w, policy, p->drive, p->step);
    }
    if (p->plane)
        draw_line((pen){p->plane, role, label}, x, y, count);
    draw_line((pen){p->course, role, label}, time, p->plane ? distance : x, count);
}

/* The point of the ball that reaches farthest at this angle in the plane; without one, of a circle.
 * For the ellipsoid |T x| <= 1 and a direction u, it lies along T^-1 T^-T u. */
static double *outermost(const portrait *p, const matrix *inverse, double angle) {
    size_t n = p->mean->size;
    double *x = NEW(p->job, double, n), u[2] = {cos(angle), p->plane ? sin(angle) : 0};
    if (inverse) {
        double *z = NEW(p->job, double, n);
        for (size_t j = 0; j < n; j++)
            z[j] = u[0] * matrix_doubles(inverse)[p->shown[0] * n + j] +
                   u[1] * matrix_doubles(inverse)[p->shown[1] * n + j];
        matrix_apply(inverse, 1 / norm_around(0, z, n), z, x);
    }
    for (size_t k = 0; k < 2 && !inverse; k++)
        x[p->shown[k]] +=
            u[k] * (p->widths ? p->widths[p->shown[k]] / fmax(fabs(u[0]), fabs(u[1])) : 1);
    return x;
}

static void draw_ball_and_starts(const portrait *p, bool has_ball) {
    size_t n = p->mean->size, points = p->plane ? OUTLINE_POINTS : 2;
    const matrix *inverse =
        p->transform
            ? matrix_solve(p->transform, matrix_dense(matrix_identity(p->transform->algebra, n)))
            : nullptr;
    double x[OUTLINE_POINTS] = {}, y[OUTLINE_POINTS] = {}, *starts[OUTLINE_POINTS];
    double scale = p->radius / fmax(outermost(p, inverse, 0)[p->shown[0]],
                                    p->plane ? outermost(p, inverse, M_PI / 2)[p->shown[1]] : 0);
    for (size_t k = 0; k < points; k++) {
        starts[k] = outermost(p, inverse, 2 * M_PI * (double)k / (double)points);
        for (size_t i = 0; i < n; i++)
            starts[k][i] = p->centre[i] + scale * starts[k][i];
        x[k] = starts[k][p->shown[0]];
        y[k] = starts[k][p->shown[1]];
    }
    const char *ball = "a ball of the certified norm";
    if (has_ball && p->plane)
        draw_polygon((pen){p->plane, ROLE_STABLE, ball}, x, y, points);
    else if (has_ball)
        draw_cell((pen){p->course, ROLE_STABLE, ball}, -INFINITY, x[1], INFINITY, x[0]);
    for (size_t k = 0; k < points; k += p->plane ? OUTLINE_POINTS / STARTS : 1)
        draw_trajectory(p, has_ball ? ROLE_DATA : ROLE_FAINT, "trajectories", starts[k]);
}

/* The box is certified within each block, so both coordinates must be in one. */
static bool choose_box(portrait *p, const value *norm) {
    const double *blocks = rlstab_numbers(rlstab_get(norm, "blocks"));
    size_t n = p->mean->size, *first_seen = NEW(p->job, size_t, n + 1);
    for (size_t i = 0; blocks && i < n; i++) {
        size_t block = (size_t)fmin(fabs(blocks[i]), (double)n);
        if (first_seen[block]) {
            p->shown[0] = first_seen[block] - 1;
            p->shown[1] = i;
            p->widths = rlstab_numbers(rlstab_get(norm, "vector"));
            return true;
        }
        first_seen[block] = i + 1;
    }
    return false;
}

static bool choose_ball(portrait *p, const value *norm) {
    size_t n = p->mean->size;
    const double *entries = rlstab_numbers(rlstab_get(norm, "transform"));
    if (entries) {
        matrix *transform = matrix_zeros(p->mean->base->algebra, n, n);
        memcpy(transform->entries, entries, n * n * sizeof *entries);
        p->transform = transform;
    }
    return entries || (norm && (n == 1 || choose_box(p, norm)));
}

static void choose_largest_two(portrait *p, const double *direction) {
    for (size_t k = 0; k < 2 && p->mean->size > 2; k++) {
        size_t best = k && p->shown[0] == 0;
        for (size_t i = 0; i < p->mean->size; i++)
            if (fabs(direction[i]) > fabs(direction[best]) && !(k && i == p->shown[0]))
                best = i;
        p->shown[k] = best;
    }
}

static portrait portrait_of(job *job, const problem *of, const dynamics *mean) {
    family f = {mean->size,         mean->groups,
                mean->first_choice, dynamics_full_matrix(mean, of->settings.eta),
                mean->gain,         mean->choices};
    portrait p = {job,
                  mean,
                  f,
                  matrix_dense(mean->drive)->entries,
                  matrix_dense(mean->choice_offset)->entries,
                  problem_constant_step(of),
                  .shown = {0, mean->size > 1},
                  .radius = 1};
    p.is_ode = p.step == 0;
    if (p.is_ode)
        p.step = ODE_STEP / (matrix_norm(f.base) +
                             matrix_norm(family_generator(&f, family_first_policy(job, &f))));
    size_t stored = matrix_stored(f.base) + matrix_stored(f.gain) + matrix_stored(f.choices);
    p.steps = fmin(MOST_STEPS, OPERATIONS / (double)(stored + f.size));
    return p;
}

static const char *coordinate_label(const portrait *p, size_t k) {
    size_t i = p->shown[k];
    return i < p->mean->size - p->mean->further
               ? job_format(p->job, "weight %u", p->mean->coordinates[i])
               : "reward rate";
}

static void add_panels(const scene *s, portrait *p, const char *centre) {
    const char *subject = p->is_ode ? "The mean ODE" : "The averaged update";
    size_t n = p->mean->size;
    if (n > 1) {
        const char *title =
            n > 2 ? job_format(s->job, "%s, projected from %zu dimensions", subject, n) : subject;
        p->plane = panel_new(
            s->job, s->figure,
            (panel_frame){title, {coordinate_label(p, 0)}, {coordinate_label(p, 1)}, true});
    }
    figure_axis y = {n > 1 ? job_format(s->job, "distance from %s", centre)
                           : coordinate_label(p, 0)};
    p->course = panel_new(s->job, s->figure,
                          (panel_frame){job_format(s->job, "%s over time", subject),
                                        {p->is_ode ? "time (summed step sizes)" : "step"},
                                        y});
}

static void draw_divergence(const scene *s, portrait *p, const problem *from_zero,
                            const witness *w) {
    const double *start = diverging_coordinates(s->job, from_zero, p->mean, w);
    size_t n = p->mean->size;
    p->centre = NEW(s->job, double, n);
    p->radius = norm_around(0, start, n);
    double rate = witness_rate(w, problem_constant_step(from_zero));
    p->steps = fmin(p->steps, ceil(log(FARTHEST) / log1p(p->step * rate)));
    choose_largest_two(p, w->direction);
    add_panels(s, p, "zero");
    draw_ball_and_starts(p, false);
    draw_trajectory(p, ROLE_UNSTABLE, w->length == 1 ? "the growing ray" : "the growing cycle",
                    start);
    if (p->plane)
        draw_points((pen){p->plane, ROLE_UNSTABLE, "its start"}, start + p->shown[0],
                    start + p->shown[1], 1);
}

static void draw_around_rest(const scene *s, portrait *p) {
    double time = rlstab_number(rlstab_get(s->result, "time_constant"));
    const double *rest =
        (isfinite(time) ? only_fixed_point : some_fixed_point)(s->job, s->problem, p->mean);
    p->centre = rest ? rest : matrix_dense(p->mean->initial)->entries;
    double wanted = isfinite(time) ? TIME_CONSTANTS * time / (p->is_ode ? p->step : 1) : 2000;
    p->steps = fmin(p->steps, fmax(10, wanted));
    p->radius = fmax(1, largest_size(p->centre, p->mean->size) / 2);
    bool has_ball = choose_ball(p, rlstab_get(s->material, "norm")) && rest;
    const char *centre = rest ? "the fixed point" : "the initial weights";
    add_panels(s, p, centre);
    draw_ball_and_starts(p, has_ball);
    const double *x = p->centre + p->shown[0];
    if (p->plane)
        draw_points((pen){p->plane, ROLE_PREDICTION, centre}, x, p->centre + p->shown[1], 1);
    else
        draw_segment((pen){p->course, ROLE_PREDICTION, centre}, -INFINITY, *x, INFINITY, *x);
}

void picture_of_orbits(const scene *s) {
    if (s->problem->settings.given & BEHAVIOR_OPTIONS)
        job_fail(s->job, RLSTAB_BAD_INPUT, "the mean dynamics need a fixed behaviour");
    bool diverges = rlstab_get(s->result, "witness");
    const problem *of = diverges ? problem_from_zero(s->job, s->problem) : s->problem;
    const dynamics *mean = problem_dynamics((algebra){s->job, DOUBLES, 0}, of);
    if (!mean->size)
        job_fail(s->job, RLSTAB_BAD_INPUT, "no weight ever moves");
    portrait p = portrait_of(s->job, of, mean);
    job_set_time_limit(s->job, of->settings.time_limit.value);
    witness w = diverges ? find_witness(s->job, of, mean) : (witness){};
    if (w.length)
        draw_divergence(s, &p, of, &w);
    else
        draw_around_rest(s, &p);
}
