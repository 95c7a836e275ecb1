/* Figures 1 to 4 of Antrobius and Zhang. */
#include "report.h"

#include "linear/spectrum.h"

#include <inttypes.h>
#include <math.h>

enum { PATH_POINTS = 81, LAST_RATIO = 4, SEEDS = 10 };

/* The upper one of the conjugate pair of A / alpha, against t = eta / alpha. */
typedef struct pair_path {
    double t[PATH_POINTS], real[PATH_POINTS], upper[PATH_POINTS], lower[PATH_POINTS];
} pair_path;

static pair_path follow_pair(report *r, double alpha) {
    pair_path path = {0};
    output *file = data_open(r, "figure-1.csv", "The conjugate pair of A / α, against η / α.");
    fputs("eta_over_alpha,real,imaginary\n", output_stream(file));
    for (size_t k = 0; k < PATH_POINTS; k++) {
        job_mark_t mark = job_mark(r->job);
        path.t[k] = LAST_RATIO * (double)k / (PATH_POINTS - 1);
        const spectrum *s = mean_spectrum(r, "check " PAPER_MODEL, path.t[k] * alpha);
        for (size_t i = 0; i < s->count; i++)
            if (cimag(s->values[i]) / alpha > path.upper[k]) {
                path.real[k] = creal(s->values[i]) / alpha;
                path.upper[k] = cimag(s->values[i]) / alpha;
            }
        path.lower[k] = -path.upper[k];
        fprintf(output_stream(file), "%g,%.12g,%.12g\n", path.t[k], path.real[k], path.upper[k]);
        job_release(r->job, mark);
    }
    output_commit(r->job, file);
    return path;
}

static void draw_eigenvalues(report *r, const value *region) {
    const value *sampling = rlstab_get(ask(r, "inspect example:clock-25").result, "distribution");
    double alpha = rlstab_numbers(sampling)[0];
    pair_path path = follow_pair(r, alpha);
    picture_panel panels[] = {
        panel_begin(
            r, (panel_frame){"The conjugate pair of A / α", {"real part"}, {"imaginary part"}}),
        panel_begin(
            r, (panel_frame){"Its real part", {"t = η / α", false, 0, LAST_RATIO}, {"real part"}})};
    value *plane = panels[0].panel, *against_t = panels[1].panel;
    draw_stretch((pen){plane, ROLE_UNSTABLE, "unstable half plane"}, -INFINITY, 0);
    pen pair = {plane, ROLE_DATA, "t from 0 to 4"};
    draw_line(pair, path.real, path.upper, PATH_POINTS);
    draw_line(pair, path.real, path.lower, PATH_POINTS);
    draw_points((pen){plane, ROLE_PREDICTION, "t = 0"}, (double[]){*path.real, *path.real},
                (double[]){*path.upper, *path.lower}, 2);
    const value *unstable = rlstab_get(region, "unstable");
    for (size_t i = 0; i < rlstab_count(unstable); i++)
        draw_stretch((pen){against_t, ROLE_UNSTABLE, "proved unstable"},
                     number_of(rlstab_item(unstable, i), "lower") / alpha,
                     number_of(rlstab_item(unstable, i), "upper") / alpha);
    draw_segment((pen){against_t, ROLE_BOUNDARY}, -INFINITY, 0, INFINITY, 0);
    draw_line((pen){against_t, ROLE_DATA, "the pair"}, path.t, path.real, PATH_POINTS);
    page_figure(r, panels, 2,
                "Figure 1. The eigenvalues of A / α in Example 4.5, with 25 states, as η grows. "
                "The mean ODE is v′ = −Av, so a negative real part is unstable.");
}

static const char *file_of(report *r, const char *clock) {
    return job_format(r->job, "runs-%s.csv", clock);
}

static answer run_seeds(report *r, const char *clock) {
    return ask_for_file(r, "output", file_of(r, clock),
                        job_format(r->job, "Figures 2 to 4: the runs under the %s clock.", clock),
                        job_format(r->job,
                                   "simulate " PAPER_EXPERIMENT " " PAPER_SCHEDULE
                                   " --clock %s --init worst --seeds %d --steps %" PRIu64,
                                   clock, SEEDS, r->steps));
}

/* One line for all the seeds, with a gap at each step 0 and for each seed that is left out. */
static void draw_runs(report *r, pen with, const char *clock, const char *column, int first,
                      int last) {
    const char *file = file_of(r, clock);
    samples seed = data_column(r, file, "seed"), step = data_column(r, file, "step");
    samples size = data_column(r, file, column);
    for (size_t i = 0; i < seed.count; i++)
        if (step.values[i] == 0 || seed.values[i] < first || seed.values[i] > last)
            step.values[i] = size.values[i] = NAN;
    draw_line(with, step.values, size.values, step.count);
}

static picture_panel runs_panel(report *r, bool of_norm, int first, int last) {
    const char *column = of_norm ? "norm" : "distance_to_constants";
    const char *label = of_norm ? "norm of v" : "distance from v to the constant vectors";
    const char *title = first == last ? job_format(r->job, "Seed %d", first)
                                      : job_format(r->job, "Seeds %d to %d", first, last);
    picture_panel p = panel_begin(
        r, (panel_frame){job_format(r->job, "%s: %s", title, of_norm ? "norm" : "distance"),
                         {"step", true},
                         {label, true}});
    draw_runs(r, (pen){p.panel, ROLE_DATA, "local clock"}, "local", column, first, last);
    draw_runs(r, (pen){p.panel, ROLE_SECOND, "global clock"}, "global", column, first, last);
    return p;
}

clock_results clock_figures(report *r) {
    element(r, "p",
            "By Antrobius and Zhang. The model is their Example 4.5, as the two-action MDP of "
            "their Section 5. The paper only bounds κ, the behaviour's share of the target's "
            "action; we take the largest allowed. The seeds are ours, so single runs differ from "
            "theirs.");
    answer region = prove(r, "clock-25-region", "region " PAPER_MODEL " --over eta --exact");
    draw_eigenvalues(r, region.result);
    answer global = run_seeds(r, "global"), local = run_seeds(r, "local");
    page_figure(r, (picture_panel[]){runs_panel(r, true, 1, 1), runs_panel(r, false, 1, 1)}, 2,
                job_format(r->job,
                           "Figure 2. Differential TD at η = 2α for %g steps, from the least "
                           "stable mode. The records are ten to a decade, which is too few to "
                           "show each late oscillation.",
                           (double)r->steps));
    page_figure(r, (picture_panel[]){runs_panel(r, true, 2, SEEDS), runs_panel(r, false, 2, SEEDS)},
                2, "Figures 3 and 4. The same for nine more seeds, drawn over each other.");
    return (clock_results){region, global, local};
}
