/* `check` for a linear rule: the eigenvalues of its mean dynamics, and what to do about them. */
#include "prover/linear.h"
#include "analysis/limit.h"
#include "analysis/over_eta.h"
#include "check/parts.h"
#include "linear/modes.h"
#include "linear/spectrum.h"
#include "switching/perron.h"

#include <math.h>
#include <stdlib.h>

static const double MODE_SHARE = 0.9; /* of the eigenvector's squared length */

typedef struct checking {
    job *job;
    const problem *problem;
    const dynamics *mean;
    const pencil *pencil; /* nullptr but for tabular differential TD */
    double step;          /* 0 for the ODE */
    bool has_classes;     /* several, which leave eigenvalues at zero */
    modes modes;
    value *result;
    bool is_faint; /* only a proof tells the verdict: the growth is lost in rounding */
} checking;

/* The rate of the least stable mode: for each unit of time, or its logarithm for each step. */
static double growth_rate(const checking *c) {
    double step = c->step, loss = 2 * step * c->modes.margin;
    if (step == 0)
        return -c->modes.margin;
    return fabs(loss) < 0.5 ? log1p(-loss) / 2 : log(cabs(1 - step * c->modes.leading));
}

static void put_growth(const checking *c) {
    double rate = c->has_classes ? fmax(growth_rate(c), 0) : growth_rate(c);
    if (c->is_faint)
        rate = c->modes.verdict == STABLE     ? fmin(rate, 0)
               : c->modes.verdict == UNSTABLE ? fmax(rate, 0)
                                              : 0;
    put_number(c->result, "growth", c->step > 0 ? exp(rate) : rate);
    if (!c->is_faint && (c->modes.verdict == STABLE || c->modes.verdict == UNSTABLE))
        put_number(c->result, "time_constant", 1 / fabs(rate));
}

static const char *time_words(const checking *c) {
    if (c->is_faint)
        return "over a time too long for floating point to measure";
    return job_format(c->job,
                      c->step > 0 ? "every %.3g steps" : "each time the steps add up to %.3g more",
                      1 / fabs(growth_rate(c)));
}

static void put_limit(const checking *c) {
    const problem *p = c->problem;
    double *x = NEW(c->job, double, c->mean->size), rate = 0;
    if (c->pencil) {
        rate = pencil_solve(c->pencil, p->settings.eta.value, c->mean->drive->entries, x);
        rate = (rate + *matrix_doubles(c->mean->rate_offset)) / (double)p->settings.n_step;
    } else if (!(x = linear_limit(p, c->mean))) {
        add_note(
            c->result,
            "The mean dynamics have one limit, but it could not be computed in double precision.");
        return;
    }
    double *weights = put_array(c->result, "fixed_point", nullptr, p->features.count);
    double plain_rate = dynamics_weights(p, c->mean, x, weights);
    if (p->has_reward_rate)
        put_number(c->result, "reward_rate", c->pencil ? rate : plain_rate);
    put_value_error(c->job, p, weights, c->result);
    if (c->pencil && c->pencil->classes == 0)
        add_note(c->result,
                 "From every sampled state the target reaches states that are never sampled, whose "
                 "values stay put. So the limit of J is not the target's reward rate.");
}

static int falling(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first < second) - (first > second);
}

/* The fewest states that hold most of the eigenvector, with those tied to the last. */
static const char *put_mode_states(const checking *c) {
    size_t n = c->mean->size - c->mean->further, count = 0;
    double *sizes = NEW(c->job, double, n), held = 0;
    for (size_t i = 0; i < n; i++)
        sizes[i] = cabs(c->modes.vector[i]);
    qsort(sizes, n, sizeof *sizes, falling);
    for (; count < n && held < MODE_SHARE; count++)
        held += sizes[count] * sizes[count];
    double least = (1 - 1e-6) * sizes[count - 1];
    uint32_t *states = NEW(c->job, uint32_t, n);
    value *list = put_list(c->result, "mode_states");
    count = 0;
    for (size_t i = 0; i < n; i++)
        if (cabs(c->modes.vector[i]) >= least) {
            states[count++] = c->mean->coordinates[i];
            put_state(list, nullptr, c->problem->model, c->mean->coordinates[i]);
        }
    return job_format(c->job, "state%s %s", count == 1 ? "" : "s",
                      states_label(c->job, c->problem->model, states, count));
}

/* Of the ODE or of the mean update, as `growth` is. */
static const char *put_eigenvalue(const checking *c) {
    double step = c->step;
    double complex value = step > 0 ? 1 - step * c->modes.leading : -c->modes.leading;
    if (c->modes.verdict == MARGINAL)
        value = step > 0 ? value / cabs(value) : value - creal(value);
    rlstab_value *parts = put_object(c->result, "eigenvalue");
    put_number(parts, "real", creal(value));
    put_number(parts, "imaginary", fabs(cimag(value)));
    return cimag(value) == 0
               ? job_format(c->job, "%.6g", creal(value))
               : job_format(c->job, "%.6g +/- %.6gi", creal(value), fabs(cimag(value)));
}

static const char *put_stable_step(const checking *c) {
    double longest = c->modes.longest_step, sure = c->modes.sure_step;
    if (longest == 0)
        return "Shorter steps may not help, since the ODE was not found stable.";
    if (sure == 0)
        return "Short enough steps are stable, but rounding hides where they end.";
    if (!longest_step_is_sharp(&c->modes)) {
        put_number(c->result, "largest_stable_step_at_least", sure);
        return job_format(c->job,
                          "With these parameters the averaged update is stable for steps up to at "
                          "least %.9g; a sampled run may need much shorter ones.",
                          sure);
    }
    put_number(c->result, "largest_stable_step", longest);
    return job_format(
        c->job,
        "With these parameters the averaged update is stable for steps below %.9g (an open end); "
        "a sampled run may need much shorter ones.",
        longest);
}

static const char OTHER_SETTINGS[] =
    "`rlstab check` without --algorithm shows which rules are stable on this model, and `rlstab "
    "region` which values of a parameter are.";

static void put_advice(const checking *c) {
    if (c->has_classes) {
        put_null(c->result, "nearest_stable_eta");
        put_text(c->result, "advice", "No eta, clock or step makes this stable. %s",
                 advice_on_classes(c->job, c->problem));
        return;
    }
    const char *on_eta = c->pencil ? put_stable_eta(c->problem, c->pencil, c->result) : "";
    put_text(c->result, "advice", "%s%s", on_eta,
             c->step > 0 ? put_stable_step(c)
             : c->pencil ? safe_clock(c->problem)
                         : OTHER_SETTINGS);
}

static const char *put_evidence(const checking *c) {
    const char *subject = c->step > 0 ? "averaged update" : "mean ODE";
    if (!c->mean->size)
        return job_format(c->job, "The %s are all zero, so no weight ever moves.",
                          c->problem->rule->is_custom ? "rule's updates" : "visited features");
    if (c->modes.verdict == STABLE)
        return job_format(c->job, "Every mode of the %s decays, the slowest by a factor of e %s.",
                          subject, time_words(c));
    if (c->modes.verdict == MARGINAL)
        return job_format(
            c->job, "No mode of the %s grows, but not all of them decay.%s", subject,
            c->has_classes
                ? ""
                : job_format(c->job,
                             " The eigenvalue %s lies exactly on the boundary, so the iterates "
                             "need not settle and may drift without bound.",
                             put_eigenvalue(c)));
    const char *eigenvalue = put_eigenvalue(c);
    if (c->modes.verdict == UNDECIDED)
        return job_format(c->job,
                          "The %s has the eigenvalue %s, which is within rounding error of the "
                          "boundary of stability.",
                          subject, eigenvalue);
    if (!c->problem->features.tabular || c->mean->further || c->problem->rule->control)
        return job_format(c->job,
                          "The %s has the eigenvalue %s. Its mode grows by a factor of e %s.",
                          subject, eigenvalue, time_words(c));
    return job_format(c->job,
                      "The %s has the eigenvalue %s. Its mode lies mostly on %s, and grows by a "
                      "factor of e %s.",
                      subject, eigenvalue, put_mode_states(c), time_words(c));
}

/* TD and emphatic TD on a discounted table only ever average, so their slowest mode is real. */
static bool has_perron_mode(const problem *p) {
    return problem_is_discounted_table(p) && !p->rule->has_second_weights && !p->rule->is_custom;
}

/* Finds that mode without the others. False unless it surely decays, and leads at this step. */
static bool find_perron_mode(const matrix *a, double step, double entry_size, modes *found) {
    if (!a->rows || step * largest_magnitude(matrix_diagonal(a)->entries, a->rows) > 1)
        return false;
    job_mark_t mark = job_mark(a->algebra.job);
    perron_bounds growth = perron_bounds_of_matrix(a);
    job_release(a->algebra.job, mark);
    double rate = -(growth.lower + growth.upper) / 2;
    *found = (modes){STABLE, .leading = rate, .margin = rate - step * rate * rate / 2};
    return growth.upper < -1e-12 * entry_size && growth.upper - growth.lower < 1e-8 * rate;
}

static void require_every_mode(job *job, const problem *p, size_t size) {
    if (size > SPECTRUM_MAX_SIZE)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: check needs every eigenvalue for %zu weights, and the limit is %d%s",
                 p->model->source, size, SPECTRUM_MAX_SIZE,
                 is_differential_table(p) ? "; `rlstab region --over eta` does not" : "");
}

void check_linear_require_size(job *job, const problem *p, size_t size) {
    if (!has_perron_mode(p))
        require_every_mode(job, p, size);
}

static modes modes_of_dynamics(job *job, const problem *p, const dynamics *mean, double step) {
    const matrix *a = dynamics_matrix(mean, p->settings.eta);
    double entry_size = matrix_norm(a) + matrix_norm(mean->uncancelled);
    modes found;
    if (has_perron_mode(p) && isfinite(entry_size) && find_perron_mode(a, step, entry_size, &found))
        return found;
    require_every_mode(job, p, mean->size);
    return modes_of_matrix(a, step, entry_size);
}

verdict check_linear(prover *pr, const dynamics *mean) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    value *result = pr->result;
    check_linear_require_size(job, p, mean->size);
    checking c = {job, p, mean, .step = problem_constant_step(p), .result = result};
    pencil over_eta;
    if (mean->recurrent) {
        over_eta = pencil_of_problem(job, p, mean);
        c.pencil = &over_eta;
        c.has_classes = over_eta.classes > 1;
        c.modes = modes_of(c.pencil, p->settings.eta.value);
    } else {
        c.modes = modes_of_dynamics(job, p, mean, c.step);
    }
    verdict proved = prove_linear_point(pr, mean, c.modes.verdict);
    c.is_faint = proved != UNDECIDED && proved != c.modes.verdict;
    if (c.is_faint)
        c.modes.verdict = proved;
    put_growth(&c);
    const char *evidence = put_evidence(&c);
    put_text(result, "reason", "%s%s", evidence,
             c.pencil ? explain_classes(job, p, mean->recurrent, result) : "");
    if (c.modes.verdict == STABLE)
        put_limit(&c);
    else
        put_advice(&c);
    return c.modes.verdict;
}
