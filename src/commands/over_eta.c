#include "commands/over_eta.h"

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
