#include "commands/over_eta.h"

#define AT_EVERY_ETA                                                                               \
    " local clock (--clock local) with steps like 1/n is stable at every eta; with steps that "    \
    "decay more slowly it need not be."

const char *safe_clock(const problem *p) {
    return p->settings.n_step == 1 ? "A" AT_EVERY_ETA : "With --n-step 1, a" AT_EVERY_ETA;
}

/* Then the weights are the target's stationary distribution. Weights that agree only up to a factor
 * are missed, which merely costs time. */
static bool is_on_policy(const problem *p) {
    const model *m = p->model;
    if (m->sampling.count || problem_has_local_weights(p))
        return false;
    for (size_t i = 0; i < p->chain->state_count; i++)
        for (size_t action = 0; action < m->actions; action++) {
            size_t pair = p->chain->states[i] * m->actions + action;
            if (number_compare(model_target(m, pair), model_behavior(m, pair)) != 0)
                return false;
        }
    return true;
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
                   .balanced = is_on_policy(p),
                   .step = schedule_is_constant(steps) ? steps->scale.value : 0};
    pencil_prepare(&made);
    return made;
}

const char *explain_classes(job *job, const problem *p, const dynamics *mean, value *result) {
    if (mean->recurrent->count < 2)
        return "";
    put_classes(result, "recurrent_classes", p->model, mean->recurrent);
    size_t n = p->settings.n_step;
    return job_format(job,
                      " The target policy%s has %zu recurrent classes, %s. At no eta does anything "
                      "pull their values together, so the iterates may drift without bound.",
                      n > 1 ? job_format(job, ", taken %zu steps at a time,", n) : "",
                      mean->recurrent->count, classes_label(job, p->model, mean->recurrent));
}
