#include "prover/moments.h"

#include "linear/modes.h"
#include "rules/jumps.h"

#include <math.h>

const char *moments_obstacle(job *job, const problem *p, const dynamics *mean) {
    if (jumps_obstacle(p))
        return job_format(job, "the exact test of second moments is not for a rule with %s",
                          jumps_obstacle(p));
    double rows = jumps_rank(p) * jumps_outcomes(p);
    double transient = p->settings.iid ? 0 : (double)p->chain->transient_count;
    double all_weights = (p->rule->has_second_weights ? 2 : 1) * (double)p->features.count + 1;
    if (moments_are_affordable((double)mean->size,
                               p->settings.iid ? 1 : (double)p->chain->state_count, rows) &&
        (transient == 0 || moments_are_affordable(all_weights, transient, rows)))
        return nullptr;
    return "the model is too large for the exact test of second moments";
}

moments *moments_of_problem(const problem *p, const dynamics *mean, double *work) {
    jump_parts parts = problem_jumps(p, mean);
    return moments_of(mean->basis->algebra.job, &parts, work);
}

bool ode_is_stable(const problem *p, const dynamics *mean) {
    if (mean->recurrent && mean->recurrent->count > 1)
        return false;
    const matrix *a = dynamics_matrix(mean, p->settings.eta);
    return modes_of_matrix(a, 0, matrix_norm(a)).verdict == STABLE;
}

/* A Cholesky factorisation in balls loses a few bits a row. */
void put_moment_precision(value *evidence, const moments *m) {
    size_t size = 0;
    for (size_t i = 0; i < m->count; i++)
        size = m->part[i]->size > size ? m->part[i]->size : size;
    put_number(evidence, "precision", size <= 32 ? 128 : 128 + 2 * (double)size);
}

void put_knot(value *knot, const probe *found) {
    value *parts = put_list(knot, "parts");
    for (size_t i = 0; i < found->moments->count; i++) {
        if (found->seeming == UNSTABLE && i != found->part)
            continue;
        size_t length = found->moments->part[i]->forms_length;
        double *forms = put_array(put_object(parts, nullptr), "forms", found->forms[i], length);
        double scale = knot_scale(found, i);
        for (size_t k = 0; k < length; k++)
            forms[k] *= scale;
    }
    if (found->seeming == UNSTABLE)
        put_number(knot, "excess", found->step * found->shift);
}

void put_signs(value *evidence, const probe *found) {
    if (found->seeming != UNSTABLE)
        return;
    put_number(evidence, "growing_part", (double)found->part);
    put_number(evidence, "node", (double)found->node);
    put_array(evidence, "direction", probe_negative_direction(found),
              found->moments->part[found->part]->size);
}

void require_affordable_moments(job *job, const moments *m, double points) {
    double products = 0;
    for (size_t i = 0; i < m->count; i++)
        products +=
            (double)m->part[i]->first_to[m->part[i]->nodes] * 4 * (double)m->part[i]->packed;
    job_require_budget(job, 5e-8 * points * products, "a proof at this size");
}
