/* Figures 1 to 4 of Antrobius and Zhang. */
#include "report.h"

#include "linear/spectrum.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_POINTS = 1000, LAST_RATIO = 4, SEEDS = 10, RECORDS = 1000 };
static const double AIMED_MOVE = 0.04; /* of the eigenvalue, between two points */

/* The conjugate pair of A / alpha, against t = eta / alpha. */
typedef struct pair_path {
    double t[MOST_POINTS], real[MOST_POINTS], upper[MOST_POINTS], lower[MOST_POINTS];
    size_t count;
} pair_path;

static double complex upper_of_pair(report *r, double alpha, double t) {
    job_mark_t mark = job_mark(r->job);
    const spectrum *s = mean_spectrum(r, "check " PAPER_MODEL, t * alpha);
    double complex upper = 0;
    for (size_t i = 0; i < s->count; i++)
        if (cimag(s->values[i]) > cimag(upper))
            upper = s->values[i];
    job_release(r->job, mark);
    return upper / alpha;
}

/* The pair's speed varies a thousandfold, so the stride follows it. */
static pair_path follow_pair(report *r, double alpha) {
    pair_path path = {};
    output *file = data_open(r, "figure-1.csv", "The conjugate pair of A / α, against η / α.");
    fputs("eta_over_alpha,real,imaginary\n", output_stream(file));
    double t = 0, stride = 1e-3;
    double complex z = upper_of_pair(r, alpha, t);
    while (path.count < MOST_POINTS) {
        path.t[path.count] = t;
        path.real[path.count] = creal(z);
        path.upper[path.count] = cimag(z);
        path.lower[path.count++] = -cimag(z);
        fprintf(output_stream(file), "%.12g,%.12g,%.12g\n", t, creal(z), cimag(z));
        if (t == LAST_RATIO)
            break;
        double complex before = z;
        t = fmin(t + stride, LAST_RATIO);
        z = upper_of_pair(r, alpha, t);
        stride *= fmin(1.5, AIMED_MOVE / cabs(z - before));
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
    draw_line(pair, path.real, path.upper, path.count);
    draw_line(pair, path.real, path.lower, path.count);
    draw_points((pen){plane, ROLE_PREDICTION, "t = 0"}, (double[]){*path.real, *path.real},
                (double[]){*path.upper, *path.lower}, 2);
    const value *unstable = rlstab_get(region, "unstable");
    for (size_t i = 0; i < rlstab_count(unstable); i++)
        draw_stretch((pen){against_t, ROLE_UNSTABLE, "proved unstable"},
                     number_of(rlstab_item(unstable, i), "lower") / alpha,
                     number_of(rlstab_item(unstable, i), "upper") / alpha);
    draw_segment((pen){against_t, ROLE_BOUNDARY}, -INFINITY, 0, INFINITY, 0);
    draw_line((pen){against_t, ROLE_DATA, "the pair"}, path.t, path.real, path.count);
    page_figure(r, panels, 2,
                "Figure 1. The eigenvalues of A / α in Example 4.5, with 25 states, as η grows. "
                "The mean ODE is v′ = −Av, so a negative real part is unstable.");
}

static const char *file_of(report *r, const char *clock) {
    return job_format(r->job, "runs-%s.csv", clock);
}

/* The global clock's runs oscillate, which takes evenly spaced records to show. */
static bool is_global(const char *clock) { return strcmp(clock, "global") == 0; }

static answer run_seeds(report *r, const char *clock) {
    const char *command = job_format(r->job,
                                     "simulate " PAPER_EXPERIMENT " " PAPER_SCHEDULE
                                     " --clock %s --init worst --seeds %d --steps %" PRIu64,
                                     clock, SEEDS, r->steps);
    if (is_global(clock))
        command = job_format(r->job, "%s --record-every %" PRIu64, command,
                             (r->steps + RECORDS - 1) / RECORDS);
    return ask_for_file(r, "output", file_of(r, clock),
                        job_format(r->job, "Figures 2 to 4: the runs under the %s clock.", clock),
                        command);
}

typedef struct measure {
    const char *column, *label;
} measure;

/* Each clock has its own axes, or one's decay would flatten the other's growth. */
static picture_panel runs_panel(report *r, const char *clock, measure shown, int first, int last) {
    const char *title =
        first == last ? job_format(r->job, "The %s clock, seed %d", clock, first)
                      : job_format(r->job, "The %s clock, seeds %d to %d", clock, first, last);
    picture_panel p = panel_begin(
        r, (panel_frame){title, {"step", !is_global(clock)}, {shown.label, !is_global(clock)}});
    const char *file = file_of(r, clock);
    samples seeds = data_column(r, file, "seed"), steps = data_column(r, file, "step");
    samples sizes = data_column(r, file, shown.column);
    for (size_t begin = 0, end = 0; begin < seeds.count; begin = end) {
        double seed = seeds.values[begin];
        while (end < seeds.count && seeds.values[end] == seed)
            end++;
        begin += !is_global(clock); /* a log axis has no step 0 */
        if (seed >= first && seed <= last)
            draw_line((pen){p.panel, seed == last ? ROLE_DATA : ROLE_FAINT}, steps.values + begin,
                      sizes.values + begin, end - begin);
    }
    return p;
}

static void draw_runs(report *r) {
    const measure norm = {"norm", "norm of v"};
    const measure distance = {"distance_to_constants", "distance from v to the constant vectors"};
    picture_panel first_seed[] = {
        runs_panel(r, "global", norm, 1, 1), runs_panel(r, "global", distance, 1, 1),
        runs_panel(r, "local", norm, 1, 1), runs_panel(r, "local", distance, 1, 1)};
    page_figure(
        r, first_seed, 4,
        job_format(
            r->job,
            "Figure 2. Differential TD at η = 2α for %g steps, from the least "
            "stable mode. The two clocks have different axes. A flat tail is rounding error.",
            (double)r->steps));
    picture_panel norms[] = {runs_panel(r, "global", norm, 2, SEEDS),
                             runs_panel(r, "local", norm, 2, SEEDS)};
    page_figure(r, norms, 2, "Figure 3. The norm for nine more seeds, one of them in blue.");
    picture_panel distances[] = {runs_panel(r, "global", distance, 2, SEEDS),
                                 runs_panel(r, "local", distance, 2, SEEDS)};
    page_figure(r, distances, 2, "Figure 4. The distance for the same nine seeds.");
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
    draw_runs(r);
    return (clock_results){region, global, local};
}
