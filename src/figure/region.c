/* `region`: growth and eigenvalue paths against the parameter, over the result's stretches. */
#include "figure/eigenvalues.h"
#include "figure/pictures.h"
#include "switching/growth.h"
#include "switching/of_dynamics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 120, LEAST_SAMPLES = 12, SWITCHING_SAMPLES = 30, MOST_PATHS = 60 };
static const double MOST_CUBED_SIZES = 3e8, MOST_SWITCHING_SIZE = 300, SWITCHING_SECONDS = 3;

typedef struct sweep {
    const problem *problem;
    size_t count, now;
    double *at, *lower, *upper; /* the parameter, and bounds on the growth: NaN where unknown */
    eigenvalues *spectra;       /* for a linear rule */
} sweep;

figure_axis parameter_axis(const problem *p, const value *stretches) {
    figure_axis range = {option_name(problem_varied(p)), true, INFINITY, 0};
    if (isfinite(problem_range_top(p)))
        return (figure_axis){range.label, false, 0, problem_range_top(p)};
    for (size_t i = 0; i < rlstab_count(stretches); i++) {
        double end = rlstab_number(rlstab_get(rlstab_item(stretches, i), "lower"));
        if (end > 1e-100 && end < 1e100) {
            range.lower = fmin(range.lower, end / 10);
            range.upper = fmax(range.upper, end * 10);
        }
    }
    return range.upper > 0 ? range : (figure_axis){range.label, true, 1e-3, 10};
}

pen stretch_pen(value *panel, const value *stretch) {
    const char *question = rlstab_text(rlstab_get(stretch, "question"));
    pen with = verdict_pen(panel, rlstab_text(rlstab_get(stretch, "verdict")));
    if (with.role == ROLE_UNSTABLE && question && strcmp(question, "mean") == 0)
        return (pen){panel, ROLE_SECOND, "the averaged update is unstable"};
    return with;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Evenly along the axis, and in the middle of each stretch, however narrow. */
static void place_samples(job *job, sweep *w, figure_axis x, const value *stretches, size_t even) {
    w->at = NEW(job, double, even + rlstab_count(stretches));
    for (size_t i = 0; i < even; i++) {
        double share = fmin(fmax((double)i / (double)(even - 1), 1e-3), 1 - 1e-3);
        w->at[w->count++] = x.log ? x.lower * pow(x.upper / x.lower, share) : share * x.upper;
    }
    for (size_t i = 0; i < rlstab_count(stretches) && i < even; i++) {
        const value *stretch = rlstab_item(stretches, i);
        double middle = rlstab_number(rlstab_get(stretch, "lower")) / 2 +
                        rlstab_number(rlstab_get(stretch, "upper")) / 2;
        if (middle > x.lower && middle < x.upper)
            w->at[w->count++] = middle;
    }
    qsort(w->at, w->count, sizeof *w->at, rising);
}

static void measure_growth(job *job, void *data) {
    const sweep *w = data;
    job_mark_t mark = job_mark(job);
    const problem *p =
        problem_at(job, w->problem, problem_varied(w->problem), (number){w->at[w->now], nullptr});
    if (p->switches) {
        const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
        family f = family_of_dynamics(job, p, mean);
        double step = problem_constant_step(p);
        job_set_time_limit(job, SWITCHING_SECONDS / (double)w->count);
        growth_bounds bounds = growth_bounds_of(job, &f, step, mean->basis);
        w->lower[w->now] = bounds.lower * (step > 0 ? step : 1);
        w->upper[w->now] = isfinite(bounds.upper) ? bounds.upper * (step > 0 ? step : 1) : NAN;
        job_release(job, mark);
        return;
    }
    eigenvalues e = eigenvalues_of(job, p);
    w->spectra[w->now] = e;
    w->upper[w->now] = e.count ? e.growth[e.leading] : NAN;
}

/* No samples at all for a problem so large that they would take long. */
static sweep sweep_of(job *job, const problem *p, figure_axis x, const value *stretches) {
    double size = (double)p->features.count;
    double even = p->switches ? SWITCHING_SAMPLES * (size <= MOST_SWITCHING_SIZE)
                              : fmin(MOST_SAMPLES, MOST_CUBED_SIZES / pow(size + 1, 3));
    sweep w = {p};
    if (even < LEAST_SAMPLES)
        return w;
    place_samples(job, &w, x, stretches, (size_t)even);
    w.lower = NEW(job, double, w.count);
    w.upper = NEW(job, double, w.count);
    w.spectra = NEW(job, eigenvalues, w.count);
    for (; w.now < w.count; w.now++) {
        w.lower[w.now] = w.upper[w.now] = NAN;
        job_try(job, measure_growth, &w);
        job_poll(job);
    }
    return w;
}

static void add_growth_panel(const scene *s, const sweep *w, figure_axis x,
                             const value *stretches) {
    bool has_step = problem_constant_step(s->problem) > 0, switches = s->problem->switches;
    const char *title =
        job_format(s->job, "Growth of the %s%s", has_step ? "averaged update" : "mean ODE",
                   switches ? " under the worst switching of policies" : "");
    figure_axis y = {!has_step  ? switches ? "growth rate" : "largest real part"
                     : switches ? "joint spectral radius - 1"
                                : "spectral radius - 1"};
    if (!w->count) {
        title = "The stretches alone: growth would take long to compute";
        y.label = "growth (not computed)";
    }
    value *panel = panel_new(s->job, s->figure, (panel_frame){title, x, y});
    for (size_t i = 0; i < rlstab_count(stretches); i++) {
        const value *stretch = rlstab_item(stretches, i);
        draw_stretch(stretch_pen(panel, stretch), rlstab_number(rlstab_get(stretch, "lower")),
                     rlstab_number(rlstab_get(stretch, "upper")));
    }
    draw_segment((pen){panel, ROLE_BOUNDARY}, -INFINITY, 0, INFINITY, 0);
    draw_line((pen){panel, ROLE_DATA, switches ? "upper bound" : "growth"}, w->at, w->upper,
              w->count);
    if (switches)
        draw_line((pen){panel, ROLE_PREDICTION, "lower bound"}, w->at, w->lower, w->count);
}

/* Each path goes on to the nearest eigenvalue that no other has taken. */
static void draw_paths(job *job, value *panel, const sweep *w, size_t paths) {
    bool *taken = NEW(job, bool, w->count *paths);
    double *x = NEW(job, double, w->count), *y = NEW(job, double, w->count);
    for (size_t path = 0; path < paths; path++) {
        size_t length = 0;
        for (size_t k = 0; k < w->count; k++) {
            const eigenvalues *e = &w->spectra[k];
            double least = INFINITY;
            size_t nearest = paths;
            for (size_t i = 0; i < paths && e->count == paths; i++) {
                double distance =
                    length ? hypot(e->real[i] - x[length - 1], e->imaginary[i] - y[length - 1]) : 0;
                if (!taken[k * paths + i] && distance < least) {
                    least = distance;
                    nearest = i;
                }
            }
            if (nearest == paths)
                continue;
            taken[k * paths + nearest] = true;
            x[length] = e->real[nearest];
            y[length++] = e->imaginary[nearest];
        }
        draw_line((pen){panel, ROLE_FAINT, "paths of all eigenvalues"}, x, y, length);
    }
}

static void draw_leading(job *job, value *panel, const sweep *w, bool growing) {
    double *x = NEW(job, double, w->count), *y = NEW(job, double, w->count);
    size_t count = 0;
    for (const eigenvalues *e = w->spectra; e < w->spectra + w->count; e++)
        if (e->count && (!e->is_faint && e->growth[e->leading] > 0) == growing) {
            x[count] = e->real[e->leading];
            y[count++] = fabs(e->imaginary[e->leading]);
        }
    draw_points(growing ? (pen){panel, ROLE_UNSTABLE, "the least stable one, past the boundary"}
                        : (pen){panel, ROLE_DATA, "the least stable one"},
                x, y, count);
}

/* The ODE's fast eigenvalues go far off, so the view keeps to the least stable. */
static void add_path_panel(const scene *s, const sweep *w, figure_axis along) {
    double left = 0, right = 0, top = 0;
    for (const eigenvalues *e = w->spectra; e < w->spectra + w->count; e++)
        if (e->count) {
            left = fmin(left, e->real[e->leading]);
            right = fmax(right, e->real[e->leading]);
            top = fmax(top, fabs(e->imaginary[e->leading]));
        }
    double margin = (right - left) / 8;
    top = top > margin / 1e3 ? top : 4 * margin;
    panel_frame frame = {job_format(s->job, "Eigenvalues as %s goes from %.3g to %.3g", along.label,
                                    along.lower, along.upper),
                         {"real part", false, left - margin, right + margin},
                         {"imaginary part", false, -1.1 * top, 1.1 * top}};
    frame.equal = problem_constant_step(s->problem) > 0;
    if (frame.equal) {
        double reach = 1.1 * fmin(2, fmax(1, fmax(top, fmax(-left, right))));
        frame.x.upper = frame.y.upper = reach;
        frame.x.lower = frame.y.lower = -reach;
    }
    value *panel = panel_new(s->job, s->figure, frame);
    draw_stable_set(panel, frame.equal);
    if (w->spectra[w->count / 2].count <= MOST_PATHS)
        draw_paths(s->job, panel, w, w->spectra[w->count / 2].count);
    draw_leading(s->job, panel, w, false);
    draw_leading(s->job, panel, w, true);
}

void list_stretches(const value *result, const value *leading, value *list) {
    const char *question = rlstab_text(rlstab_get(result, "question"));
    for (verdict v = STABLE; v <= UNDECIDED; v++) {
        const value *stretches = rlstab_get(result, verdict_name(v));
        for (size_t i = 0; i < rlstab_count(stretches); i++) {
            value *row = put_object(list, nullptr);
            put_members(row, leading);
            put_text(row, "verdict", "%s", verdict_name(v));
            put_text(row, "question", "%s", question);
            put_members(row, rlstab_item(stretches, i));
            put_copy(row, "proved", rlstab_get(result, "proved"));
        }
    }
}

void picture_of_region(const scene *s) {
    value *stretches = put_list(value_new(s->job), "stretches");
    list_stretches(s->result, nullptr, stretches);
    figure_axis x = parameter_axis(s->problem, stretches);
    sweep w = sweep_of(s->job, s->problem, x, stretches);
    add_growth_panel(s, &w, x, stretches);
    if (w.count && !s->problem->switches)
        add_path_panel(s, &w, x);
}
