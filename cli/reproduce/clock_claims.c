/* The claims of Antrobius and Zhang, beside what the commands find. */
#include "report.h"

#include "io/examples.h"
#include "linear/spectrum.h"

#include <math.h>

enum { HALVINGS = 24 };

static const char *verdict_and_growth(report *r, answer a) {
    return job_format(r->job, "%s, with growth rate %.6g", text_of(a.result, "verdict"),
                      number_of(a.result, "growth"));
}

static void claim_equations(report *r) {
#define DISCOUNTED "check example:clock-25 --algorithm td --discount 0.9"
    answer a = prove(r, "equation-6", DISCOUNTED " --clock local --step-size 1/n");
    table_row(r, "Equation 6", "Discounted TD's ODE under a local clock, −(I − γP), is stable.", a,
              "At γ = 0.9 and steps 1/n: %s.", verdict_and_growth(r, a));
    a = prove(r, "equation-7", DISCOUNTED);
    table_row(r, "Equation 7", "So is its ODE under a global clock, −D(I − γP).", a,
              "At γ = 0.9: %s.", verdict_and_growth(r, a));
    a = prove(r, "equation-8", "region " PAPER_MODEL " --over eta --clock local --step-size 1/n");
    table_row(r, "Equation 8",
              "Differential TD's ODE under a local clock, −(I − P + ηee′), is stable for every η.",
              a, "With steps 1/n: %s. For other schedules, see the next table.",
              text_of(a.result, "summary"));
    a = prove(r, "equation-9", "check " PAPER_EXPERIMENT);
    table_row(r, "Equation 9", "Its ODE under a global clock, −D(I − P + ηee′), need not be.", a,
              "At η = 1/275: %s.", verdict_and_growth(r, a));
}

static void claim_spectrum(report *r) {
    const spectrum *s = mean_spectrum(r, "check " PAPER_MODEL, 0);
    size_t zero = 0;
    for (size_t i = 0; i < s->count; i++)
        if (cabs(s->values[i]) < cabs(s->values[zero]))
            zero = i;
    double least = INFINITY;
    for (size_t i = 0; i < s->count; i++)
        least = i == zero ? least : fmin(least, creal(s->values[i]));
    table_row(r, "Lemma 4.2", "Every eigenvalue of L = D(I − P) but 0 has a positive real part.",
              (answer){},
              "The smallest eigenvalue has modulus %.1g. The least real part of the other %zu is "
              "%.6g.",
              cabs(s->values[zero]), s->count - 1, least);
}

/* The lemma's formula, from the behaviour's distribution and the target's. */
static double predicted_slope(report *r) {
    value *model = example_document(r->job, "clock-25");
    const value *behavior = rlstab_get(ask_about_document(r, model), "distribution");
    put_copy(model, "behavior", rlstab_get(model, "target"));
    const value *target = rlstab_get(ask_about_document(r, model), "distribution");
    double sum = 0;
    for (size_t i = 0; i < rlstab_count(target); i++)
        sum += rlstab_numbers(target)[i] / rlstab_numbers(behavior)[i];
    return (double)rlstab_count(target) / sum;
}

static void claim_small_eta(report *r) {
    answer a = prove(r, "lemma-a1", "check " PAPER_MODEL " --eta 1e-12");
    double eta = number_of(rlstab_get(a.result, "parameters"), "eta");
    table_row(r, "Lemma A.1",
              "A small η is stable: L's zero eigenvalue moves right with slope |S| / (dπ′D⁻¹e), "
              "where dπ is the target's stationary distribution.",
              a, "At η = %g: %s. The slowest eigenvalue over η is %.7g; the formula gives %.7g.",
              eta, text_of(a.result, "verdict"), -number_of(a.result, "growth") / eta,
              predicted_slope(r));
}

static void claim_regions(report *r, answer region) {
    const value *first = rlstab_item(rlstab_get(region.result, "crossings"), 0);
    table_row(r, "Theorem 4.3",
              "Every η is stable below η*, the least at which an eigenvalue iω is on the axis.",
              region, "η* = %.9g, at ω = %.6g.", number_of(region.result, "threshold"),
              number_of(first, "frequency"));
    table_row(r, "Theorem 4.4", "The stable η form a finite union of open intervals.", region,
              "There are %zu intervals.", rlstab_count(rlstab_get(region.result, "stable")));
    table_row(r, "Example 4.5",
              "With m + 2 states, the stable η are (0, α) and (3α, ∞), where "
              "α = (m − 22) / (m² + m − 2). For m = 23, α = 1/550.",
              region, "For m = 23: %s.", text_of(region.result, "summary"));
    answer a = prove(r, "clock-32-region",
                     "region example:clock-32 --algorithm differential-td --over eta --exact");
    table_row(r, "Example 4.5", "For m = 30, that formula gives α = 1/116.", a, "For m = 30: %s.",
              text_of(a.result, "summary"));
}

static void claim_runs(report *r, const clock_results *drawn) {
    const char *warning = r->steps < PAPER_STEPS ? " These runs are shorter than the paper's." : "";
    table_row(r, "Figures 2 to 4", "From norm 1, runs of 1e11 steps grow under the global clock.",
              drawn->global_runs, "Global clock: %s.%s",
              text_of(drawn->global_runs.result, "summary"), warning);
    table_row(r, "Figures 2 to 4", "Under the local clock they contract to 0.", drawn->local_runs,
              "Local clock: %s.%s", text_of(drawn->local_runs.result, "summary"), warning);
}

/* Bisects for a beta at which the growth under a local clock with steps n^-beta changes sign. */
static double critical_exponent(report *r) {
    double unstable = 0, stable = 1;
    for (int i = 0; i < HALVINGS; i++) {
        double beta = (unstable + stable) / 2;
        answer a = ask(r, job_format(r->job,
                                     "check " PAPER_EXPERIMENT
                                     " --proof off --clock local --step-size 1/n^%.12f",
                                     beta));
        *(number_of(a.result, "growth") > 0 ? &unstable : &stable) = beta;
    }
    return stable;
}

static void qualify(report *r) {
    answer a =
        prove(r, "clock-25-local", "check " PAPER_EXPERIMENT " --clock local " PAPER_SCHEDULE);
    table_row(
        r, "The local clock's exponent",
        "Equation 8 has no D, and the paper does not tie it to one schedule.", a,
        "With steps like n^−β, the ODE has the factor D^(1−β), so equation 8 is the case "
        "β = 1. In the paper's experiment, with β = 0.6, that ODE is %s. By bisection in floating "
        "point, it turns unstable below β = %.6f.",
        verdict_and_growth(r, a), critical_exponent(r));
    a = prove(r, "local-clock-43",
              "check example:local-clock-43 --algorithm differential-td --eta 0.02 "
              "--clock local " PAPER_SCHEDULE);
    table_row(r, "Local clocks can fail",
              "Citing Wan et al., a local clock converges for every η. The experiment relies on "
              "that at β = 0.6.",
              a, "On a model of ours, with the paper's own schedule, the local clock's ODE is %s.",
              verdict_and_growth(r, a));
    a = prove(r, "cycle-8-region", "region example:cycle-8 --algorithm differential-td --over eta");
    table_row(r, "Fewer states suffice",
              "The family's smallest member has 25 states, and random sampling found no "
              "counterexample.",
              a, "A model of ours with %g states is %s.",
              number_of(ask(r, "inspect example:cycle-8").result, "states"),
              text_of(a.result, "summary"));
}

void clock_claims(report *r, const clock_results *drawn) {
    element(r, "h3", "The claims, on the paper's model");
    element(r, "p",
            "A growth rate is the largest real part of the ODE's eigenvalues. Certificates prove "
            "verdicts and ranges; rates and frequencies are in floating point. That an unstable "
            "ODE makes runs diverge almost surely is an open problem.");
    table_begin(r, "Where", "The paper says", "We find");
    claim_equations(r);
    claim_spectrum(r);
    claim_small_eta(r);
    claim_regions(r, drawn->region);
    claim_runs(r, drawn);
    table_end(r);
    element(r, "h3", "Where we go past the paper, or qualify it");
    table_begin(r, "Topic", "The paper says", "We find");
    qualify(r);
    table_end(r);
}
