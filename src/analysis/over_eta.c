#include "analysis/over_eta.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT_EVERY_ETA                                                                               \
    " local clock (--clock local) with steps like 1/n is stable at every eta; with steps that "    \
    "decay more slowly it need not be."

const char *safe_clock(const problem *p) {
    return p->settings.n_step == 1 ? "A" AT_EVERY_ETA : "With --n-step 1, a" AT_EVERY_ETA;
}

bool is_balanced(const problem *p) {
    return !problem_has_local_weights(p) && chain_is_on_policy(p->chain);
}

static const uint32_t *class_of_coordinates(job *job, const problem *p, const dynamics *mean) {
    const classes *closed = mean->recurrent;
    uint32_t *of_state = NEW(job, uint32_t, p->model->states);
    for (size_t state = 0; state < p->model->states; state++)
        of_state[state] = NO_CLASS;
    for (size_t c = 0; c < closed->count; c++)
        for (size_t k = closed->first[c]; k < closed->first[c + 1]; k++)
            of_state[closed->members[k]] = (uint32_t)c;
    uint32_t *of_coordinate = NEW(job, uint32_t, mean->size);
    for (size_t i = 0; i < mean->size; i++)
        of_coordinate[i] = of_state[mean->coordinates[i]];
    return of_coordinate;
}

pencil pencil_of_problem(job *job, const problem *p, const dynamics *mean) {
    const schedule *steps = &p->settings.step_size;
    pencil made = {.job = job,
                   .size = mean->size,
                   .base = mean->base,
                   .left = matrix_dense(mean->left)->entries,
                   .leak = matrix_dense(mean->leak)->entries,
                   .classes = mean->recurrent->count,
                   .class_of = class_of_coordinates(job, p, mean),
                   .balanced = is_balanced(p),
                   .step = schedule_is_constant(steps) ? steps->scale.value : 0};
    pencil_prepare(&made);
    return made;
}

const char *explain_classes(job *job, const problem *p, const classes *recurrent, value *result) {
    if (recurrent->count < 2)
        return "";
    put_classes(result, "recurrent_classes", p->model, recurrent);
    size_t n = p->settings.n_step;
    return job_format(job,
                      " The target policy%s has %zu recurrent classes, %s. At no eta does anything "
                      "pull their values together, so the iterates may drift without bound.",
                      n > 1 ? job_format(job, ", taken %zu steps at a time,", n) : "",
                      recurrent->count, classes_label(job, p->model, recurrent));
}

/* A short decimal near `wanted` that is well inside the range. */
static double round_within(job *job, double wanted, double lower, double upper) {
    double room = fmin(wanted - lower, upper - wanted) / 2, rounded = wanted;
    for (int digits = 17; digits >= 1; digits--) {
        double shorter = strtod(job_format(job, "%.*g", digits, wanted), nullptr);
        rounded = fabs(shorter - wanted) < room ? shorter : rounded;
    }
    return rounded;
}

typedef struct eta_search {
    const pencil *pencil;
    region region;
} eta_search;

static void find_region(job *, void *data) {
    eta_search *f = data;
    f->region = region_of(f->pencil);
}

static double distance_to(const interval *range, double eta) {
    return fmax(range->lower - eta, eta - range->upper);
}

const char *put_stable_eta(const problem *p, const pencil *over_eta, value *result) {
    job *job = over_eta->job;
    double eta = p->settings.eta.value;
    eta_search f = {.pencil = over_eta};
    put_null(result, "nearest_stable_eta");
    if (job_try(job, find_region, &f)) {
        job_poll(job);
        add_note(result, "The stable values of eta were not found: %s.", job_message(job));
        return "";
    }
    const interval *nearest = nullptr;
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
        round_within(job, above ? fmin(2 * fmax(end, eta), middle) : fmax(end / 2, middle),
                     nearest->lower, nearest->upper);
    put_number(result, "nearest_stable_eta", end);
    put_number(result, "suggested_eta", inside);
    return job_format(job,
                      "Try --eta %s%s. The nearest stable range of eta lies just %s %.9g, an open "
                      "end that is not stable itself. ",
                      number_text(job, (number){inside, nullptr}),
                      over_eta->step > 0 ? ", at which the averaged update is stable" : "",
                      above ? "above" : "below", end);
}

const char *advice_on_classes(job *job, const problem *p) {
    if (chain_target_classes(job, p->chain, 1).count > 1)
        return "Analyse each class on its own, or let the target policy move between them.";
    return "The target's chain is periodic: choose an --n-step that shares no factor with its "
           "period.";
}
