/* Lee and Lim's scalar example, and their ideas on models of our own. */
#include "report.h"

#include "io/json.h"
#include "io/matrices.h"

#include <math.h>
#include <string.h>

#define SCALAR "example:scalar-q --algorithm q-learning --mean --step-size"
#define SKEWED "check example:skewed-q --algorithm q-learning --mean --step-size 0.5"
#define BAIRD "check example:baird-q --algorithm q-learning --mean --step-size 0.1 --time-limit 2"
#define LAKE "example:frozenlake-8x8 --algorithm q-learning --step-size 3"

static const double DISCOUNTS[] = {0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.99};
enum { DISCOUNT_COUNT = sizeof DISCOUNTS / sizeof *DISCOUNTS };

static double jsr_bound(answer a, const char *end) {
    return number_of(rlstab_get(a.result, "jsr"), end);
}

/* The bounds are rounded outward, so that they stay true. */
static const char *verdict_and_jsr(report *r, answer a) {
    return job_format(r->job, "%s, with a JSR between %.4f and %.4f", text_of(a.result, "verdict"),
                      floor(1e4 * jsr_bound(a, "lower")) / 1e4,
                      ceil(1e4 * jsr_bound(a, "upper")) / 1e4);
}

/* Gives the weights, from step 0. */
static samples draw_scalar_run(report *r, pen with, const char *step, answer *run) {
    const char *file = job_format(r->job, "scalar-step-%s.csv", step);
    *run = ask_for_file(r, "output", file, "The scalar example's mean trajectory.",
                        job_format(r->job, "simulate " SCALAR " %s --steps 8", step));
    samples steps = data_column(r, file, "step"), weights = data_column(r, file, "weight_0");
    with.label = job_format(r->job, "step size %s", step);
    draw_line(with, steps.values, weights.values, steps.count);
    draw_points((pen){with.panel, with.role}, steps.values, weights.values, steps.count);
    return weights;
}

static picture_panel draw_balls(report *r) {
    static const struct {
        int depth;
        role role;
    } BALLS[] = {{0, ROLE_BOUNDARY}, {1, ROLE_SECOND}, {2, ROLE_PREDICTION}, {12, ROLE_DATA}};
    picture_panel p = panel_begin(
        r, (panel_frame){"Truncated Lyapunov norm balls", {"weight 0"}, {"weight 1"}, true});
    output *file = data_open(r, "norm-balls.csv", "Points on each truncated norm's unit ball.");
    fputs("depth,rate,weight_0,weight_1\n", output_stream(file));
    for (size_t k = 0; k < sizeof BALLS / sizeof *BALLS; k++) {
        answer a = ask(r, job_format(r->job, SKEWED " --lyapunov %d", BALLS[k].depth));
        const value *function = rlstab_get(a.result, "lyapunov");
        const value *ball = rlstab_get(function, "unit_ball");
        size_t count = rlstab_count(ball);
        double *x = NEW(r->job, double, count + 1), *y = NEW(r->job, double, count + 1);
        for (size_t i = 0; i < count; i++) {
            x[i] = rlstab_numbers(rlstab_item(ball, i))[0];
            y[i] = rlstab_numbers(rlstab_item(ball, i))[1];
            fprintf(output_stream(file), "%d,%.12g,%.12g,%.12g\n", BALLS[k].depth,
                    number_of(function, "rate"), x[i], y[i]);
        }
        x[count] = x[0];
        y[count] = y[0];
        draw_line((pen){p.panel, BALLS[k].role, job_format(r->job, "depth %d", BALLS[k].depth)}, x,
                  y, count + 1);
    }
    output_commit(r->job, file);
    return p;
}

static role role_of(const char *verdict) {
    return strcmp(verdict, "stable") == 0     ? ROLE_DATA
           : strcmp(verdict, "unstable") == 0 ? ROLE_UNSTABLE
                                              : ROLE_UNDECIDED;
}

/* `last` becomes the answer at the largest discount. */
static picture_panel draw_baird(report *r, FILE *csv, double regularization, answer *last) {
    picture_panel p = panel_begin(
        r, (panel_frame){job_format(r->job, "Baird's star, with regularisation %g", regularization),
                         {"discount", false, 0.475, 1.015},
                         {"joint spectral radius"}});
    draw_segment((pen){p.panel, ROLE_BOUNDARY}, -INFINITY, 1, INFINITY, 1);
    for (size_t i = 0; i < DISCOUNT_COUNT; i++) {
        double discount = DISCOUNTS[i];
        *last = prove(r, job_format(r->job, "baird-%g-%g", discount, regularization),
                      job_format(r->job, BAIRD " --discount %g --regularization %g", discount,
                                 regularization));
        const char *verdict = text_of(last->result, "verdict");
        double bounds[] = {jsr_bound(*last, "lower"), jsr_bound(*last, "upper")};
        draw_segment((pen){p.panel, ROLE_FAINT}, discount, bounds[0], discount, bounds[1]);
        draw_points((pen){p.panel, role_of(verdict), verdict}, (double[]){discount, discount},
                    bounds, 2);
        fprintf(csv, "%g,%g,%s,%.17g,%.17g\n", discount, regularization, verdict, bounds[0],
                bounds[1]);
    }
    return p;
}

typedef struct switching_results {
    answer run, long_step_run, plain, regularized;
    samples weights;
} switching_results;

static switching_results draw_figures(report *r) {
    switching_results found = {};
    picture_panel p = panel_begin(r, (panel_frame){"The scalar example", {"step"}, {"weight"}});
    found.weights = draw_scalar_run(r, (pen){p.panel, ROLE_DATA}, "0.9", &found.run);
    draw_scalar_run(r, (pen){p.panel, ROLE_SECOND}, "1.1", &found.long_step_run);
    page_figure(r, &p, 1,
                "The averaged update in the paper's scalar example, at its step size of 0.9 and "
                "at a longer one of our choice.");
    p = draw_balls(r);
    page_figure(r, &p, 1,
                "Our own instance, example:skewed-q at step size 0.5, and not the paper's figure. "
                "Each curve is where the Lyapunov sum, cut after products of that many modes, "
                "equals 1. Depth 0 is the Euclidean ball. A truncation alone proves nothing.");
    output *file = data_open(r, "baird.csv", "Verdicts and bounds on the JSR for Baird's star.");
    FILE *csv = output_stream(file);
    fputs("discount,regularization,verdict,jsr_lower,jsr_upper\n", csv);
    picture_panel panels[2];
    panels[0] = draw_baird(r, csv, 0, &found.plain);
    panels[1] = draw_baird(r, csv, 0.25, &found.regularized);
    output_commit(r->job, file);
    page_figure(r, panels, 2,
                "Our own instance, example:baird-q at step size 0.1, and not the paper's figure. "
                "Each pair of points is a proved lower and upper bound, marked with the verdict "
                "on the averaged update. Each search stopped at its verdict or after 2 seconds, so "
                "the bounds are not the tightest. An undecided verdict has a certificate for its "
                "bounds alone.");
    return found;
}

static void claim_scalar_example(report *r, const switching_results *found) {
    const char *file = "scalar-modes.json";
    answer a = ask_for_file(r, "modes", file, "The scalar example's modes, for rlstab jsr.",
                            "check " SCALAR " 0.9");
    bytes text = file_read(r->job, path_of(r, file), LARGEST_JSON);
    const double *modes = read_matrices(r->job, json_parse(r->job, text, file), file).entries.value;
    table_row(r, "Scalar example", "The two modes are 0.145 and −0.8.", a, "%g and %g.", modes[0],
              modes[1]);
    const double *weights = found->weights.values;
    table_row(r, "Scalar example", "From −2, the first step leads to 1.6.", found->run,
              "The weight goes %g, %g, %g.", weights[0], weights[1], weights[2]);
    a = prove(r, "scalar-step-0.9", "check " SCALAR " 0.9");
    table_row(r, "Convergence",
              "The mean dynamics converge if the modes' joint spectral radius (JSR) is below 1. "
              "The scalar example has the fixed point 0.",
              a, "The averaged update is %s. Its fixed point is %g.", verdict_and_jsr(r, a),
              rlstab_count(rlstab_get(a.result, "fixed_point"))
                  ? *rlstab_numbers(rlstab_get(a.result, "fixed_point"))
                  : NAN);
}

static void claim_own_instances(report *r, const switching_results *found) {
    answer a = prove(r, "skewed", SKEWED);
    table_row(r, "Products of modes", "The JSR can be less conservative than a one-step norm.", a,
              "On our two-feature model the largest Euclidean norm of a mode is %.4g, and the "
              "averaged update is %s.",
              number_of(a.result, "one_step_norm"), verdict_and_jsr(r, a));
    table_row(r, "Regularisation", "The same view covers regularised Q-learning.",
              found->regularized,
              "On our Baird's star at discount %g, the plain averaged update is %s. With "
              "regularisation it is %s.",
              DISCOUNTS[DISCOUNT_COUNT - 1], verdict_and_jsr(r, found->plain),
              verdict_and_jsr(r, found->regularized));
}

static void qualify(report *r, const switching_results *found) {
    answer a = prove(r, "scalar-step-1.1", "check " SCALAR " 1.1");
    table_row(r, "JSR ≥ 1 is not divergence",
              "The summary calls convergence equivalent to a JSR below 1. The abstract says only "
              "that it relates them.",
              a,
              "The greedy policy follows the weights, so not every product of modes occurs. At "
              "step size 1.1 the scalar example is %s. Yet %s.",
              verdict_and_jsr(r, a), text_of(found->long_step_run.result, "summary"));
    a = prove(r, "frozenlake-mean", "check " LAKE " --mean");
    table_row(r, "A stable mean is not a safe step",
              "The summary says that the same condition applies unchanged to sampled runs. We have "
              "not seen the paper's conditions on the step.",
              a,
              "On FrozenLake at step size 3 the averaged update is %s, with 1 − JSR near %.3g. "
              "With samples, %s.",
              text_of(a.result, "verdict"),
              number_of(rlstab_get(a.result, "one_minus_jsr"), "lower"),
              text_of(ask(r, "simulate " LAKE " --steps 1e6 --seeds 10").result, "summary"));
}

void switching_paper(report *r) {
    element(r, "p",
            "By Lee and Lim. We have seen only the abstract, a machine-written summary and a "
            "fragment of the scalar example, so we reproduce none of the paper's theorems or "
            "figures. The norm balls and Baird's star are our own instances.");
    switching_results found = draw_figures(r);
    element(r, "h3", "The claims that we have seen");
    table_begin(r, "Topic", "The paper or its summary says", "We find");
    claim_scalar_example(r, &found);
    claim_own_instances(r, &found);
    table_end(r);
    element(r, "h3", "Where we qualify the summary");
    table_begin(r, "Topic", "What we have seen", "We find");
    qualify(r, &found);
    table_end(r);
}
