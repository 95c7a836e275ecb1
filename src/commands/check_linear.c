/* `check` for a linear rule: the eigenvalues of its mean dynamics, and what to do about them. */
#include "commands/over_eta.h"
#include "commands/prove_linear.h"
#include "linear/modes.h"
#include "linear/spectrum.h"

#include <math.h>
#include <stdlib.h>

static const double MODE_SHARE = 0.9; /* of the eigenvector's squared length */

typedef struct checking {
    job *job;
    const problem *problem;
    const dynamics *mean;
    pencil pencil;
    modes modes;
    value *result;
    bool is_faint; /* only a proof tells the verdict: the growth is lost in rounding */
} checking;

/* The rate of the least stable mode: for each unit of time, or its logarithm for each step. */
static double growth_rate(const checking *c) {
    double step = c->pencil.step, loss = 2 * step * c->modes.margin;
    if (step == 0)
        return -c->modes.margin;
    return fabs(loss) < 0.5 ? log1p(-loss) / 2 : log(cabs(1 - step * c->modes.leading));
}

static void put_growth(const checking *c) {
    double rate = c->pencil.classes > 1 ? fmax(growth_rate(c), 0) : growth_rate(c);
    if (c->is_faint)
        rate = c->modes.verdict == STABLE     ? fmin(rate, 0)
               : c->modes.verdict == UNSTABLE ? fmax(rate, 0)
                                              : 0;
    put_number(c->result, "growth", c->pencil.step > 0 ? exp(rate) : rate);
    if (!c->is_faint && (c->modes.verdict == STABLE || c->modes.verdict == UNSTABLE))
        put_number(c->result, "time_constant", 1 / fabs(rate));
}

static const char *time_words(const checking *c) {
    if (c->is_faint)
        return "over a time too long for floating point to measure";
    return job_format(
        c->job, c->pencil.step > 0 ? "every %.3g steps" : "each time the steps add up to %.3g more",
        1 / fabs(growth_rate(c)));
}

static void put_limit(const checking *c) {
    const dynamics *mean = c->mean;
    double *x = NEW(c->job, double, mean->size);
    double rate = pencil_solve(&c->pencil, c->problem->settings.eta.value,
                               matrix_dense(mean->drive)->entries, x);
    double *weights = put_array(c->result, "fixed_point", matrix_dense(mean->origin)->entries,
                                c->problem->features.count);
    matrix_apply(mean->basis, 1, x, weights);
    rate += *matrix_doubles(matrix_dense(mean->rate_offset));
    put_number(c->result, "reward_rate", rate / (double)c->problem->settings.n_step);
    if (c->pencil.classes == 0)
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
    size_t n = c->pencil.size, count = 0;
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
            put_state(list, NULL, c->problem->model, c->mean->coordinates[i]);
        }
    return job_format(c->job, "state%s %s", count == 1 ? "" : "s",
                      states_label(c->job, c->problem->model, states, count));
}

/* Of the ODE or of the mean update, as `growth` is. */
static const char *put_eigenvalue(const checking *c) {
    double step = c->pencil.step;
    double complex value = step > 0 ? 1 - step * c->modes.leading : -c->modes.leading;
    if (c->modes.verdict == MARGINAL)
        value = step > 0 ? value / cabs(value) : CMPLX(0, cimag(value));
    rlstab_value *parts = put_object(c->result, "eigenvalue");
    put_number(parts, "real", creal(value));
    put_number(parts, "imaginary", fabs(cimag(value)));
    return cimag(value) == 0
               ? job_format(c->job, "%.6g", creal(value))
               : job_format(c->job, "%.6g +/- %.6gi", creal(value), fabs(cimag(value)));
}

/* A short decimal near `wanted` that is well inside the range. */
static double round_within(job *job, double wanted, double lower, double upper) {
    double room = fmin(wanted - lower, upper - wanted) / 2, rounded = wanted;
    for (int digits = 17; digits >= 1; digits--) {
        double shorter = strtod(job_format(job, "%.*g", digits, wanted), NULL);
        rounded = fabs(shorter - wanted) < room ? shorter : rounded;
    }
    return rounded;
}

typedef struct finding {
    const pencil *pencil;
    region region;
} finding;

static void find_region(job *job, void *data) {
    (void)job;
    finding *f = data;
    f->region = region_of(f->pencil);
}

static double distance_to(const interval *range, double eta) {
    return fmax(range->lower - eta, eta - range->upper);
}

/* Returns the advice, which ends in a space. */
static const char *put_stable_eta(const checking *c) {
    double eta = c->problem->settings.eta.value;
    finding f = {.pencil = &c->pencil};
    put_null(c->result, "nearest_stable_eta");
    if (job_try(c->job, find_region, &f)) {
        job_poll(c->job);
        add_note(c->result, "The stable values of eta were not found: %s.", job_message(c->job));
        return "";
    }
    const interval *nearest = NULL;
    for (const interval *i = f.region.intervals; i < f.region.intervals + f.region.interval_count;
         i++)
        if (i->verdict == STABLE && (!nearest || distance_to(i, eta) < distance_to(nearest, eta)))
            nearest = i;
    if (!nearest)
        return "No value of eta was found stable with these steps. ";
    bool above = nearest->upper - eta > eta - nearest->lower;
    double end = above ? nearest->lower : nearest->upper;
    double middle = (nearest->lower + nearest->upper) / 2;
    double inside =
        round_within(c->job, above ? fmin(2 * fmax(end, eta), middle) : fmax(end / 2, middle),
                     nearest->lower, nearest->upper);
    put_number(c->result, "nearest_stable_eta", end);
    put_number(c->result, "suggested_eta", inside);
    return job_format(c->job,
                      "Try --eta %s%s. The nearest stable range of eta lies just %s %.9g, an open "
                      "end that is not stable itself. ",
                      number_text(c->job, (number){inside, NULL}),
                      c->pencil.step > 0 ? ", at which the averaged update is stable" : "",
                      above ? "above" : "below", end);
}

static const char *put_stable_step(const checking *c) {
    double longest = c->modes.longest_step;
    if (longest == 0)
        return "Shorter steps may not help, since the ODE at this eta was not found stable.";
    put_number(c->result, "largest_stable_step", longest);
    return job_format(
        c->job,
        "At this eta the averaged update is stable for steps below %.9g (an open end); "
        "a sampled run may need much shorter ones.",
        longest);
}

static const char *classes_advice(const checking *c) {
    if (chain_target_classes(c->job, c->problem->chain, 1).count > 1)
        return "Analyse each class on its own, or let the target policy move between them.";
    return "The target's chain is periodic: choose an --n-step that shares no factor with its "
           "period.";
}

static void put_advice(const checking *c) {
    if (c->pencil.classes > 1) {
        put_null(c->result, "nearest_stable_eta");
        put_text(c->result, "advice", "No eta, clock or step makes this stable. %s",
                 classes_advice(c));
        return;
    }
    const char *on_eta = put_stable_eta(c);
    put_text(c->result, "advice", "%s%s", on_eta,
             c->pencil.step > 0 ? put_stable_step(c) : safe_clock(c->problem));
}

static const char *put_evidence(const checking *c) {
    const char *subject = c->pencil.step > 0 ? "averaged update" : "mean ODE";
    if (c->modes.verdict == STABLE)
        return job_format(c->job, "Every mode of the %s decays, the slowest by a factor of e %s.",
                          subject, time_words(c));
    if (c->modes.verdict == MARGINAL)
        return job_format(
            c->job, "No mode of the %s grows, but not all of them decay.%s", subject,
            c->pencil.classes > 1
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
    return job_format(c->job,
                      "The %s has the eigenvalue %s. Its mode lies mostly on %s, and grows by a "
                      "factor of e %s.",
                      subject, eigenvalue, put_mode_states(c), time_words(c));
}

void check_linear_require_size(job *job, const problem *p, size_t size) {
    if (size > SPECTRUM_MAX_SIZE)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: check needs every eigenvalue for %zu visited states, and the limit is %d; "
                 "`rlstab region --over eta` does not",
                 p->model->source, size, SPECTRUM_MAX_SIZE);
}

verdict check_linear(prover *pr, const dynamics *mean) {
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    value *result = pr->result;
    check_linear_require_size(job, p, mean->size);
    checking c = {job, p, mean, pencil_of_problem(job, p, mean), .result = result};
    c.modes = modes_of(&c.pencil, p->settings.eta.value);
    verdict proved = prove_linear_point(pr, mean, c.modes.verdict);
    c.is_faint = proved != UNDECIDED && proved != c.modes.verdict;
    if (c.is_faint)
        c.modes.verdict = proved;
    put_growth(&c);
    const char *evidence = put_evidence(&c);
    put_text(result, "reason", "%s%s", evidence, explain_classes(job, p, mean->recurrent, result));
    if (c.modes.verdict == STABLE)
        put_limit(&c);
    else
        put_advice(&c);
    return c.modes.verdict;
}
